/* One request and its reply: between libmicrohttpd's callbacks and the handler of a route. */
#ifndef IBMOND_HTTP_EXCHANGE_H
#define IBMOND_HTTP_EXCHANGE_H

#include <microhttpd.h>

#include "http/server.h"

#define EXCHANGE_MAX_BODY 65536

/* What one listener serves, and how it tells who is asking. */
struct exchange_site {
	const struct http_route *routes;
	size_t route_count;
	enum http_role (*identify)(void *context, struct MHD_Connection *connection,
				   char user[HTTP_USER_SIZE]);
	void *context;
};

/* NULL if none matches. */
const struct http_route *exchange_route(const struct exchange_site *site, const char *path);

/* libmicrohttpd's access handler, whose argument is the site, and its completion callback. */
enum MHD_Result exchange_step(void *site, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **state);
void exchange_end(void *unused, struct MHD_Connection *connection, void **state,
		  enum MHD_RequestTerminationCode reason);

#endif
