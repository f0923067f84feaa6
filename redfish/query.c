#include "redfish/query.h"

#include <string.h>

#include "redfish/reply.h"
#include "util/text.h"

int request_read_query(const struct http_request *request, bool is_collection,
		       struct window *window, struct http_reply *reply)
{
	*window = (struct window){ .top = NO_TOP };
	for (size_t i = 0; i < request->query_count; i++) {
		const char *name = request->query[i].name;
		const char *value = request->query[i].value ? request->query[i].value : "";
		uint64_t *number = !strcmp(name, "$skip")  ? &window->skip
				   : !strcmp(name, "$top") ? &window->top
							   : NULL;

		/* An ignored $filter would pass for an answer to it. Other names may be ignored. */
		if (name[0] != '$')
			continue;
		if (!number)
			return reply_refusal(reply, REFUSE_PARAMETER, name, NULL);
		if (!is_collection)
			return reply_refusal(reply, REFUSE_QUERY_HERE, NULL, NULL);
		if (!text_to_u64(value, 10, number))
			return reply_refusal(reply, REFUSE_QUERY_VALUE, value, name);
	}
	return 0;
}

json_t *query_features(void)
{
	return json_pack("{sb}", "TopSkipQuery", true);
}

json_t *query_read(const struct route *route, const struct target *target, struct http_reply *reply)
{
	struct window window;

	if (request_read_query(target->request, route->list, &window, reply))
		return NULL;

	json_t *body =
		route->list ? collection_build(target, route->list, window) : route->build(target);

	if (!body)
		reply_refusal(reply, REFUSE_URI, target->request->path, NULL);
	else if (route->concerns)
		put_conditions(body, target, route->concerns);
	return body;
}
