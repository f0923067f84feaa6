/* The HTTP request that a handler gets, and the reply that it fills in. */
#ifndef IBMOND_HTTP_MESSAGE_H
#define IBMOND_HTTP_MESSAGE_H

#include <stddef.h>
#include <sys/types.h>

#include "util/macros.h"

/* Each role includes the rights of those before it. */
enum http_role {
	ROLE_NONE, /* no login, or a refused one */
	ROLE_READ_ONLY,
	ROLE_OPERATOR,
	ROLE_ADMINISTRATOR,
	ROLE_COUNT
};

extern const char *const http_role_names[ROLE_COUNT];

#define HTTP_USER_SIZE 129

struct http_field {
	const char *name;
	const char *value; /* NULL for a query parameter without '=' */
};

/* The limit that a request exceeds. The handler must then only write the refusal. */
enum http_excess {
	EXCESS_NONE,
	EXCESS_BODY,
	EXCESS_URL,
	EXCESS_CONNECTIONS,
	EXCESS_CONNECTIONS_OF_ADDRESS,
	EXCESS_STREAMS, /* the handler's first reply was a stream, and has been released */
	EXCESS_MEMORY,
};

/* Valid until the handler returns. The strings are URL-decoded, but are untrusted and not
 * cleaned. */
struct http_request {
	const char *method;
	const char *path;
	const struct http_field *query;
	size_t query_count;
	const struct http_field *headers;
	size_t header_count;
	const char *body; /* NULL if there is none; not NUL-terminated */
	size_t body_length;
	enum http_role role;
	const char *user; /* for the log: the account, or "uid 1000"; "" with ROLE_NONE */
	enum http_excess excess;
	struct login *login;         /* gives access to accounts, sessions and password checks */
	struct allowance *allowance; /* see http/allowance.h */
};

/* The first header of that name, in any letter case, or NULL. */
const char *http_request_header(const struct http_request *request, const char *name);

#define HTTP_MAX_STREAMS 32
#define HTTP_STREAM_POLL_MS 100

/* Supplies a body that continues after the handler has returned. The server's threads call it, one
 * at a time. The stream ends if the client hangs up or reads nothing for 30 s. */
struct http_stream {
	/* Must not block. Returns how many bytes it put in buffer; 0 to be asked again after
	 * HTTP_STREAM_POLL_MS; or -1 to end the stream. */
	ssize_t (*read)(void *context, char *buffer, size_t size);
	/* Called once, even if read never was, and before http_server_stop() returns. */
	void (*release)(void *context);
	void *context;
};

/* Starts zeroed, and owns its headers and body. The server omits the body for HEAD, and adds
 * WWW-Authenticate to a 401. */
struct http_reply {
	unsigned status;
	struct http_reply_header {
		const char *name; /* a literal */
		char *value;
	} * headers;
	size_t header_count;
	char *body; /* from malloc() */
	size_t length;
	/* Used instead of body if stream.read is set. Beyond HTTP_MAX_STREAMS the client gets
	 * 503. */
	struct http_stream stream;
};

void http_reply_header(struct http_reply *reply, const char *name, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Takes ownership of text, which is from malloc(). */
void http_reply_text(struct http_reply *reply, unsigned status, const char *type, char *text);

void http_reply_release(struct http_reply *reply);

#endif
