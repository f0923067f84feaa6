/* JSON replies, and errors under the ids of DMTF's Base message registry. */
#ifndef IBMOND_REDFISH_REPLY_H
#define IBMOND_REDFISH_REPLY_H

#include <jansson.h>

#include "http/message.h"

/* With the arguments that the registry gives each. */
enum refusal {
	REFUSE_LOGIN,
	REFUSE_URI, /* the URI */
	REFUSE_METHOD,
	REFUSE_ACCEPT,        /* the header */
	REFUSE_ODATA_VERSION, /* the header */
	REFUSE_PARAMETER,     /* its name */
	REFUSE_QUERY_HERE,
	REFUSE_QUERY_VALUE, /* the value, and the parameter's name */
};

/* Takes over body. */
void reply_json(struct http_reply *reply, unsigned status, json_t *body);

/* The arguments may be the client's own bytes; those not needed are NULL. Yields -1. */
int reply_refusal(struct http_reply *reply, enum refusal refusal, const char *first,
		  const char *second);

#endif
