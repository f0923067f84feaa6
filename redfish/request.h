/* What a request asks for besides its URI. On -1 the refusal is in reply. */
#ifndef IBMOND_REDFISH_REQUEST_H
#define IBMOND_REDFISH_REQUEST_H

#include "http/message.h"

int request_check_headers(const struct http_request *request, struct http_reply *reply);

int request_check_body_type(const struct http_request *request, struct http_reply *reply);

#endif
