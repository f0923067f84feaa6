/* Keeps what has happened in history.db; see docs/history.md. A thread of its own writes the file.
 * A fault of the file is logged and leaves a gap, but stops nothing else. */
#ifndef IBMOND_HISTORY_HISTORY_H
#define IBMOND_HISTORY_HISTORY_H

#include "history/query.h"
#include "model/snapshot/snapshot.h"

#define HISTORY_LEAST_SIZE ((int64_t)8 << 20)

/* What a source is about to publish. Borrowed during the call. */
struct history_delivery {
	const struct snapshot *snapshot; /* for the other sources */
	const struct view *view;
	const struct event *events;
	size_t event_count;
	const struct event *quiet_ends; /* of silenced alarms that were never announced */
	size_t quiet_end_count;
};

/* The directory must exist, and belong to this daemon alone. max_size is in bytes. If the file
 * cannot be opened, the writer keeps trying. NULL only if the thread cannot be started. */
struct history *history_open(const char *directory, int64_t max_size, struct error *error);

/* Any thread, but one at a time for a source. Never waits for the disk. */
void history_record(struct history *history, const struct history_delivery *delivery);

/* Whether the last attempt to write has failed, or the queue is full. Accepts NULL. */
bool history_is_failing(struct history *history, struct error *why);

/* Waits until the writer has tried to write all that is queued. The open minute is not queued. */
int history_flush(struct history *history, struct error *error);

/* Writes what is left. Accepts NULL. Returns false, and frees nothing, if the disk hangs. */
bool history_close(struct history *history);

#endif
