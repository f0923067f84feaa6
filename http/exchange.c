#include "http/exchange.h"

#include <stdlib.h>
#include <string.h>

#include "http/login.h"
#include "http/stream.h"
#include "util/alloc.h"
#include "util/text.h"

struct fields {
	struct http_field *items;
	size_t count;
};

struct body {
	char *bytes;
	size_t length;
};

static enum MHD_Result add_field(void *list, enum MHD_ValueKind kind UNUSED, const char *name,
				 const char *value)
{
	struct fields *fields = list;

	*ARRAY_APPEND(fields->items, fields->count) = (struct http_field){ name, value };
	return MHD_YES;
}

static struct fields gather(struct MHD_Connection *connection, enum MHD_ValueKind kind)
{
	struct fields fields = { 0 };

	MHD_get_connection_values(connection, kind, add_field, &fields);
	return fields;
}

const struct http_route *exchange_route(const struct exchange_site *site, const char *path)
{
	const struct http_route *best = NULL;
	size_t best_length = 0;

	for (size_t i = 0; i < site->route_count; i++) {
		const char *prefix = site->routes[i].prefix;
		size_t length = strlen(prefix);

		if (length > best_length && !strncmp(path, prefix, length) &&
		    (prefix[length - 1] == '/' || path[length] == '/' || !path[length])) {
			best = &site->routes[i];
			best_length = length;
		}
	}
	return best;
}

/* Releases the reply. */
static enum MHD_Result send_reply(struct MHD_Connection *connection, struct http_reply *reply)
{
	struct watched *watched =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;
	struct MHD_Response *response =
		reply->stream.read ? stream_open(&reply->stream, watched) : NULL;
	enum MHD_Result result = MHD_NO;

	if (reply->stream.read) {
		http_reply_release(reply);
		http_reply_text(reply, MHD_HTTP_SERVICE_UNAVAILABLE, "text/plain",
				xstrdup("Too many streams are open.\n"));
	}
	if (!response)
		response = MHD_create_response_from_buffer(reply->length, reply->body,
							   MHD_RESPMEM_MUST_FREE);
	if (response) {
		reply->body = NULL;
		/* Text from devices must never be taken for a page. */
		MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
		if (reply->status == MHD_HTTP_UNAUTHORIZED)
			MHD_add_response_header(response, "WWW-Authenticate", LOGIN_CHALLENGE);
		for (size_t i = 0; i < reply->header_count; i++)
			MHD_add_response_header(response, reply->headers[i].name,
						reply->headers[i].value);
		result = MHD_queue_response(connection, reply->status, response);
		MHD_destroy_response(response);
	}
	http_reply_release(reply);
	return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status)
{
	struct http_reply reply = { 0 };

	http_reply_text(&reply, status, "text/plain",
			xasprintf("%s\n", MHD_get_reason_phrase_for(status)));
	return send_reply(connection, &reply);
}

static enum MHD_Result answer(const struct exchange_site *site, struct MHD_Connection *connection,
			      const char *method, const char *path, const struct body *body)
{
	const struct http_route *route = exchange_route(site, path);

	if (!route)
		return refuse(connection, MHD_HTTP_NOT_FOUND);

	struct fields query = gather(connection, MHD_GET_ARGUMENT_KIND);
	struct fields headers = gather(connection, MHD_HEADER_KIND);
	char user[HTTP_USER_SIZE] = "";
	struct http_request request = {
		.method = method,
		.path = path,
		.query = query.items,
		.query_count = query.count,
		.headers = headers.items,
		.header_count = headers.count,
		.body = body->bytes,
		.body_length = body->length,
		.role = site->identify(site->context, connection, user),
		.user = user,
	};
	struct http_reply reply = { 0 };

	route->handle(route->context, &request, &reply);
	free(query.items);
	free(headers.items);
	return send_reply(connection, &reply);
}

static bool announces_too_much(struct MHD_Connection *connection)
{
	const char *header =
		MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
	uint64_t length;

	return header && text_to_u64(header, 10, &length) && length > EXCHANGE_MAX_BODY;
}

/* Called for the headers, for each piece of the body, and once more. A reply before that last call
 * closes the connection. */
enum MHD_Result exchange_step(void *site, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version UNUSED, const char *upload,
			      size_t *upload_size, void **state)
{
	struct body *body = *state;

	if (!body) {
		*state = xcalloc(1, sizeof(*body));
		return announces_too_much(connection)
			       ? refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE)
			       : MHD_YES;
	}
	if (*upload_size) {
		/* The library cannot reply in the middle of a body; it can only hang up. */
		if (*upload_size > EXCHANGE_MAX_BODY - body->length)
			return MHD_NO;
		body->bytes = xreallocarray(body->bytes, body->length + *upload_size, 1);
		memcpy(body->bytes + body->length, upload, *upload_size);
		body->length += *upload_size;
		*upload_size = 0;
		return MHD_YES;
	}
	return answer(site, connection, method, path, body);
}

void exchange_end(void *unused UNUSED, struct MHD_Connection *connection UNUSED, void **state,
		  enum MHD_RequestTerminationCode reason UNUSED)
{
	struct body *body = *state;

	if (body)
		free(body->bytes);
	free(body);
	*state = NULL;
}
