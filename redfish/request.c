#include "redfish/request.h"

#include <stdlib.h>
#include <string.h>

#include "redfish/reply.h"
#include "util/alloc.h"
#include "util/text.h"

static bool accepts_json(const char *header)
{
	static const char *const ranges[] = { "application/json", "application/*", "*/*" };
	char *copy = xstrdup(header);
	bool accepted = !header[0];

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

int request_check_headers(const struct http_request *request, struct http_reply *reply)
{
	const char *accept = http_request_header(request, "Accept");
	const char *version = http_request_header(request, "OData-Version");

	if (accept && !accepts_json(accept))
		return refuse_header(reply, REFUSE_ACCEPT, "Accept", accept);
	if (version && strcmp(version, "4.0") != 0)
		return refuse_header(reply, REFUSE_ODATA_VERSION, "OData-Version", version);
	return 0;
}

/* Any web page can make a browser post a form here with a login that it remembers, but not one that
 * is labelled as JSON. Only browsers send Origin, so "curl -d" need not label its body. */
int request_check_body_type(const struct http_request *request, struct http_reply *reply)
{
	static const char json[] = "application/json";
	const char *type = http_request_header(request, "Content-Type");

	if (!http_request_header(request, "Origin") ||
	    (type && strcspn(type, "; ") == strlen(json) && !strncasecmp(type, json, strlen(json))))
		return 0;
	return refuse_header(reply, REFUSE_CONTENT_TYPE, "Content-Type", type ? type : "");
}
