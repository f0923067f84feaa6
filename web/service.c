#include "web/service.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "web/assets.h"
#include "web/metrics.h"
#include "web/status.h"

struct web_service {
	struct model *model;
	atomic_bool has_metrics;
	atomic_bool has_page;
};

/* What the page's scripts read. */
static const struct document {
	const char *path;
	json_t *(*build)(const struct reader *, const struct http_request *);
} documents[] = {
	{ "/status/summary", status_summary }, { "/status/devices", status_devices },
	{ "/status/device", status_device },   { "/status/findings", status_findings },
	{ "/status/port", status_port },       { "/status/map", status_map },
	{ "/status/alarms", status_alarms },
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
	service->has_metrics = settings->metrics;
	service->has_page = settings->status_page;
}

static const struct document *find_document(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(documents); i++)
		if (!strcmp(path, documents[i].path))
			return &documents[i];
	return NULL;
}

static void send_document(struct model *model, const struct document *document,
			  const struct http_request *request, struct http_reply *reply)
{
	struct reader reader = reader_open(model);
	json_t *body = document->build(&reader, request);

	reader_close(&reader);
	if (!body) {
		http_reply_text(reply, 404, "text/plain",
				xstrdup("There is no such device or port.\n"));
		return;
	}

	char *text = json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(7));

	if (!text)
		abort(); /* out of memory, as in util/alloc.h */
	json_decref(body);
	http_reply_text(reply, 200, "application/json", text);
}

bool web_handle(struct web_service *service, const struct http_request *request,
		struct http_reply *reply)
{
	bool has_page = service->has_page;
	bool is_metrics = service->has_metrics && !strcmp(request->path, "/metrics");
	const struct asset *asset = has_page ? asset_find(request->path) : NULL;
	const struct document *document = has_page ? find_document(request->path) : NULL;

	if (request->excess || !(is_metrics || asset || document))
		return false;
	http_reply_header(reply, "Cache-Control", "no-store");
	/* The page's own files hold the login form, and nothing about the fabric. */
	if (request->role == ROLE_NONE && !asset) {
		http_reply_text(reply, 401, "text/plain", xstrdup("This needs a login.\n"));
	} else if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0) {
		http_reply_header(reply, "Allow", "GET, HEAD");
		http_reply_text(reply, 405, "text/plain", xstrdup("This can only be read.\n"));
	} else if (asset) {
		asset_send(asset, reply);
	} else if (document) {
		send_document(service->model, document, request, reply);
	} else {
		metrics_answer(service->model, request, reply);
	}
	return true;
}
