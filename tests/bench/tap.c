/* A preloaded library that records each umad_send() in the file that TAP_FILE names. This times and
 * counts a program's sweeps from outside, both on the shim and on plain ibsim. It also keeps from
 * OpenSM a request that would crash it. */
#include "tap.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PERFORMANCE_CLASS 0x04
#define PORT_SAMPLES_CONTROL 0x10
#define EXTENDED_SPEEDS_COUNTERS 0x1f
#define UNASSIGNED_LID 0x7000

static struct tap *tap;
static bool is_on_plain_ibsim;
static size_t capacity;
static __typeof__(&umad_send) next_send;

__attribute__((constructor)) static void map_file(void)
{
	const char *path = getenv("TAP_FILE");
	struct stat status;

	next_send = dlsym(RTLD_NEXT, "umad_send");
	is_on_plain_ibsim = getenv("SIM_HOST");
	if (!path || !next_send)
		return;

	/* Not open(): the libraries that replace it may not be ready yet. */
	int fd = openat(AT_FDCWD, path, O_RDWR | O_CLOEXEC);

	if (fd < 0 || fstat(fd, &status) < 0 ||
	    (tap = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) ==
		    MAP_FAILED) {
		perror(path);
		abort();
	}
	capacity = (status.st_size - sizeof(*tap)) / sizeof(tap->mads[0]);
}

/* ibsim does not answer these two attributes, and hands the request to the OpenSM on that node,
 * which crashes. With a LID that nobody has, the request goes unanswered as it does on other nodes.
 */
static void protect_opensm(struct ib_user_mad *packet)
{
	const struct umad_hdr *header = (const void *)packet->data;

	if (header->mgmt_class == PERFORMANCE_CLASS &&
	    (ntohs(header->attr_id) == PORT_SAMPLES_CONTROL ||
	     ntohs(header->attr_id) == EXTENDED_SPEEDS_COUNTERS))
		packet->addr.lid = htons(UNASSIGNED_LID);
}

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
	if (tap && tap->count < capacity) {
		struct tapped *entry = &tap->mads[tap->count];
		const struct ib_user_mad *packet = umad;
		struct timespec now;

		clock_gettime(CLOCK_MONOTONIC, &now);
		entry->time_ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
		entry->lid = ntohs(packet->addr.lid);
		memcpy(entry->mad, packet->data, length < MAD_SIZE ? length : MAD_SIZE);
	}
	if (tap)
		tap->count++;
	if (is_on_plain_ibsim)
		protect_opensm(umad);
	return next_send(portid, agentid, umad, length, timeout_ms, retries);
}
