#include "record.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "clock.h"

_Static_assert(sizeof(struct record) == 328, "recording.py has the same layout");

int record_open(const char *path)
{
	return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

void record_write(int fd, struct record *record)
{
	if (fd < 0)
		return;
	record->time_ns = now_ns();
	record->pid = (uint32_t)getpid();
	/* A gap in the recording would let a test pass that should not. */
	if (write(fd, record, sizeof(*record)) != sizeof(*record)) {
		perror("libiblab: cannot record a MAD");
		abort();
	}
}
