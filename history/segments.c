#include "history/segments.h"

#include <stdlib.h>

#include "util/alloc.h"

#define DEVICE_BITS 24
#define LAST_DEVICE ((1 << DEVICE_BITS) - 1)

const msec_t tier_steps[TIER_COUNT] = { MINUTES(1), HOURS(1), DAYS(1) };

static int64_t record_id(int64_t segment, int64_t device)
{
	return (int64_t)((uint64_t)segment << DEVICE_BITS) | device;
}

int64_t device_find(struct history_file *file, uint64_t guid)
{
	return FILE_RUN(file, "SELECT id FROM devices WHERE guid = ?", (int64_t)guid);
}

int64_t device_claim(struct history_file *file, uint64_t guid)
{
	int64_t id = device_find(file, guid);

	if (!id) {
		FILE_RUN(file, "INSERT INTO devices (guid) VALUES (?)", (int64_t)guid);
		id = sqlite3_last_insert_rowid(file->database.db);
	}
	if (id < 0 || id > LAST_DEVICE)
		file_fail(file, SQLITE_CORRUPT, "too many devices");
	return id;
}

struct placed_row {
	int64_t device;
	const struct encoded_row *row;
};

static int compare_placed(const void *a, const void *b)
{
	return COMPARE(((const struct placed_row *)a)->device,
		       ((const struct placed_row *)b)->device);
}

void segment_insert(struct history_file *file, const struct segment *segment,
		    const struct encoded_sheet *sheet, bool is_thinned)
{
	struct placed_row *placed = xcalloc(sheet->count, sizeof(*placed));

	for (size_t i = 0; i < sheet->count; i++)
		placed[i] = (struct placed_row){ device_claim(file, sheet->rows[i].guid),
						 &sheet->rows[i] };
	/* SQLite fills its pages only when keys rise. */
	array_sort(placed, sheet->count, sizeof(*placed), compare_placed);
	FILE_RUN(file, "INSERT INTO segments (kind, tier, start, is_thinned) VALUES (?, ?, ?, ?)",
		 segment->kind, segment->tier, segment->start, is_thinned);

	int64_t id = sqlite3_last_insert_rowid(file->database.db);

	for (size_t i = 0; i < sheet->count && !file->rc; i++) {
		sqlite3_stmt *insert = FILE_START(file, "INSERT INTO records VALUES (?, ?)",
						  record_id(id, placed[i].device));

		sqlite3_bind_blob(insert, 2, sheet->bytes.start + placed[i].row->offset,
				  (int)placed[i].row->size, SQLITE_STATIC);
		file_number(file, insert);
	}
	free(placed);
}

void row_read(struct history_file *file, sqlite3_stmt *row, int column, enum record_kind kind,
	      uint64_t guid, record_fn *take, void *context)
{
	const void *bytes = sqlite3_column_blob(row, column);

	if (!row_decode(kind, guid, bytes, sqlite3_column_bytes(row, column), take, context))
		file_fail(file, SQLITE_CORRUPT, "a record is malformed");
}

static void read_segment(struct history_file *file, int64_t id, const struct selection *wanted)
{
	sqlite3_stmt *row;

	for (size_t i = 0; i < wanted->device_count; i++) {
		row = FILE_START(file, "SELECT data FROM records WHERE id = ?",
				 record_id(id, wanted->devices[i].id));
		if (file_next(file, row))
			row_read(file, row, 0, wanted->kind, wanted->devices[i].guid, wanted->take,
				 wanted->context);
		sqlite3_reset(row);
	}
	if (wanted->devices)
		return;
	row = FILE_START(file,
			 "SELECT guid, data FROM records CROSS JOIN devices"
			 " ON devices.id = records.id - ?1 WHERE records.id BETWEEN ?1 AND ?2",
			 record_id(id, 0), record_id(id, LAST_DEVICE));
	while (file_next(file, row))
		row_read(file, row, 1, wanted->kind, (uint64_t)sqlite3_column_int64(row, 0),
			 wanted->take, wanted->context);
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
	FILE_RUN(file, "DELETE FROM records WHERE id BETWEEN ? AND ?", record_id(id, 0),
		 record_id(id, LAST_DEVICE));
	FILE_RUN(file, "DELETE FROM segments WHERE id = ?", id);
	/* Callers loop until the segment has gone from the indexes. */
	if (!file->rc && !sqlite3_changes(file->database.db))
		file_fail(file, SQLITE_CORRUPT, "an index lists a segment that does not exist");
}

void segment_roll_up(struct history_file *file, const struct segment *segment)
{
	struct segment whole = { .kind = segment->kind, .tier = segment->tier + 1 };
	int64_t start = step_start(segment->start, tier_steps[whole.tier]);
	struct period period = { start, start + tier_steps[whole.tier] };
	struct sheet sheet = { .kind = segment->kind };
	struct selection all = { .kind = segment->kind, .take = sheet_take, .context = &sheet };
	bool is_thinned = false;

	for (struct segment part = *segment; first_segment(file, &part, period, true);) {
		read_segment(file, part.id, &all);
		FILE_RUN(file, "UPDATE segments SET is_rolled_up = 1 WHERE id = ?", part.id);
		if (!file->rc && !sqlite3_changes(file->database.db))
			file_fail(file, SQLITE_CORRUPT,
				  "an index lists a segment that does not exist");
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
