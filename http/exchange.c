#include "http/exchange.h"

#include <stdlib.h>
#include <string.h>

#include "http/limits.h"
#include "http/login.h"
#include "http/stream.h"
#include "util/shared.h"
#include "util/text.h"

struct fields {
	struct http_field *items;
	size_t count;
};

struct exchange {
	const struct exchange_site *site;
	struct client *client;
	bool has_headers;
	enum http_excess excess;
	char *body;
	size_t body_length;
	bool is_identified;
	enum http_role role;
	char user[HTTP_USER_SIZE];
	struct login login;
	struct hash_job job;
	const char *method, *path;
	struct fields query, headers;
	struct allowance allowance;
	struct work work;
	bool is_answered_by_worker;
	struct http_reply reply;
};

static enum MHD_Result add_field(void *list, enum MHD_ValueKind kind UNUSED, const char *name,
				 const char *value)
{
	struct fields *fields = list;

	*ARRAY_APPEND(fields->items, fields->count) = (struct http_field){ name, value };
	return MHD_YES;
}

static void gather(struct fields *fields, struct MHD_Connection *connection,
		   enum MHD_ValueKind kind)
{
	if (!fields->count)
		MHD_get_connection_values(connection, kind, add_field, fields);
}

/* Sends and releases the reply. stream is the result of stream_open(), or NULL for a plain body. */
static enum MHD_Result send_reply(struct exchange *exchange, struct MHD_Response *stream)
{
	struct http_reply *reply = &exchange->reply;
	struct MHD_Response *response =
		stream ? stream
		       : MHD_create_response_from_buffer(reply->length, reply->body,
							 MHD_RESPMEM_MUST_FREE);
	enum MHD_Result result = MHD_NO;

	deadlines_set(exchange->client, stream ? NO_DEADLINE : clock_now() + HTTP_REPLY_TIME);
	if (response) {
		if (!stream)
			reply->body = NULL;
		/* Keep browsers from rendering text from devices as HTML. */
		MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
		if (reply->status == MHD_HTTP_UNAUTHORIZED)
			MHD_add_response_header(response, "WWW-Authenticate", LOGIN_CHALLENGE);
		for (size_t i = 0; i < reply->header_count; i++)
			MHD_add_response_header(response, reply->headers[i].name,
						reply->headers[i].value);
		result = MHD_queue_response(exchange->client->connection, reply->status, response);
		MHD_destroy_response(response);
	}
	http_reply_release(reply);
	return result;
}

static void take_verdict(void *context, enum http_role role)
{
	struct exchange *exchange = context;
	struct login *login = &exchange->login;
	const struct users *current = sessions_users(login->sessions);

	/* The wait can be long, and a reload may have changed the account meanwhile. */
	login_decide(login, users_agree(login->users, current, login->name) ? role : ROLE_NONE,
		     clock_now());
	shared_unref(current);
	deadlines_wake(exchange->client);
}

/* The connection stays open until its password is hashed, even if the client hangs up. So an
 * attacker who hangs up after each guess only exhausts the connection limit of that address. */
static enum MHD_Result await_hash(struct exchange *exchange)
{
	const struct login *login = &exchange->login;

	if (!deadlines_park(exchange->client, NO_DEADLINE))
		return MHD_NO;
	exchange->job = (struct hash_job){
		.users = login->users,
		.name = login->name,
		.password = login->password,
		.address = login->address,
		.done = take_verdict,
		.context = exchange,
	};
	hasher_submit(exchange->site->hasher, &exchange->job);
	return MHD_YES;
}

static const char *header_of(const struct exchange *exchange, const char *name)
{
	return MHD_lookup_connection_value(exchange->client->connection, MHD_HEADER_KIND, name);
}

/* Determines the client's role. Returns false while its password is waiting to be hashed. */
static bool identify(struct exchange *exchange)
{
	const char *token = header_of(exchange, "X-Auth-Token");
	const char *authorization = header_of(exchange, "Authorization");
	struct login *login = &exchange->login;

	if (exchange->site->peers) {
		exchange->role = peer_role_of_socket(exchange->site->peers, exchange->client->fd,
						     exchange->user);
		return true;
	}
	if (token && token[0])
		login_by_token(login, token, clock_now());
	else if (authorization)
		login_by_basic(login, authorization, clock_now());
	if (login->state == LOGIN_WAITING)
		return false;
	exchange->role = login->role;
	if (login->role != ROLE_NONE)
		text_copy(exchange->user, sizeof(exchange->user), login->name);
	login_reset(login);
	return true;
}

/* Replaces any earlier reply. Leaves none if the allowance has run out. */
static void call_handler(struct exchange *exchange, bool is_on_worker)
{
	const struct http_handler *handler = &exchange->site->handler;
	struct allowance *allowance = &exchange->allowance;

	if (!exchange->excess && budget_is_spent(allowance->budget))
		exchange->excess = EXCESS_MEMORY;

	struct http_request request = {
		.method = exchange->method,
		.path = exchange->path,
		.query = exchange->query.items,
		.query_count = exchange->query.count,
		.headers = exchange->headers.items,
		.header_count = exchange->headers.count,
		.body = exchange->body,
		.body_length = exchange->body_length,
		.role = exchange->role,
		.user = exchange->user,
		.excess = exchange->excess,
		.login = &exchange->login,
		.allowance = exchange->excess ? NULL : allowance,
	};
	/* Any other request may have changed something, so its reply must not be lost. */
	bool is_read = !strcmp(request.method, "GET") || !strcmp(request.method, "HEAD");

	http_reply_release(&exchange->reply);
	allowance_begin(allowance, is_on_worker);
	handler->handle(handler->context, &request, &exchange->reply);
	allowance_settle(allowance, exchange->reply.length, is_read);
	if (allowance->state != ALLOWANCE_OPEN)
		http_reply_release(&exchange->reply);
}

static void write_refusal(struct exchange *exchange, enum http_excess excess)
{
	exchange->excess = excess;
	call_handler(exchange, false);
}

static void run_on_worker(void *exchange)
{
	call_handler(exchange, true);
	((struct exchange *)exchange)->is_answered_by_worker = true;
}

static void leave_worker(void *exchange)
{
	deadlines_wake(((struct exchange *)exchange)->client);
}

static enum MHD_Result await_worker(struct exchange *exchange)
{
	if (!deadlines_park(exchange->client, NO_DEADLINE))
		return MHD_NO;
	exchange->work = (struct work){ .user = exchange->user,
					.run = run_on_worker,
					.done = leave_worker,
					.context = exchange };
	workers_submit(exchange->site->workers, &exchange->work);
	return MHD_YES;
}

/* Runs again after each wait, for the hasher or for a worker. */
static enum MHD_Result answer(struct exchange *exchange, const char *method, const char *path)
{
	struct http_reply *reply = &exchange->reply;

	deadlines_set(exchange->client, NO_DEADLINE);
	if (!exchange->excess && !exchange->is_identified && !identify(exchange))
		return await_hash(exchange);
	exchange->is_identified = true;
	exchange->method = method;
	exchange->path = path;
	gather(&exchange->query, exchange->client->connection, MHD_GET_ARGUMENT_KIND);
	gather(&exchange->headers, exchange->client->connection, MHD_HEADER_KIND);
	if (!exchange->is_answered_by_worker)
		call_handler(exchange, false);
	exchange->is_answered_by_worker = false;
	if (exchange->login.state == LOGIN_WAITING)
		return await_hash(exchange);
	if (exchange->allowance.state == ALLOWANCE_NEEDS_WORKER)
		return await_worker(exchange);
	if (exchange->allowance.state == ALLOWANCE_NO_MEMORY)
		write_refusal(exchange, EXCESS_MEMORY);

	const char *account = exchange->site->peers ? "" : exchange->user;
	struct MHD_Response *stream =
		reply->stream.read
			? stream_open(&reply->stream, exchange->client, &exchange->login, account)
			: NULL;

	if (reply->stream.read)
		write_refusal(exchange, EXCESS_STREAMS);
	return send_reply(exchange, stream);
}

void *exchange_begin(void *context, const char *url, struct MHD_Connection *connection)
{
	const struct exchange_site *site = context;
	struct exchange *exchange = xcalloc(1, sizeof(*exchange));
	struct client *client =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;

	exchange->site = site;
	exchange->client = client;
	exchange->allowance = (struct allowance){ .budget = site->budget, .user = exchange->user };
	exchange->login = (struct login){ .sessions = site->sessions, .address = client->address };
	if (client->rank_of_address > HTTP_MAX_CONNECTIONS_PER_ADDRESS)
		exchange->excess = EXCESS_CONNECTIONS_OF_ADDRESS;
	else if (client->rank > HTTP_MAX_CONNECTIONS)
		exchange->excess = EXCESS_CONNECTIONS;
	else if (url && strlen(url) > HTTP_MAX_URL)
		exchange->excess = EXCESS_URL;
	deadlines_set(client, clock_now() + HTTP_REQUEST_TIME);
	return exchange;
}

static bool announces_too_much(const struct exchange *exchange)
{
	const char *header = header_of(exchange, "Content-Length");
	uint64_t length;

	return header && text_to_u64(header, 10, &length) && length > HTTP_MAX_BODY;
}

/* libmicrohttpd cannot reply in the middle of a body, so the excess is read and discarded. */
static void take_piece(struct exchange *exchange, const char *piece, size_t size)
{
	if (size > HTTP_MAX_BODY - exchange->body_length)
		exchange->excess = EXCESS_BODY;
	if (exchange->excess)
		return;
	exchange->body = xreallocarray(exchange->body, exchange->body_length + size, 1);
	memcpy(exchange->body + exchange->body_length, piece, size);
	exchange->body_length += size;
}

/* libmicrohttpd calls this for the headers, for each piece of the body, at the end of the body, and
 * after each wait. Replying in the first call would close the connection. */
enum MHD_Result exchange_step(void *unused UNUSED, struct MHD_Connection *connection UNUSED,
			      const char *path, const char *method, const char *version UNUSED,
			      const char *upload, size_t *upload_size, void **state)
{
	struct exchange *exchange = *state;

	if (!exchange->has_headers) {
		exchange->has_headers = true;
		if (!exchange->excess && announces_too_much(exchange))
			exchange->excess = EXCESS_BODY;
		return exchange->excess ? answer(exchange, method, path) : MHD_YES;
	}
	if (*upload_size) {
		take_piece(exchange, upload, *upload_size);
		*upload_size = 0;
		return MHD_YES;
	}
	if (!exchange->login.users)
		exchange->login.users = sessions_users(exchange->site->sessions);
	return answer(exchange, method, path);
}

void exchange_end(void *unused UNUSED, struct MHD_Connection *connection UNUSED, void **state,
		  enum MHD_RequestTerminationCode reason UNUSED)
{
	struct exchange *exchange = *state;

	if (!exchange)
		return;
	deadlines_set(exchange->client, clock_now() + SECONDS(HTTP_IDLE_SECONDS));
	http_reply_release(&exchange->reply);
	allowance_end(&exchange->allowance);
	free(exchange->query.items);
	free(exchange->headers.items);
	login_reset(&exchange->login);
	shared_unref(exchange->login.users);
	/* Wipe the body, which may hold a password. */
	if (exchange->body)
		explicit_bzero(exchange->body, exchange->body_length);
	free(exchange->body);
	free(exchange);
	*state = NULL;
}
