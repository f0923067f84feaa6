/* The newest events of all sources, in one numbered order. Redfish's log is a window on it, and
 * each sender of notifications keeps its own place in it, so a slow one delays nobody. Any thread.
 */
#ifndef IBMOND_MODEL_JOURNAL_H
#define IBMOND_MODEL_JOURNAL_H

#include "model/alarm.h"

#define JOURNAL_CAPACITY 8192

struct journal;

struct journal *journal_new(void);
void journal_free(struct journal *journal);

/* It holds the events from first up to, but not including, next. */
struct journal_span {
	uint64_t first, next;
	uint64_t fresh; /* the first that has happened since start-up; earlier ones were restored */
};

struct journal_span journal_span(struct journal *journal);

/* Copies one out. False if it has been dropped or has not happened. */
bool journal_read(struct journal *journal, uint64_t sequence, struct event *event);

/* Keeps a copy, and drops the oldest if it is full. The caller numbers the events, one caller at a
 * time: each has the span's next, or in an empty journal any number. */
void journal_add(struct journal *journal, const struct event *event);

/* Whatever it holds by now came from saved state. */
void journal_end_restoring(struct journal *journal);

#endif
