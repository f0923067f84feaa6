#include "redfish/protocol/request.h"

#include <stdlib.h>
#include <string.h>

#include "http/limits.h"
#include "redfish/protocol/reply.h"
#include "util/alloc.h"
#include "util/text.h"

#define RETRY_SECONDS "5"
#define RETRY_SOON_SECONDS "1"

static const struct {
	const char *what;
	int limit;
	enum refusal refusal;
	const char *retry; /* NULL if waiting does not help */
} excesses[] = {
	[EXCESS_BODY] = { "bytes in a body", HTTP_MAX_BODY, REFUSE_BODY_SIZE, NULL },
	[EXCESS_URL] = { "bytes in a URL", HTTP_MAX_URL, REFUSE_URL_LENGTH, NULL },
	[EXCESS_CONNECTIONS] = { "connections", HTTP_MAX_CONNECTIONS, REFUSE_BUSY, RETRY_SECONDS },
	[EXCESS_CONNECTIONS_OF_ADDRESS] = { "connections from one address",
					    HTTP_MAX_CONNECTIONS_PER_ADDRESS, REFUSE_GREEDY,
					    RETRY_SECONDS },
	[EXCESS_STREAMS] = { "open streams", HTTP_MAX_STREAMS, REFUSE_BUSY, RETRY_SECONDS },
	[EXCESS_MEMORY] = { "MiB of replies in progress, and less for one account",
			    HTTP_REPLY_MEBIBYTES, REFUSE_BUSY, RETRY_SOON_SECONDS },
};

int request_check_limits(const struct http_request *request, struct http_reply *reply)
{
	enum http_excess excess = request->excess;

	if (!excess)
		return 0;
	if (excesses[excess].retry)
		http_reply_header(reply, "Retry-After", "%s", excesses[excess].retry);
	return reply_explained(reply, excesses[excess].refusal,
			       REFUSAL_ARGUMENTS(excesses[excess].retry), "The limit is %d %s.",
			       excesses[excess].limit, excesses[excess].what);
}

/* Runs before any JSON parser, since parsers recurse. */
int request_check_depth(const struct http_request *request, struct http_reply *reply)
{
	bool in_string = false;
	int depth = 0;

	for (size_t i = 0; i < request->body_length && depth <= REQUEST_MAX_DEPTH; i++) {
		char byte = request->body[i];

		if (byte == '"')
			in_string = !in_string;
		else if (in_string)
			i += byte == '\\';
		else
			depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
	}
	if (depth <= REQUEST_MAX_DEPTH)
		return 0;
	return reply_explained(reply, REFUSE_BODY, REFUSAL_ARGUMENTS(NULL),
			       "The limit is %d levels of nesting in a body.", REQUEST_MAX_DEPTH);
}

bool request_accepts(const char *header, const char *type)
{
	char family[32];
	const char *const ranges[] = { type, family, "*/*" };
	char *copy = xstrdup(header);
	bool accepted = !header[0];

	text_format(family, sizeof(family), "%.*s/*", (int)strcspn(type, "/"), type);
	for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
		const char *range = text_trim(strsep(&item, ";"));

		for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
			accepted |= !strcasecmp(range, ranges[i]);
	}
	free(copy);
	return accepted;
}

static int refuse_header(struct http_reply *reply, enum refusal refusal, const char *name,
			 const char *value)
{
	char *header = xasprintf("%s: %s", name, value);

	reply_refusal(reply, refusal, header, NULL);
	free(header);
	return -1;
}

int request_check_version(const struct http_request *request, struct http_reply *reply)
{
	const char *version = http_request_header(request, "OData-Version");

	if (version && strcmp(version, "4.0") != 0)
		return refuse_header(reply, REFUSE_ODATA_VERSION, "OData-Version", version);
	return 0;
}

int request_check_headers(const struct http_request *request, struct http_reply *reply)
{
	const char *accept = http_request_header(request, "Accept");

	if (accept && !request_accepts(accept, "application/json"))
		return refuse_header(reply, REFUSE_ACCEPT, "Accept", accept);
	return request_check_version(request, reply);
}

/* Guards against CSRF. A web page can make a browser post a form with a remembered login, but not
 * with a JSON content type. Only browsers send Origin, so "curl -d" needs no content type. */
int request_check_body_type(const struct http_request *request, struct http_reply *reply)
{
	static const char json[] = "application/json";
	const char *type = http_request_header(request, "Content-Type");

	if (!http_request_header(request, "Origin") ||
	    (type && strcspn(type, "; ") == strlen(json) && !strncasecmp(type, json, strlen(json))))
		return 0;
	return refuse_header(reply, REFUSE_CONTENT_TYPE, "Content-Type", type ? type : "");
}
