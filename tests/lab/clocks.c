/* Moves the clocks of the one process that preloads it. IBLAB_CLOCKS names a file of struct
 * offsets, which tests/lab/clocks.py changes while the process runs. */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

/* Seconds. */
struct offsets {
	_Atomic int64_t calendar;
	_Atomic int64_t since_boot;
};

static struct offsets none;
static struct offsets *offsets = &none;

__attribute__((constructor)) static void map_offsets(void)
{
	const char *path = getenv("IBLAB_CLOCKS");
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	offsets = mmap(NULL, sizeof(*offsets), PROT_READ, MAP_SHARED, fd, 0);
	if (offsets == MAP_FAILED)
		abort();
	close(fd);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

EXPORT int clock_gettime(clockid_t clock, struct timespec *now)
{
	if (syscall(SYS_clock_gettime, clock, now))
		return -1;
	if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)
		now->tv_sec += offsets->calendar;
	else if (clock == CLOCK_BOOTTIME)
		now->tv_sec += offsets->since_boot;
	return 0;
}

EXPORT int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
	if (syscall(SYS_gettimeofday, now, zone))
		return -1;
	now->tv_sec += offsets->calendar;
	return 0;
}

EXPORT time_t time(time_t *result)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_REALTIME, &now);
	if (result)
		*result = now.tv_sec;
	return now.tv_sec;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
