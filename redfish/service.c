#include "redfish/service.h"

#include <gnutls/crypto.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/snapshot/dump_text.h"
#include "redfish/resources/sessions.h"
#include "redfish/actions.h"
#include "redfish/protocol/etag.h"
#include "redfish/query.h"
#include "redfish/protocol/reply.h"
#include "redfish/protocol/request.h"
#include "redfish/routes.h"
#include "util/alloc.h"
#include "util/files/textfile.h"

/* The machine id, or without one the host name. */
static void read_machine_identity(char *text, size_t size)
{
	struct textfile file;
	struct error ignored;

	text[0] = '\0';
	if (!textfile_open(&file, "/etc/machine-id", &ignored)) {
		const char *line = textfile_next(&file);

		snprintf(text, size, "%s", line ? line : "");
		textfile_close(&file);
	}
	if (!text[0] && gethostname(text, size))
		text[0] = '\0';
}

/* The root is public and the machine id must stay private, so the UUID is a keyed hash of the
 * id. */
static void derive_uuid(char *uuid)
{
	char identity[HOST_NAME_MAX + 1];
	uint8_t hash[32];

	read_machine_identity(identity, sizeof(identity));
	if (!identity[0] || gnutls_hmac_fast(GNUTLS_MAC_SHA256, identity, strlen(identity),
					     "ibmond", strlen("ibmond"), hash))
		return;
	hash[6] = (hash[6] & 0x0f) | 0x40; /* version */
	hash[8] = (hash[8] & 0x3f) | 0x80; /* variant */
	for (size_t i = 0; i < 16; i++) {
		if (i == 4 || i == 6 || i == 8 || i == 10)
			*uuid++ = '-';
		uuid += snprintf(uuid, sizeof("00"), "%02x", hash[i]);
	}
}

struct redfish_service *redfish_service_new(struct model *model)
{
	struct redfish_service *service = xcalloc(1, sizeof(*service));

	/* jansson would otherwise seed itself in whichever thread comes first. */
	json_object_seed(0);
	service->model = model;
	derive_uuid(service->uuid);
	return service;
}

void redfish_service_set_events(struct redfish_service *service, struct event_hub *events)
{
	service->events = events;
}

void redfish_service_set_history(struct redfish_service *service, struct history *history)
{
	service->history = history;
}

void redfish_service_free(struct redfish_service *service)
{
	free(service);
}

/* Method names are case-sensitive. */
static bool is_listed(const char *methods, const char *method)
{
	while (*methods) {
		size_t length = strcspn(methods, ", ");

		if (length == strlen(method) && !strncmp(methods, method, length))
			return true;
		methods += length + strspn(methods + length, ", ");
	}
	return false;
}

static int act(const struct target *target, const struct http_request *request,
	       struct http_reply *reply)
{
	struct window unused;

	http_reply_header(reply, "Allow", "POST");
	if (strcmp(request->method, "POST") != 0)
		return reply_explained(reply, REFUSE_METHOD, REFUSAL_ARGUMENTS(NULL),
				       "This is an action. Use POST.");
	if (request_check_headers(request, reply) || request_check_body_type(request, reply) ||
	    request_check_depth(request, reply) ||
	    request_read_query(request, false, &unused, reply))
		return -1;
	return action_run(target, request, reply);
}

static int read_resource(const struct route *route, const struct target *target,
			 struct http_reply *reply)
{
	const struct http_request *request = target->request;

	/* A route with only a handler may serve something other than JSON, so Accept is not
	 * checked. */
	if (route->build || route->list || !route->handle
		    ? request_check_headers(request, reply) || query_read(route, target, reply)
		    : request_check_version(request, reply) ||
			      route->handle(target, request, reply))
		return -1;
	return reply->status == 200 && reply->body ? etag_finish_read(request, reply) : 0;
}

static int check_precondition(const struct route *route, const struct target *target,
			      struct http_reply *reply)
{
	struct http_reply current = { 0 };
	int result = 0;

	if (!etag_is_asked_for(target->request) || !(route->build || route->list))
		return 0;
	/* If the resource does not exist, the handler refuses the request. */
	if (!query_read(route, target, &current))
		result = etag_check_write(target->request, &current, reply);
	http_reply_release(&current);
	return target_may_build(target, 0) ? result : -1;
}

static int change_resource(const struct route *route, const struct target *target,
			   struct http_reply *reply)
{
	const struct http_request *request = target->request;

	if (request_check_headers(request, reply) ||
	    (!strcmp(request->method, "POST") && request_check_body_type(request, reply)) ||
	    request_check_depth(request, reply) ||
	    (request->role != ROLE_NONE && check_precondition(route, target, reply)))
		return -1;
	return route->handle(target, request, reply);
}

static int answer(struct target *target, const struct http_request *request,
		  struct http_reply *reply)
{
	if (request_check_limits(request, reply))
		return -1;

	const struct route *route = route_find(request->path, target);
	bool is_open = route && (route->is_public || sessions_is_login(route, request));

	/* Check the login first, so that an anonymous client cannot learn which devices exist. */
	if (request->role == ROLE_NONE && !is_open)
		return reply_refusal(reply, REFUSE_LOGIN, NULL, NULL);
	if (!route)
		return reply_refusal(reply, REFUSE_URI, request->path, NULL);
	if (target->action)
		return act(target, request, reply);

	const char *allow = route->handle ? route->allow : "GET, HEAD";

	http_reply_header(reply, "Allow", "%s", allow);
	if (!is_listed(allow, request->method))
		return reply_refusal(reply, REFUSE_METHOD, NULL, NULL);
	if (route->may_block && !target_may_block(target))
		return -1;
	if (route->handle && !is_listed("GET, HEAD", request->method))
		return change_resource(route, target, reply);
	return read_resource(route, target, reply);
}

/* Standard resources have no property for this, so every reply says it in a header. */
static void name_dumps(const struct snapshot *snapshot, struct http_reply *reply)
{
	char origin[DUMP_TEXT_SIZE];

	for (size_t i = 0; i < snapshot->fabric_count; i++)
		if (view_is_dump(snapshot->fabrics[i]))
			http_reply_header(reply, "Ibmond-Dump", "subnet %s is %s",
					  snapshot->fabrics[i]->name,
					  dump_describe(&snapshot->fabrics[i]->dump, origin));
}

void redfish_handle(void *service, const struct http_request *request, struct http_reply *reply)
{
	struct target target = { .service = service, .request = request };
	struct reader reader = reader_open(target.service->model);

	target.reader = &reader;
	answer(&target, request, reply);
	if (request->role != ROLE_NONE)
		name_dumps(reader.snapshot, reply);
	reader_close(&reader);
}
