/* What the recorder hands to the writer: a minute of records, some events or some drops. Shared
 * (util/shared.h), since queries read a batch until it is in the file. */
#ifndef IBMOND_HISTORY_BATCH_H
#define IBMOND_HISTORY_BATCH_H

#include "history/encoding.h"
#include "history/query.h"
#include "model/snapshot/fleet.h"

#define BATCH_EVENTS 64

/* Later than any date, and small enough to calculate with. */
#define END_OF_TIME DAYS(3650000)
#define ALL_TIME ((struct period){ -END_OF_TIME, END_OF_TIME })

/* A time in which a source was read without a break. */
struct span {
	char source[ID_SIZE];
	bool is_subnet;
	struct period period;
};

/* Records of KIND_BASELINES. */
struct source_baselines {
	char source[ID_SIZE];
	struct encoded_sheet sheet;
};

struct history_batch {
	int64_t serial; /* from 1 in each run of the daemon */
	msec_t made_at;
	int64_t made_at_wall;

	int64_t minute;
	struct encoded_sheet sheets[TIMED_KINDS];
	struct span *spans;
	size_t span_count;
	struct source_baselines *baselines;
	size_t baseline_count;
	bool has_all_baselines; /* they replace those in the file */
	bool is_last;           /* the daemon is stopping */

	struct history_event *events; /* ended_at is not set in a raise */
	size_t event_count;
	struct history_drop *drops;
	size_t drop_count;
};

/* How many events and drops it holds; 0 for a minute of records. */
static inline size_t batch_happenings(const struct history_batch *batch)
{
	return batch->event_count + batch->drop_count;
}

struct history_batch *history_batch_new(msec_t now);

/* The start of the step that holds the time. */
static inline int64_t step_start(int64_t time, msec_t step)
{
	return time - (time % step + step) % step;
}

#endif
