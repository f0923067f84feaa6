#ifndef IBMOND_MODEL_OBJECTS_STAMP_H
#define IBMOND_MODEL_OBJECTS_STAMP_H

#include <stdbool.h>

#include "util/clock.h"

/* When something was read, and how often it is meant to be. */
struct stamp {
	msec_t at;     /* 0 if never read, or if the reading is no longer valid */
	msec_t period; /* 0 for a reading from a dump, which holds as long as the dump does */
};

#define PERIODS_UNTIL_STALE 3

static inline bool stamp_is_fresh(struct stamp stamp, msec_t sweep_duration, msec_t now)
{
	/* Sweeps never overlap, so a sweep that overruns its interval lengthens the period. */
	msec_t period = stamp.period > sweep_duration ? stamp.period : sweep_duration;

	return stamp.at && now - stamp.at <= PERIODS_UNTIL_STALE * period;
}

#endif
