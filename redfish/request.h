/* What a request asks for besides its URI. On -1 the refusal is in reply. */
#ifndef IBMOND_REDFISH_REQUEST_H
#define IBMOND_REDFISH_REQUEST_H

#include "http/message.h"
#include "redfish/collection.h"

int request_check_headers(const struct http_request *request, struct http_reply *reply);

int request_check_body_type(const struct http_request *request, struct http_reply *reply);

int request_read_query(const struct http_request *request, bool is_collection,
		       struct window *window, struct http_reply *reply);

#endif
