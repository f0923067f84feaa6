#include "web/service.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "web/metrics.h"

enum feature {
	FEATURE_METRICS,
	FEATURE_PAGE,
	FEATURE_COUNT
};

struct web_service {
	struct model *model;
	atomic_bool is_enabled[FEATURE_COUNT];
};

static const struct web_route {
	const char *path;
	enum feature feature;
	void (*answer)(struct model *, const struct http_request *, struct http_reply *);
} routes[] = {
	{ "/metrics", FEATURE_METRICS, metrics_answer },
};

struct web_service *web_service_new(struct model *model)
{
	struct web_service *service = xcalloc(1, sizeof(*service));

	service->model = model;
	return service;
}

void web_service_free(struct web_service *service)
{
	free(service);
}

void web_service_configure(struct web_service *service, const struct web_settings *settings)
{
	service->is_enabled[FEATURE_METRICS] = settings->metrics;
	service->is_enabled[FEATURE_PAGE] = settings->status_page;
}

static const struct web_route *find_route(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(routes); i++)
		if (!strcmp(path, routes[i].path))
			return &routes[i];
	return NULL;
}

bool web_handle(struct web_service *service, const struct http_request *request,
		struct http_reply *reply)
{
	const struct web_route *route = find_route(request->path);

	if (request->excess || !route || !service->is_enabled[route->feature])
		return false;
	http_reply_header(reply, "Cache-Control", "no-store");
	if (request->role == ROLE_NONE) {
		http_reply_text(reply, 401, "text/plain", xstrdup("This needs a login.\n"));
	} else if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0) {
		http_reply_header(reply, "Allow", "GET, HEAD");
		http_reply_text(reply, 405, "text/plain", xstrdup("This can only be read.\n"));
	} else {
		route->answer(service->model, request, reply);
	}
	return true;
}
