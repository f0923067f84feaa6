/* Accepts one listener's connections, on a thread of its own, and hands them to libmicrohttpd.
 *
 * The library could do that itself, but not through a shortage of descriptors: with no connection
 * open it spins, and otherwise it accepts nothing more until one closes, which an event stream may
 * never do. */
#ifndef IBMOND_HTTP_ACCEPTOR_H
#define IBMOND_HTTP_ACCEPTOR_H

#include <microhttpd.h>

struct acceptor;

/* Takes over fd, a listening socket that does not block. Stop the acceptor before the daemon. */
struct acceptor *acceptor_start(int fd, struct MHD_Daemon *daemon);

/* Closes the socket and frees the acceptor. */
void acceptor_stop(struct acceptor *acceptor);

#endif
