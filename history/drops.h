/* The firmware's reasons for drops, in history.db. query.h has the question to them. */
#ifndef IBMOND_HISTORY_DROPS_H
#define IBMOND_HISTORY_DROPS_H

#include "history/batch.h"
#include "history/file.h"
#include "model/snapshot/snapshot.h"

/* Adds to the batch each drop whose reason is new or revised in this view. It does no I/O. */
void drops_record(struct history_batch *batch, const struct snapshot *snapshot,
		  const struct view *view);

/* If the drop is in the file already, only its reason is replaced. */
void drop_insert(struct history_file *file, const struct history_drop *drop);

#endif
