/* Collects what the sources deliver into batches: records by the minute, and events at once. It
 * does no I/O. One thread at a time uses it. */
#ifndef IBMOND_HISTORY_RECORDER_H
#define IBMOND_HISTORY_RECORDER_H

#include "history/batch.h"
#include "history/history.h"
#include "history/baselines.h"

struct source_record {
	struct span span; /* the latest; its source is this one's name */
	bool span_grew;   /* in the open minute */
	struct baselines baselines;
	struct map open_alarms; /* struct history_event, the raise, by alarm id */
};

/* All zeroes but the last two members is a recorder that has seen nothing. */
struct recorder {
	struct source_record **sources;
	size_t source_count;
	unsigned increments_left; /* minutes until all baselines are saved again */

	/* The minute that records are being added to. */
	bool is_open;
	int64_t minute;
	int64_t opened_in; /* the minute by the clock, which differs for the readings of a dump */
	struct sheet sheets[TIMED_KINDS];
	struct span *spans; /* those that have ended in it */
	size_t span_count;

	/* Takes a reference to the batch, or returns false if there is no room for it. */
	bool (*submit)(void *context, struct history_batch *batch);
	void *context;
};

/* Finds or adds a source. */
struct source_record *recorder_source(struct recorder *recorder, const char *name);

void recorder_take(struct recorder *recorder, const struct history_delivery *delivery);

/* Submits the open minute, and every baseline. */
void recorder_finish(struct recorder *recorder, msec_t now);

/* A copy of the open minute, for a query: its spans, and the kinds whose bits are set. */
struct history_batch *recorder_copy_minute(const struct recorder *recorder, unsigned kinds);

/* For a new file: what the old one held is recorded again where it still applies. */
void recorder_forget_file(struct recorder *recorder);

/* Also forgets the sources. The recorder can be used again. */
void recorder_clear(struct recorder *recorder);

#endif
