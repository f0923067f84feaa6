#include "history/segments.h"

#include <stdlib.h>

#include "util/alloc.h"

const msec_t tier_steps[TIER_COUNT] = { MINUTES(1), HOURS(1), DAYS(1) };

void segment_insert(struct history_file *file, const struct segment *segment,
		    const struct encoded_sheet *sheet, bool is_thinned)
{
	if (!sheet->count)
		return;

	sqlite3_stmt *insert = FILE_START(file,
					  "INSERT INTO segments (kind, tier, start, is_thinned, "
					  "sample) VALUES (?, ?, ?, ?, ?)",
					  segment->kind, segment->tier, segment->start, is_thinned);

	file_bind_bytes(insert, 5, encoded_sample(sheet));
	file_number(file, insert);
	chunks_insert(file, sqlite3_last_insert_rowid(file->database.db), sheet);
}

static void read_segment(struct history_file *file, int64_t id, const struct selection *wanted)
{
	sqlite3_stmt *row = FILE_START(file, "SELECT sample FROM segments WHERE id = ?", id);
	struct decoder decoder;

	if (file_next(file, row) && decoder_start(&decoder, wanted->kind, file_bytes(row, 0)))
		chunks_read(file, id, &decoder, wanted->devices, wanted->take, wanted->context);
	else
		file_fail_on_record(file);
	sqlite3_reset(row);
}

static sqlite3_stmt *list_segments(struct history_file *file, enum record_kind kind, enum tier tier,
				   struct period period, bool only_unrolled)
{
	return FILE_START(file,
			  only_unrolled
				  ? "SELECT id, start FROM segments INDEXED BY segments_to_roll_up"
				    " WHERE kind = ? AND tier = ? AND start >= ? AND start < ?"
				    " AND is_rolled_up = 0"
				  : "SELECT id, start FROM segments"
				    " WHERE kind = ? AND tier = ? AND start >= ? AND start < ?",
			  kind, tier, period.since, period.until);
}

static bool first_segment(struct history_file *file, struct segment *segment, struct period period,
			  bool only_unrolled)
{
	int64_t values[2];
	bool found = file_row(
		file, list_segments(file, segment->kind, segment->tier, period, only_unrolled),
		values, 2);

	segment->id = values[0];
	segment->start = values[1];
	if (segment->start % tier_steps[segment->tier])
		file_fail(file, SQLITE_CORRUPT, "a segment has an impossible time");
	return found && !file->rc;
}

bool segment_oldest(struct history_file *file, enum record_kind kind, enum tier tier,
		    struct segment *segment)
{
	*segment = (struct segment){ .kind = kind, .tier = tier };
	return first_segment(file, segment, ALL_TIME, false);
}

bool segment_to_roll_up(struct history_file *file, enum record_kind kind, enum tier tier,
			struct segment *segment)
{
	*segment = (struct segment){ .kind = kind, .tier = tier };
	return first_segment(file, segment, ALL_TIME, true);
}

static void delete_segment(struct history_file *file, int64_t id)
{
	chunks_delete(file, id);
	FILE_RUN(file, "DELETE FROM segments WHERE id = ?", id);
	/* Callers would otherwise find it again, for ever. */
	if (!file_changed_rows(file))
		file_fail(file, SQLITE_CORRUPT, "an index lists a segment that does not exist");
}

void segment_roll_up(struct history_file *file, const struct segment *segment)
{
	struct segment whole = { .kind = segment->kind, .tier = segment->tier + 1 };
	int64_t start = step_start(segment->start, tier_steps[whole.tier]);
	struct period period = { start, start + tier_steps[whole.tier] };
	struct sheet sheet = { .kind = segment->kind };
	struct selection all = { .kind = segment->kind,
				 .devices = devices_find(file, NULL, 0),
				 .take = sheet_take,
				 .context = &sheet };
	bool is_thinned = false;

	for (struct segment part = *segment; first_segment(file, &part, period, true);) {
		read_segment(file, part.id, &all);
		FILE_RUN(file,
			 "UPDATE segments SET is_rolled_up = 1 WHERE id = ? AND is_rolled_up = 0",
			 part.id);
		if (!file_changed_rows(file))
			file_fail(file, SQLITE_CORRUPT,
				  "an index lists a segment that is rolled up");
	}
	/* The new segment replaces any that an earlier roll-up has made for the same time. */
	while (first_segment(file, &whole, period, true)) {
		is_thinned |= FILE_RUN(file, "SELECT is_thinned FROM segments WHERE id = ?",
				       whole.id) != 0;
		read_segment(file, whole.id, &all);
		delete_segment(file, whole.id);
	}

	struct encoded_sheet encoded = sheet_encode(&sheet);

	sheet_clear(&sheet);
	free(all.devices.items);
	whole.start = start;
	segment_insert(file, &whole, &encoded, is_thinned);
	encoded_sheet_free(&encoded);
}

void segment_drop(struct history_file *file, const struct segment *segment)
{
	enum tier next = segment->tier + 1;

	if (next < TIER_COUNT &&
	    !FILE_RUN(file, "SELECT is_rolled_up FROM segments WHERE id = ?", segment->id)) {
		segment_roll_up(file, segment);
		if (!FILE_RUN(file, "SELECT is_rolled_up FROM segments WHERE id = ?", segment->id))
			file_fail(file, SQLITE_CORRUPT, "an index lacks a segment");
		return;
	}
	if (next < TIER_COUNT)
		FILE_RUN(file,
			 "UPDATE segments SET is_thinned = 1"
			 " WHERE kind = ? AND tier = ? AND start = ? AND is_thinned = 0",
			 segment->kind, next, step_start(segment->start, tier_steps[next]));
	delete_segment(file, segment->id);
}

/* Reads whole steps of a tier: its segments, and the finer ones that they do not include yet. */
static void read_steps(struct history_file *file, const struct selection *wanted, enum tier tier,
		       struct period period)
{
	for (enum tier each = 0; each <= tier; each++) {
		sqlite3_stmt *row = list_segments(file, wanted->kind, each, period, each < tier);

		while (file_next(file, row)) {
			int64_t start = step_start(sqlite3_column_int64(row, 1), tier_steps[tier]);

			wanted->begin(wanted->context,
				      (struct period){ start, start + tier_steps[tier] });
			read_segment(file, sqlite3_column_int64(row, 0), wanted);
		}
	}
}

/* Reads the steps of a tier that are to be read whole, and adds the rest of the period to rest. */
static void read_tier(struct history_file *file, const struct selection *wanted, enum tier tier,
		      struct period period, struct period **rest, size_t *count)
{
	msec_t step = tier_steps[tier];
	struct period inner = { step_start(period.since + step - 1, step),
				step_start(period.until, step) };
	bool has_inner = tier <= wanted->coarsest && inner.since < inner.until;
	struct period edges[2] = { period };

	if (has_inner) {
		read_steps(file, wanted, tier, inner);
		edges[0].until = inner.since;
		edges[1] = (struct period){ inner.until, period.until };
	}
	for (struct period *left = edges; left < edges + 2; left++) {
		int64_t start;

		while (left->since < left->until &&
		       file_row(file,
				FILE_START(file,
					   "SELECT start FROM segments WHERE kind = ? AND tier = ?"
					   " AND start >= ? AND start < ? AND is_thinned"
					   " ORDER BY start",
					   wanted->kind, tier, step_start(left->since, step),
					   left->until),
				&start, 1)) {
			start = step_start(start, step);
			if (left->since < start)
				*ARRAY_APPEND(*rest, *count) =
					(struct period){ left->since, start };
			read_steps(file, wanted, tier, (struct period){ start, start + step });
			left->since = start + step;
		}
		if (left->since < left->until)
			*ARRAY_APPEND(*rest, *count) = *left;
	}
}

void segments_read(struct history_file *file, const struct selection *selection)
{
	struct period *periods = NULL;
	size_t count = 0;
	size_t done = 0;

	*ARRAY_APPEND(periods, count) = selection->period;
	for (int tier = TIER_DAY; tier >= TIER_MINUTE; tier--)
		for (size_t end = count; done < end; done++)
			read_tier(file, selection, tier, periods[done], &periods, &count);
	free(periods);
}
