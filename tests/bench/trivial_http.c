/* libmicrohttpd at its fastest: one prepared reply over TLS, on a thread for each of two cores. */
#include <arpa/inet.h>
#include <err.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *contents(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size;

	if (!file || getdelim(&text, &size, '\0', file) < 0)
		err(1, "%s", path);
	fclose(file);
	return text;
}

static enum MHD_Result serve(void *response, struct MHD_Connection *connection, const char *path,
			     const char *method, const char *version, const char *upload,
			     size_t *upload_size, void **state)
{
	(void)path, (void)method, (void)version, (void)upload, (void)upload_size;
	/* A reply to the first call would close the connection. */
	if (*state)
		return MHD_queue_response(connection, MHD_HTTP_OK, response);
	*state = connection;
	return MHD_YES;
}

int main(int argc, char **argv)
{
	if (argc != 5)
		errx(2, "usage: trivial_http PORT CERTIFICATE KEY BODY_FILE");

	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(atoi(argv[1])),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	char *body = contents(argv[4]);
	struct MHD_Response *response =
		MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_PERSISTENT);

	MHD_add_response_header(response, "Content-Type", "application/json");
	/* clang-format off */
	if (!MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_TLS, 0,
		NULL, NULL, serve, response,
		MHD_OPTION_SOCK_ADDR, &address,
		MHD_OPTION_HTTPS_MEM_CERT, contents(argv[2]),
		MHD_OPTION_HTTPS_MEM_KEY, contents(argv[3]),
		MHD_OPTION_THREAD_POOL_SIZE, 2,
		MHD_OPTION_END))
		errx(1, "cannot listen on port %s", argv[1]);
	/* clang-format on */
	pause();
}
