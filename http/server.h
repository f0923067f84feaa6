/* The HTTPS listener and the Unix socket. Both have the same handler, and each calls it from
 * threads of its own. One thread calls the functions below. */
#ifndef IBMOND_HTTP_SERVER_H
#define IBMOND_HTTP_SERVER_H

#include <stddef.h>

#include "http/message.h"
#include "util/error.h"

/* NULL means unset. */
struct http_settings {
	char *listen; /* ADDR:PORT or [ADDR]:PORT */
	char *socket; /* path of the Unix socket */
	char *users_file;
	char *certificate; /* unset: one is made in state_dir */
	char *private_key; /* unset: it is in the certificate's file */
	const char *state_dir;
};

/* handle() runs on several threads at once, and must not block or work long unless the request's
 * allowance lets it. It decides which requests need a login, and writes the refusal for a request
 * that exceeds a limit. */
struct http_handler {
	void (*handle)(void *context, const struct http_request *request, struct http_reply *reply);
	void *context;
};

/* Reads the users file and a configured certificate and key. Has no side effects. */
int http_settings_check(const struct http_settings *settings, struct error *error);

/* Checks only the syntax. */
int http_address_check(const char *listen, struct error *error);

/* Copies the settings. NULL on failure, and then nothing listens. */
struct http_server *http_server_start(const struct http_settings *settings,
				      struct http_handler handler, struct error *error);

/* Reads the users and the certificate again; on failure both stay as they were. The address and
 * the socket do not change. */
int http_server_reload(struct http_server *server, const struct http_settings *settings,
		       struct error *error);

/* Waits for running handlers. Accepts NULL. */
void http_server_stop(struct http_server *server);

#endif
