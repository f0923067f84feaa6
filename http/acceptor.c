#include "http/acceptor.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "http/socket.h"
#include "util/alloc.h"
#include "util/log.h"

static const struct timespec pause_in_shortage = { .tv_nsec = 100000000 };

struct acceptor {
	pthread_t thread;
	int fd;
	struct MHD_Daemon *daemon;
	atomic_bool is_stopping;
};

/* Returns 0 or an errno. */
static int accept_next(const struct acceptor *acceptor)
{
	union socket_address peer = { 0 };
	socklen_t length = sizeof(peer);

	if (poll(&(struct pollfd){ .fd = acceptor->fd, .events = POLLIN }, 1, -1) < 0)
		return errno;

	int fd = accept4(acceptor->fd, &peer.any, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (fd < 0)
		return errno;
	/* Beyond its limits the library closes the connection. */
	MHD_add_connection(acceptor->daemon, fd, &peer.any, length);
	return 0;
}

static void *keep_accepting(void *context)
{
	struct acceptor *acceptor = context;
	bool has_complained = false;

	for (;;) {
		int cause = accept_next(acceptor);

		if (acceptor->is_stopping)
			return NULL;
		if (!cause && has_complained)
			log_notice("http", "accepting connections again");
		has_complained &= cause != 0;
		if (!cause || cause == EAGAIN || cause == EINTR || cause == ECONNABORTED)
			continue;
		if (!has_complained)
			log_error("http", "cannot accept connections: %s; clients wait meanwhile",
				  strerror(cause));
		has_complained = true;
		nanosleep(&pause_in_shortage, NULL);
	}
}

struct acceptor *acceptor_start(int fd, struct MHD_Daemon *daemon)
{
	struct acceptor *acceptor = xcalloc(1, sizeof(*acceptor));

	acceptor->fd = fd;
	acceptor->daemon = daemon;
	if (pthread_create(&acceptor->thread, NULL, keep_accepting, acceptor))
		abort(); /* out of memory, as in util/alloc.h */
	return acceptor;
}

void acceptor_stop(struct acceptor *acceptor)
{
	if (!acceptor)
		return;
	acceptor->is_stopping = true;
	/* This ends the poll. */
	shutdown(acceptor->fd, SHUT_RDWR);
	pthread_join(acceptor->thread, NULL);
	close(acceptor->fd);
	free(acceptor);
}
