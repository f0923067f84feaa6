/* Records when a port's errors and flaps happened, so that a rule can count those within its time
 * window. The list is NULL for a port that has had none. */
#ifndef IBMOND_MODEL_LEDGER_WINDOW_COUNT_H
#define IBMOND_MODEL_LEDGER_WINDOW_COUNT_H

#include "model/objects/counter.h"
#include "util/clock.h"

/* "what" is an enum counter, or one of these. They are saved, so their values never change. */
#define WINDOW_SEEN_DOWN 64     /* the times that a sweep has found the link down */
#define WINDOW_DOWNED_IN_DAY 65 /* LinkDowned again, kept for a day */
#define WINDOW_INTENDED 66      /* drops that the firmware calls intended */
#define WINDOW_INTENDED_IN_DAY 67
#define WINDOW_TRANSPORT 128 /* plus an index into transport_counters */

struct window_count;

void window_count_add(struct window_count **list, unsigned what, msec_t at, uint64_t count);

/* Returns the count after since, and discards the earlier entries. */
uint64_t window_count_since(struct window_count **list, unsigned what, msec_t since);

typedef void window_saver_fn(void *context, unsigned what, msec_t at, uint32_t count);

/* Passes each entry to save, or only those that no earlier call has. */
void window_count_save(struct window_count *list, bool only_unsaved, window_saver_fn *save,
		       void *context);

/* Adds an entry that is already saved. */
void window_count_restore(struct window_count **list, unsigned what, msec_t at, uint32_t count);

bool window_count_has(const struct window_count *list, unsigned what);
void window_count_clear(struct window_count **list);

#endif
