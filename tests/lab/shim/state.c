#include "state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

int state_open(struct state *state, const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	size_t size = (size_t)lseek(fd, 0, SEEK_END);
	struct lab_header *header = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (header == MAP_FAILED) {
		close(fd);
		return -ENOMEM;
	}
	if (header->header_size != sizeof(*header) ||
	    header->node_size != sizeof(struct lab_node) ||
	    header->port_size != sizeof(struct lab_port)) {
		fputs("libiblab: state.h and state.py disagree; run `make lab`\n", stderr);
		abort();
	}
	state->fd = fd;
	state->header = header;
	state->nodes = (struct lab_node *)(header + 1);
	state->ports = (struct lab_port *)(state->nodes + header->node_count);
	return 0;
}

void state_lock(struct state *state)
{
	while (flock(state->fd, LOCK_EX) < 0 && errno == EINTR)
		;
}

void state_unlock(struct state *state)
{
	flock(state->fd, LOCK_UN);
}

static int compare_guid(const void *key, const void *node)
{
	uint64_t a = *(const uint64_t *)key;
	uint64_t b = ((const struct lab_node *)node)->guid;
	return (a > b) - (a < b);
}

struct lab_node *state_node(struct state *state, uint64_t guid)
{
	return bsearch(&guid, state->nodes, state->header->node_count, sizeof(*state->nodes),
		       compare_guid);
}

struct lab_port *state_port(struct state *state, const struct lab_node *node, unsigned number)
{
	return number <= node->port_count ? &state->ports[node->first_port + number] : NULL;
}

uint32_t state_random(struct state *state)
{
	/* Knuth's MMIX generator, whose low bits are poor. */
	state->header->random = state->header->random * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(state->header->random >> 32);
}
