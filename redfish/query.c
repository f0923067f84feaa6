#include "redfish/query.h"

#include "redfish/reply.h"
#include "redfish/request.h"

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
