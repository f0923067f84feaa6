/* Sheets in history.db. A segment is a sheet for one minute, hour or day, and is never changed.
 * Several may have the same time, as after a restart or when the date was set back; they add up.
 *
 * A segment is rolled up once a segment of the next tier includes it. That one is thinned once any
 * segment that it includes has been dropped: its time can then be read only as a whole. */
#ifndef IBMOND_HISTORY_SEGMENTS_H
#define IBMOND_HISTORY_SEGMENTS_H

#include "history/batch.h"
#include "history/chunks.h"

enum tier {
	TIER_MINUTE,
	TIER_HOUR,
	TIER_DAY,
	TIER_COUNT
};

extern const msec_t tier_steps[TIER_COUNT];

struct segment {
	int64_t id;
	enum record_kind kind;
	enum tier tier;
	int64_t start;
};

/* segment->id is not used. */
void segment_insert(struct history_file *file, const struct segment *segment,
		    const struct encoded_sheet *sheet, bool is_thinned);

/* The oldest segment of a kind and a tier, or the oldest of a tier that is not rolled up. False if
 * there is none. */
bool segment_oldest(struct history_file *file, enum record_kind kind, enum tier tier,
		    struct segment *segment);
bool segment_to_roll_up(struct history_file *file, enum record_kind kind, enum tier tier,
			struct segment *segment);

/* Puts this segment, and those that share its hour or day, in one segment of the next tier. */
void segment_roll_up(struct history_file *file, const struct segment *segment);

/* Drops a segment. One that is not rolled up yet is rolled up instead. */
void segment_drop(struct history_file *file, const struct segment *segment);

struct selection {
	enum record_kind kind;
	struct period period; /* whole minutes */
	enum tier coarsest; /* that is wanted; coarser ones are read where they are all there is */
	struct device_list devices;
	/* Called with the time of the records that follow. */
	void (*begin)(void *context, struct period period);
	record_fn *take;
	void *context;
};

/* Reads everything that was recorded in the period once, from as few segments as it can. */
void segments_read(struct history_file *file, const struct selection *selection);

#endif
