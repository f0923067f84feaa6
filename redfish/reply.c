#include "redfish/reply.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

#define BASE_REGISTRY "Base.1.22."

static const struct {
	unsigned status;
	const char *key;
	const char *severity;
	const char *advice;
} refusals[] = {
	[REFUSE_LOGIN] = { 401, "AccessUnauthorized", "Critical",
			   "Log in with Basic authentication. On the Unix socket, be root or in "
			   "the group ibmond." },
	[REFUSE_URI] = { 404, "ResourceMissingAtURI", "Critical",
			 "Nothing has this URI. Follow the links from /redfish/v1/." },
	[REFUSE_METHOD] = { 405, "OperationNotAllowed", "Critical",
			    "This resource is read-only. Use GET or HEAD." },
	[REFUSE_ACCEPT] = { 406, "HeaderInvalid", "Critical", "Only application/json is served." },
	[REFUSE_ODATA_VERSION] = { 412, "HeaderInvalid", "Critical",
				   "Only OData-Version 4.0 is served." },
	[REFUSE_PARAMETER] = { 501, "QueryParameterUnsupported", "Warning",
			       "The only query options are $skip and $top." },
	[REFUSE_QUERY_HERE] = { 400, "QueryNotSupportedOnResource", "Warning",
				"$skip and $top apply only to collections." },
	[REFUSE_QUERY_VALUE] = { 400, "QueryParameterValueFormatError", "Warning",
				 "$skip and $top take a whole number, 0 or more." },
};

void reply_json(struct http_reply *reply, unsigned status, json_t *body)
{
	/* 15 digits print a rounded number as it was meant; 17 would show its binary error. */
	char *text = json_dumps(body, JSON_INDENT(2) | JSON_REAL_PRECISION(15));

	if (!text)
		abort(); /* out of memory, as in util/alloc.h */

	size_t length = strlen(text);

	text = xreallocarray(text, length + sizeof("\n"), 1);
	memcpy(text + length, "\n", sizeof("\n"));
	json_decref(body);
	http_reply_text(reply, status, "application/json", text);
	http_reply_header(reply, "OData-Version", "4.0");
	http_reply_header(reply, "Cache-Control", "no-store");
}

static void add_argument(json_t *arguments, const char *bytes)
{
	char text[256];

	if (bytes) {
		text_copy(text, sizeof(text), bytes);
		json_array_append_new(arguments, json_string(text));
	}
}

int reply_refusal(struct http_reply *reply, enum refusal refusal, const char *first,
		  const char *second)
{
	json_t *id = json_sprintf(BASE_REGISTRY "%s", refusals[refusal].key);
	json_t *arguments = json_array();

	add_argument(arguments, first);
	add_argument(arguments, second);

	json_t *message = json_pack("{s:s, s:O, s:o, s:s}", "@odata.type",
				    "#Message.v1_3_0.Message", "MessageId", id, "MessageArgs",
				    arguments, "MessageSeverity", refusals[refusal].severity);

	reply_json(reply, refusals[refusal].status,
		   json_pack("{s:{s:o, s:s, s:[o]}}", "error", "code", id, "message",
			     refusals[refusal].advice, "@Message.ExtendedInfo", message));
	return -1;
}
