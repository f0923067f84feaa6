/* JSON replies, and errors under the ids of DMTF's Base message registry. */
#ifndef IBMOND_REDFISH_PROTOCOL_REPLY_H
#define IBMOND_REDFISH_PROTOCOL_REPLY_H

#include <jansson.h>

#include "http/message.h"
#include "redfish/protocol/json_writer.h"

/* The comments list each message's arguments in the registry. */
enum refusal {
	REFUSE_LOGIN,
	REFUSE_URI, /* the URI */
	REFUSE_METHOD,
	REFUSE_ACCEPT,        /* the header */
	REFUSE_ODATA_VERSION, /* the header */
	REFUSE_PARAMETER,     /* its name */
	REFUSE_QUERY_HERE,
	REFUSE_QUERY_VALUE, /* the value, and the parameter's name */
	REFUSE_ROLE,
	REFUSE_CONTENT_TYPE, /* the header */
	REFUSE_BODY,
	REFUSE_PRECONDITION,
	REFUSE_SESSIONS,
	/* These have no default advice: use reply_explained(). */
	REFUSE_JSON,
	REFUSE_MISSING,   /* the action and the parameter */
	REFUSE_UNKNOWN,   /* likewise */
	REFUSE_TYPE,      /* the value, the parameter and the action */
	REFUSE_FORMAT,    /* likewise */
	REFUSE_CHOICE,    /* likewise */
	REFUSE_RANGE,     /* likewise */
	REFUSE_LENGTH,    /* the value and the limit */
	REFUSE_AMBIGUOUS, /* the parameter and the value */
	REFUSE_NOT_FOUND, /* a type and a name */
	REFUSE_IN_USE,
	REFUSE_FULL,
	REFUSE_PROPERTY_MISSING, /* its name */
	REFUSE_PROPERTY_TYPE,    /* the value and the property */
	REFUSE_BODY_SIZE,
	REFUSE_URL_LENGTH,
	REFUSE_BUSY,   /* the seconds to wait */
	REFUSE_GREEDY, /* likewise */
};

/* Takes ownership of body. */
void reply_json(struct http_reply *reply, unsigned status, json_t *body);

/* Takes the writer's text. */
void reply_written(struct http_reply *reply, unsigned status, struct json_writer *writer);

/* Replies 204, for an action without a result. */
void reply_done(struct http_reply *reply);

/* The arguments may be untrusted bytes; pass NULL for unused ones. Returns -1. */
int reply_refusal(struct http_reply *reply, enum refusal refusal, const char *first,
		  const char *second);

#define REFUSAL_ARGUMENTS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Like reply_refusal(), with advice for this case instead of the default. */
int reply_explained(struct http_reply *reply, enum refusal refusal, const char *const *arguments,
		    const char *format, ...) PRINTF_LIKE(4, 5);

#endif
