/* Decides what leaves history.db: what is too old, and what there is no room for. Each function
 * does one step, so that transactions stay small, and returns false if there is nothing to do. */
#ifndef IBMOND_HISTORY_RETENTION_H
#define IBMOND_HISTORY_RETENTION_H

#include "history/batch.h"
#include "history/file.h"

/* The date by which ages are judged. It follows a date that has jumped ahead only after a day, so
 * that a clock that is wrong for a while does not erase the history. */
struct trusted_date {
	int64_t date;
	msec_t at;      /* on the daemon's clock; 0 if the date is from an earlier run */
	msec_t doubted; /* for how long the real date has been ahead */
};

void trusted_date_advance(struct trusted_date *trusted, msec_t now, int64_t date);

/* Rolls up an hour or a day, other than the one that holds this date. */
bool retention_roll_up(struct history_file *file, int64_t date);

bool retention_expire(struct history_file *file, int64_t trusted_date);

/* Drops the oldest of the finest data. */
bool retention_evict(struct history_file *file);

#endif
