#include "redfish/protocol/reply.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "redfish/common/payload.h"
#include "util/alloc.h"
#include "util/text.h"

#define BASE_REGISTRY "Base.1.22."
#define QUOTE_SIZE 512

static const struct {
	unsigned status;
	const char *key;
	const char *severity;
	const char *advice;
} refusals[] = {
	[REFUSE_LOGIN] = { 401, "AccessUnauthorized", "Critical",
			   "Log in with Basic authentication or a session. On the Unix socket, be "
			   "root or in the group ibmond." },
	[REFUSE_URI] = { 404, "ResourceMissingAtURI", "Critical",
			 "Nothing has this URI. Follow the links from /redfish/v1/." },
	[REFUSE_METHOD] = { 405, "OperationNotAllowed", "Critical",
			    "Use one of the methods in the Allow header." },
	[REFUSE_ACCEPT] = { 406, "HeaderInvalid", "Critical", "Only application/json is served." },
	[REFUSE_ODATA_VERSION] = { 412, "HeaderInvalid", "Critical",
				   "Only OData-Version 4.0 is served." },
	[REFUSE_PARAMETER] = { 501, "QueryParameterUnsupported", "Warning",
			       "The only query options are $skip and $top." },
	[REFUSE_QUERY_HERE] = { 400, "QueryNotSupportedOnResource", "Warning",
				"$skip and $top apply only to collections." },
	[REFUSE_QUERY_VALUE] = { 400, "QueryParameterValueFormatError", "Warning",
				 "$skip and $top take a whole number, 0 or more." },
	[REFUSE_ROLE] = { 403, "InsufficientPrivilege", "Critical",
			  "This needs the Operator role." },
	[REFUSE_CONTENT_TYPE] = { 415, "HeaderInvalid", "Critical",
				  "The body must be application/json." },
	[REFUSE_BODY] = { 400, "UnrecognizedRequestBody", "Warning",
			  "The body must be a JSON object." },
	[REFUSE_PRECONDITION] = { 412, "PreconditionFailed", "Critical",
				  "The resource has changed. Read it again for its ETag." },
	[REFUSE_SESSIONS] = { 503, "SessionLimitExceeded", "Critical",
			      "Too many sessions are open. Delete one, or use Basic "
			      "authentication." },
	[REFUSE_JSON] = { 400, "MalformedJSON", "Critical", NULL },
	[REFUSE_MISSING] = { 400, "ActionParameterMissing", "Critical", NULL },
	[REFUSE_UNKNOWN] = { 400, "ActionParameterUnknown", "Warning", NULL },
	[REFUSE_TYPE] = { 400, "ActionParameterValueTypeError", "Warning", NULL },
	[REFUSE_FORMAT] = { 400, "ActionParameterValueFormatError", "Warning", NULL },
	[REFUSE_CHOICE] = { 400, "ActionParameterValueNotInList", "Warning", NULL },
	[REFUSE_RANGE] = { 400, "ActionParameterValueOutOfRange", "Warning", NULL },
	[REFUSE_LENGTH] = { 400, "StringValueTooLong", "Warning", NULL },
	[REFUSE_AMBIGUOUS] = { 400, "ActionParameterValueConflict", "Warning", NULL },
	[REFUSE_NOT_FOUND] = { 404, "ResourceNotFound", "Critical", NULL },
	[REFUSE_IN_USE] = { 409, "ResourceInUse", "Warning", NULL },
	[REFUSE_FULL] = { 409, "CreateLimitReachedForResource", "Critical", NULL },
	[REFUSE_PROPERTY_MISSING] = { 400, "PropertyMissing", "Warning", NULL },
	[REFUSE_PROPERTY_TYPE] = { 400, "PropertyValueTypeError", "Warning", NULL },
	[REFUSE_BODY_SIZE] = { 413, "PayloadTooLarge", "Critical", NULL },
	[REFUSE_URL_LENGTH] = { 414, "GeneralError", "Critical", NULL },
	[REFUSE_BUSY] = { 503, "ServiceTemporarilyUnavailable", "Critical", NULL },
	[REFUSE_GREEDY] = { 429, "ServiceTemporarilyUnavailable", "Critical", NULL },
};

static void add_common_headers(struct http_reply *reply)
{
	http_reply_header(reply, "OData-Version", "4.0");
	http_reply_header(reply, "Cache-Control", "no-store");
}

void reply_done(struct http_reply *reply)
{
	reply->status = 204;
	add_common_headers(reply);
}

void reply_written(struct http_reply *reply, unsigned status, struct json_writer *writer)
{
	struct strbuf *text = &writer->text;

	strbuf_add(text, "\n", sizeof("\n"));
	http_reply_text(reply, status, "application/json", ARRAY_TRIM(text->start, text->length));
	add_common_headers(reply);
	*writer = (struct json_writer){ 0 };
}

void reply_json(struct http_reply *reply, unsigned status, json_t *body)
{
	struct json_writer writer = { 0 };

	writer_value(&writer, body);
	json_decref(body);
	reply_written(reply, status, &writer);
}

/* Cleans and truncates the client's bytes. */
static json_t *quoted(const char *bytes)
{
	char text[QUOTE_SIZE];

	text_copy(text, sizeof(text), bytes);
	return json_string(text);
}

int reply_explained(struct http_reply *reply, enum refusal refusal, const char *const *arguments,
		    const char *format, ...)
{
	json_t *id = json_sprintf(BASE_REGISTRY "%s", refusals[refusal].key);
	json_t *list = json_array();
	char advice[QUOTE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(advice, sizeof(advice), format, args);
	va_end(args);
	for (; *arguments; arguments++)
		json_array_append_new(list, quoted(*arguments));

	json_t *message = json_pack("{s:s, s:O, s:o, s:s}", "@odata.type",
				    "#Message.v1_3_0.Message", "MessageId", id, "MessageArgs", list,
				    "MessageSeverity", refusals[refusal].severity);

	reply_json(reply, refusals[refusal].status,
		   json_pack("{s:{s:o, s:o, s:[o]}}", "error", "code", id, "message",
			     quoted(advice), "@Message.ExtendedInfo", message));
	return -1;
}

int reply_refusal(struct http_reply *reply, enum refusal refusal, const char *first,
		  const char *second)
{
	return reply_explained(reply, refusal, REFUSAL_ARGUMENTS(first, second), "%s",
			       refusals[refusal].advice);
}
