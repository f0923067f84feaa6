/* Turns the difference between two views of a source into records. It does no I/O. */
#ifndef IBMOND_HISTORY_BASELINES_H
#define IBMOND_HISTORY_BASELINES_H

#include "history/encoding.h"
#include "model/snapshot/snapshot.h"

/* What a source's next view is compared with. All zeroes is a source that has never been read. */
struct baselines {
	struct map chips;   /* by GUID */
	msec_t read_at;     /* of the last view; 0 if there was none in this run of the daemon */
	int64_t read_until; /* the date of the last view, also from an earlier run; or 0 */
};

/* Whether the view follows the last without a gap. */
bool baselines_continue(const struct baselines *baselines, const struct view *view);

/* Whether the port is recorded from its view. An adapter's port can be in several views, and the
 * first subnet's has the most readings. */
bool readings_cover(const struct snapshot *snapshot, const struct port *port);

/* Adds what has happened since the last view to the sheets, and makes this view the last. */
void baselines_advance(struct baselines *baselines, const struct snapshot *snapshot,
		       const struct view *view, struct sheet *sheets);

enum baseline_depth {
	CHANGED_PORTS, /* those whose errors or links have changed since the last call */
	ALL_PORTS,
	ALL_WITH_TRAFFIC, /* saving traffic every minute would double the writes */
};

struct encoded_sheet baselines_save(struct baselines *baselines, enum baseline_depth depth);

/* A record_fn for a record of KIND_BASELINES. Its context is a struct baselines. */
record_fn baselines_restore;

/* For restored baselines that were not saved by a clean stop. */
void baselines_forget_traffic(struct baselines *baselines);

void baselines_clear(struct baselines *baselines);

#endif
