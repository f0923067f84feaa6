/* A clock that moves only when the test moves it, so that timeouts take no time. It replaces the C
 * library's, so only one file of a program may include this. */
#ifndef IBMOND_TESTS_STILL_CLOCK_H
#define IBMOND_TESTS_STILL_CLOCK_H

#include <time.h>

#include "util/alloc.h"
#include "util/clock.h"

static msec_t now;

int clock_gettime(clockid_t clock UNUSED, struct timespec *time)
{
	*time = (struct timespec){ now / 1000, now % 1000 * 1000000 };
	return 0;
}

static void pass_time(msec_t time)
{
	now += time;
}

#endif
