#include "http/server.h"

#include <gnutls/abstract.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "http/acceptor.h"
#include "http/exchange.h"
#include "http/limits.h"
#include "http/selfsigned.h"
#include "http/socket.h"
#include "http/deadlines.h"
#include "util/log.h"
#include "util/shared.h"

/* GnuTLS's default still takes TLS 1.0 and 1.1. */
#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"
/* Several threads, for the handshakes and for encrypting large replies. A connection stays on one
 * thread, so with only two threads one of two cores is often idle. */
#define TLS_THREADS 3

struct listener {
	struct MHD_Daemon *daemon;
	struct acceptor *acceptor;
	struct exchange_site site;
	struct deadlines *deadlines;
	struct http_server *server;
};

struct http_server {
	struct http_handler handler;
	struct listener tls;
	struct listener local;
	char address[INET6_ADDRSTRLEN]; /* "" without HTTPS */
	char *socket_path;
	struct peer_policy peers;
	struct sessions *sessions;
	struct hasher *hasher;
	struct workers *workers;
	struct budget *budget;
	pthread_mutex_t lock; /* held to replace the certificate, or to take a reference */
	const struct certificate *certificate;
};

/* A connection gets the current certificate, and keeps it even after a reload. */
static void lend_certificate(struct http_server *server, struct client *client)
{
	pthread_mutex_lock(&server->lock);

	const struct certificate *certificate = shared_ref(server->certificate);

	pthread_mutex_unlock(&server->lock);
	client->certificate = certificate;
	gnutls_credentials_set(
		MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)
			->tls_session,
		GNUTLS_CRD_CERTIFICATE, certificate->credentials);
}

static void track_connection(void *context, struct MHD_Connection *connection, void **client,
			     enum MHD_ConnectionNotificationCode event)
{
	struct listener *listener = context;
	struct http_server *server = listener->server;

	if (event != MHD_CONNECTION_NOTIFY_STARTED) {
		if (*client)
			deadlines_remove(*client);
		acceptor_connection_ended(listener->acceptor);
		return;
	}
	*client = deadlines_add(listener->deadlines, connection);
	deadlines_set(*client, clock_now() + HTTP_REQUEST_TIME);
	if (listener == &server->tls)
		lend_certificate(server, *client);
}

/* libmicrohttpd does not start without a certificate or a certificate callback. This callback fails
 * the handshake of any connection that lend_certificate() has not set up. */
static int offer_no_certificate(gnutls_session_t session UNUSED,
				const gnutls_datum_t *issuers UNUSED, int issuer_count UNUSED,
				const gnutls_pk_algorithm_t *algorithms UNUSED,
				int algorithm_count UNUSED, gnutls_pcert_st **chain UNUSED,
				unsigned *chain_length UNUSED, gnutls_privkey_t *key UNUSED)
{
	return -1;
}

/* Takes ownership of fd. */
static int start_listener(struct http_server *server, struct listener *listener, int fd,
			  unsigned flags, struct MHD_OptionItem *options, struct error *error)
{
	listener->site.handler = server->handler;
	listener->site.sessions = server->sessions;
	listener->site.hasher = server->hasher;
	listener->site.workers = server->workers;
	listener->site.budget = server->budget;
	listener->server = server;
	listener->deadlines = deadlines_start();
	listener->acceptor = acceptor_new();
	/* Not epoll: when exactly 128 connections are ready, the library waits for more, up to its
	 * idle timeout, before it serves any of them. */
	flags |= MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET;
	/* clang-format off */
	listener->daemon = MHD_start_daemon(flags, 0,
		NULL, NULL, exchange_step, NULL,
		MHD_OPTION_URI_LOG_CALLBACK, exchange_begin, &listener->site,
		MHD_OPTION_NOTIFY_COMPLETED, exchange_end, NULL,
		MHD_OPTION_NOTIFY_CONNECTION, track_connection, listener,
		MHD_OPTION_CONNECTION_TIMEOUT, HTTP_IDLE_SECONDS,
		MHD_OPTION_CONNECTION_LIMIT, UINT_MAX, /* see http/acceptor.h */
		MHD_OPTION_ARRAY, options,
		MHD_OPTION_END);
	/* clang-format on */
	if (!listener->daemon) {
		close(fd);
		return error_set(error, "libmicrohttpd cannot start its listener");
	}
	acceptor_start(listener->acceptor, fd, listener->daemon);
	return 0;
}

static int start_tls(struct http_server *server, const char *listen, struct error *error)
{
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES },
		{ MHD_OPTION_HTTPS_CERT_CALLBACK, 0, offer_no_certificate },
		{ MHD_OPTION_PER_IP_CONNECTION_LIMIT,
		  HTTP_MAX_CONNECTIONS_PER_ADDRESS + HTTP_SPARE_CONNECTIONS, NULL },
		{ MHD_OPTION_THREAD_POOL_SIZE, TLS_THREADS, NULL },
		{ MHD_OPTION_END, 0, NULL },
	};
	int fd = socket_listen_tcp(listen, error);

	if (fd < 0)
		return -1;
	return start_listener(server, &server->tls, fd, MHD_USE_TLS, options, error);
}

static int start_local(struct http_server *server, const char *path, struct error *error)
{
	struct MHD_OptionItem options[] = { { MHD_OPTION_END, 0, NULL } };
	int fd = socket_listen_unix(path, error);

	if (fd < 0)
		return -1;
	server->socket_path = xstrdup(path);
	server->peers = peer_policy_of_process();
	server->local.site.peers = &server->peers;
	return start_listener(server, &server->local, fd, 0, options, error);
}

static const struct certificate *load_configured(const struct http_settings *settings,
						 struct error *error)
{
	if (!settings->certificate) {
		error_format(error, "private_key is set, but certificate is not");
		return NULL;
	}
	return certificate_load(
		settings->certificate,
		settings->private_key ? settings->private_key : settings->certificate, error);
}

static bool has_configured(const struct http_settings *settings)
{
	return settings->certificate || settings->private_key;
}

int http_address_check(const char *listen, struct error *error)
{
	union socket_address address;

	return socket_parse_tcp(listen, &address, error);
}

int http_settings_check(const struct http_settings *settings, struct error *error)
{
	union socket_address address;

	if ((settings->listen && socket_parse_tcp(settings->listen, &address, error)) ||
	    (settings->socket && socket_parse_unix(settings->socket, &address, error)))
		return -1;

	const void *loaded = users_load(settings->users_file, error);

	if (loaded && has_configured(settings)) {
		shared_unref(loaded);
		loaded = load_configured(settings, error);
	}
	shared_unref(loaded);
	return loaded ? 0 : -1;
}

static const struct certificate *obtain_certificate(const struct http_server *server,
						    const struct http_settings *settings,
						    struct error *error)
{
	time_t now = time(NULL);

	if (!has_configured(settings))
		return selfsigned_obtain(settings->state_dir, server->address, now, error);

	const struct certificate *certificate = load_configured(settings, error);

	if (certificate && !certificate_is_current(certificate, now))
		log_warning("http", "the certificate %s has expired or is not valid yet",
			    settings->certificate);
	return certificate;
}

int http_server_reload(struct http_server *server, const struct http_settings *settings,
		       struct error *error)
{
	if (!server->address[0])
		return 0;

	const struct users *users = users_load(settings->users_file, error);
	const struct certificate *certificate =
		users ? obtain_certificate(server, settings, error) : NULL;

	if (!certificate) {
		shared_unref(users);
		return -1;
	}

	const struct users *old_users = sessions_users(server->sessions);
	const struct certificate *old_certificate = server->certificate;

	pthread_mutex_lock(&server->lock);
	server->certificate = certificate;
	pthread_mutex_unlock(&server->lock);
	if (!users_count(users) && (!old_certificate || users_count(old_users)))
		log_notice("http", "no account exists, so nobody can log in over HTTPS; add "
				   "name:hash:role lines to the users_file of [redfish]");
	sessions_set_users(server->sessions, users);
	shared_unref(old_users);
	shared_unref(old_certificate);
	return 0;
}

static int start_listeners(struct http_server *server, const struct http_settings *settings,
			   struct error *error)
{
	union socket_address address;

	if (settings->listen) {
		if (socket_parse_tcp(settings->listen, &address, error))
			return -1;
		socket_host(&address.any, server->address);
		if (http_server_reload(server, settings, error) ||
		    start_tls(server, settings->listen, error))
			return -1;
	}
	return settings->socket ? start_local(server, settings->socket, error) : 0;
}

struct http_server *http_server_start(const struct http_settings *settings,
				      struct http_handler handler, struct error *error)
{
	struct http_server *server = xcalloc(1, sizeof(*server));

	pthread_mutex_init(&server->lock, NULL);
	server->sessions = sessions_new();
	server->hasher = hasher_start();
	server->workers = workers_start();
	server->budget = budget_new();
	server->handler = handler;
	if (!start_listeners(server, settings, error))
		return server;
	http_server_stop(server);
	return NULL;
}

static void stop_listener(struct listener *listener)
{
	if (!listener->deadlines)
		return;
	if (listener->daemon)
		acceptor_stop(listener->acceptor);
	deadlines_stop(listener->deadlines);
	if (listener->daemon)
		MHD_stop_daemon(listener->daemon);
	acceptor_free(listener->acceptor);
	deadlines_free(listener->deadlines);
}

void http_server_stop(struct http_server *server)
{
	if (!server)
		return;
	if (server->socket_path)
		unlink(server->socket_path);
	/* Stop the hasher and the workers first: their jobs point into connections. */
	workers_stop(server->workers);
	hasher_stop(server->hasher);
	stop_listener(&server->tls);
	stop_listener(&server->local);
	hasher_free(server->hasher);
	workers_free(server->workers);
	budget_free(server->budget);
	sessions_free(server->sessions);
	shared_unref(server->certificate);
	pthread_mutex_destroy(&server->lock);
	free(server->socket_path);
	free(server);
}
