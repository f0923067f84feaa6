/* What the daemon needs of a collector. One thread calls it, the same that owns its ledger. */
#ifndef IBMOND_COLLECTORS_COLLECTOR_H
#define IBMOND_COLLECTORS_COLLECTOR_H

#include <stdatomic.h>
#include <stdbool.h>

#include "util/clock.h"

struct collector {
	/* Enters one round of readings. With thorough it also reads all that it would otherwise
	 * spread over later rounds. After being told to stop it returns early, with a part. */
	void (*sweep)(struct collector *collector, bool thorough);

	/* Does slow work between sweeps, until that is done or the deadline comes. */
	void (*work_until)(struct collector *collector, msec_t deadline);

	void (*destroy)(struct collector *collector);
};

/* Set by any thread to make a collector return soon. */
typedef atomic_bool stop_flag;

#endif
