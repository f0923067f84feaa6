/* The recording of sent MADs, which ../recording.py reads. */
#ifndef LAB_RECORD_H
#define LAB_RECORD_H

#include "mad.h"

/* Requests that the process has sent on one subnet and not yet seen the end of, this one too. */
struct outstanding {
	uint32_t total;
	uint32_t smps;
	uint32_t to_node;
};

struct record {
	uint64_t time_ns;
	uint64_t node_guid;
	uint32_t pid;
	struct outstanding outstanding;
	uint32_t timeout_ms;
	uint32_t retries;
	char adapter[20];
	struct packet packet;
};

/* Appends to the file at path. Returns a descriptor for record_write(), or -1. */
int record_open(const char *path);

/* Fills in the time and the process. Does nothing if fd is -1. */
void record_write(int fd, struct record *record);

#endif
