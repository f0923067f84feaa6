/* One request and its reply: adapts libmicrohttpd's callbacks to an http_handler. */
#ifndef IBMOND_HTTP_EXCHANGE_H
#define IBMOND_HTTP_EXCHANGE_H

#include "http/allowance.h"
#include "http/hasher.h"
#include "http/mhd.h"
#include "http/peer.h"
#include "http/server.h"
#include "http/sessions.h"
#include "http/workers.h"

/* One listener's handler, and what it needs to authenticate clients. */
struct exchange_site {
	struct http_handler handler;
	struct sessions *sessions;
	struct hasher *hasher;
	struct workers *workers;
	struct budget *budget;
	const struct peer_policy *peers; /* NULL unless it is the Unix socket */
};

/* libmicrohttpd's callbacks for a request's first line, its parts and its end. context is the
 * exchange_site. The connection's socket context must be its struct client. */
void *exchange_begin(void *context, const char *url, struct MHD_Connection *connection);
enum MHD_Result exchange_step(void *unused, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **state);
void exchange_end(void *unused, struct MHD_Connection *connection, void **state,
		  enum MHD_RequestTerminationCode reason);

#endif
