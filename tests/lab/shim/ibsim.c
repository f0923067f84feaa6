#include "ibsim.h"

#include <arpa/inet.h>
#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* ibsim answers or refuses at once, but passes SMInfo and SA queries on to OpenSM. */
#define PATIENCE_MS 5000

#define CONTROL_MAGIC 0xdeadbeef

enum control_type {
	CONTROL_ERROR,
	CONTROL_CONNECT,
	CONTROL_DISCONNECT,
};

struct control_message {
	uint32_t magic;
	uint32_t client;
	uint32_t type;
	uint32_t length;
	uint32_t id; /* the process ID going out, the client's number coming back */
	uint32_t qp;
	uint32_t is_sm;
	char host[52];
};

struct data_message {
	uint32_t dlid;
	uint32_t slid;
	uint32_t dqp;
	uint32_t sqp;
	uint32_t status;
	uint64_t length;
	uint8_t mad[MAD_SIZE];
};

/* ibsim's sockets are abstract, and the final NUL is part of their names. */
static socklen_t address(struct sockaddr_un *out, const char *base, const char *role, int number)
{
	*out = (struct sockaddr_un){ .sun_family = AF_UNIX };
	char *name = out->sun_path + 1;
	size_t room = sizeof(out->sun_path) - 1;
	if (number < 0)
		snprintf(name, room, "%s:%s", base, role);
	else
		snprintf(name, room, "%s:%s%d", base, role, number);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(name) + 2);
}

static int bound_socket(const char *base, const char *role)
{
	struct sockaddr_un name;
	socklen_t size = address(&name, base, role, getpid());
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd >= 0 && bind(fd, (struct sockaddr *)&name, size) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

static bool connect_to(int fd, const char *base, const char *role, int number)
{
	struct sockaddr_un name;
	socklen_t size = address(&name, base, role, number);
	return connect(fd, (struct sockaddr *)&name, size) == 0;
}

static bool transmit(int fd, const void *message, size_t size)
{
	return TEMP_FAILURE_RETRY(send(fd, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

static bool receive(int fd, void *message, size_t size)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	return TEMP_FAILURE_RETRY(poll(&readable, 1, PATIENCE_MS)) == 1 &&
	       recv(fd, message, size, 0) == (ssize_t)size;
}

static bool control(struct ibsim *sim, struct control_message *message)
{
	message->magic = CONTROL_MAGIC;
	return transmit(sim->control, message, sizeof(*message)) &&
	       receive(sim->control, message, sizeof(*message)) && message->type != CONTROL_ERROR;
}

static void close_sockets(struct ibsim *sim)
{
	if (sim->control >= 0)
		close(sim->control);
	if (sim->data >= 0)
		close(sim->data);
	sim->control = sim->data = -1;
}

int ibsim_connect(struct ibsim *sim, const char *socket_name, const char *host)
{
	struct control_message hello = { .type = CONTROL_CONNECT, .id = (uint32_t)getpid() };
	snprintf(hello.host, sizeof(hello.host), "%s", host);

	sim->control = bound_socket(socket_name, "ctl");
	sim->data = bound_socket(socket_name, "in");
	if (sim->control < 0 || sim->data < 0 ||
	    !connect_to(sim->control, socket_name, "ctl", -1) || !control(sim, &hello) ||
	    !connect_to(sim->data, socket_name, "out", (int)hello.id)) {
		close_sockets(sim);
		return -ENODEV;
	}
	sim->client = hello.id;
	return 0;
}

void ibsim_disconnect(struct ibsim *sim)
{
	struct control_message goodbye = { .type = CONTROL_DISCONNECT, .client = sim->client };
	control(sim, &goodbye);
	close_sockets(sim);
}

bool ibsim_exchange(struct ibsim *sim, const struct packet *request, uint8_t reply[MAD_SIZE])
{
	/* A LID travels as 16 big-endian bits in a 32-bit field of host order. */
	struct data_message message = {
		.dlid = htons(request->lid),
		.slid = request->lid == 0xffff ? 0xffff : 0,
		.dqp = htonl(request->qp),
		.sqp = htonl(mad_is_smp(request->mad) ? 0 : GSI_QP),
		.length = htobe64(MAD_SIZE),
	};
	uint32_t tid = ++sim->last_tid;
	memcpy(message.mad, request->mad, MAD_SIZE);
	put_be(message.mad + MAD_TID, 8, tid);

	if (!transmit(sim->data, &message, sizeof(message)))
		return false;
	do {
		if (!receive(sim->data, &message, sizeof(message)))
			return false;
	} while (get_be(message.mad + MAD_TID_LOW, 4) != tid);

	memcpy(reply, message.mad, MAD_SIZE);
	memcpy(reply + MAD_TID, request->mad + MAD_TID, 8);
	return message.status == 0;
}
