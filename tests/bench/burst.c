/* Many hosts that ask at once. Each line of standard input is a request's path; each is sent on a
 * TLS connection of its own, after the GET of the fabrics that ibmonctl begins with, from a
 * loopback address of its own, and all begin within one second. Prints a line for each: the seconds
 * from the very first start to its end, a tab, and the reply with spaces for line ends. */
#include <arpa/inet.h>
#include <err.h>
#include <gnutls/gnutls.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MAX_HOSTS 10000
#define FIRST_ADDRESS 0x7f010001 /* 127.1.0.1 */
#define STACK_SIZE (256 << 10)
#define PATIENCE_MS 30000

static struct host {
	pthread_t thread;
	char *request;
	char reply[32768];
	double ended;
} hosts[MAX_HOSTS];
static size_t host_count;
static uint16_t port;
static double start;
static pthread_barrier_t all_ready;
static gnutls_certificate_credentials_t credentials;
static gnutls_priority_t priorities;

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void converse(struct host *host, int fd)
{
	gnutls_session_t session;
	size_t length = 0;

	/* One key share, as OpenSSL's clients send: the clients' work is on the same cores. */
	gnutls_init(&session, GNUTLS_CLIENT | GNUTLS_NO_SIGNAL | GNUTLS_KEY_SHARE_TOP);
	gnutls_priority_set(session, priorities);
	gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials);
	gnutls_transport_set_int(session, fd);
	gnutls_handshake_set_timeout(session, PATIENCE_MS);
	gnutls_record_set_timeout(session, PATIENCE_MS);
	if (!gnutls_handshake(session) &&
	    gnutls_record_send(session, host->request, strlen(host->request)) > 0) {
		for (ssize_t got = 1; got > 0 || got == GNUTLS_E_AGAIN; length += got > 0 ? got : 0)
			got = gnutls_record_recv(session, host->reply + length,
						 sizeof(host->reply) - 1 - length);
	}
	gnutls_deinit(session);
}

static void *ask(void *argument)
{
	struct host *host = argument;
	size_t number = host - hosts;
	struct sockaddr_in from = { AF_INET, 0, { htonl(FIRST_ADDRESS + number) }, { 0 } };
	struct sockaddr_in to = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };

	pthread_barrier_wait(&all_ready);

	double due = start + (double)number / host_count;
	struct timespec when = { (time_t)due, (long)((due - (time_t)due) * 1e9) };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL);

	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (fd < 0 || bind(fd, (struct sockaddr *)&from, sizeof(from)) < 0)
		err(1, "socket");
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if (!connect(fd, (struct sockaddr *)&to, sizeof(to)))
		converse(host, fd);
	host->ended = seconds() - start;
	close(fd);
	pthread_barrier_wait(&all_ready);
	return NULL;
}

int main(int argc, char **argv)
{
	char path[1024];
	pthread_attr_t attributes;

	if (argc != 3)
		errx(2, "usage: burst PORT AUTHORIZATION <PATHS");
	port = atoi(argv[1]);
	while (host_count < MAX_HOSTS && scanf("%1023s", path) == 1)
		if (asprintf(&hosts[host_count++].request,
			     "GET /redfish/v1/Fabrics HTTP/1.1\r\nHost: "
			     "127.0.0.1\r\nAuthorization: %s\r\n\r\n"
			     "GET %s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: %s\r\n"
			     "Connection: close\r\n\r\n",
			     argv[2], path, argv[2]) < 0)
			abort();
	gnutls_certificate_allocate_credentials(&credentials);
	gnutls_priority_init(&priorities, "NORMAL:-GROUP-ALL:+GROUP-X25519:+GROUP-SECP256R1", NULL);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_barrier_init(&all_ready, NULL, host_count + 1);
	for (size_t i = 0; i < host_count; i++)
		if (pthread_create(&hosts[i].thread, &attributes, ask, &hosts[i]))
			errx(1, "cannot start a thread");
	start = seconds() + 0.2;
	pthread_barrier_wait(&all_ready);
	pthread_barrier_wait(&all_ready);
	for (struct host *host = hosts; host < hosts + host_count; host++) {
		pthread_join(host->thread, NULL);
		for (char *end = host->reply; (end = strpbrk(end, "\r\n"));)
			*end = ' ';
		printf("%f\t%s\n", host->ended, host->reply);
	}
}
