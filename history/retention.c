#include "history/retention.h"

#include "history/segments.h"

#define LONGEST_LIFE DAYS(91)
#define TRUSTED_JUMP HOURS(1)
#define LONGEST_DOUBT DAYS(1)
#define ROWS_IN_A_STEP 16

/* Each is a step of the next tier longer than what is promised, since a thinned step can be read
 * only whole. */
static const msec_t dense_lives[TIER_COUNT] = { HOURS(25), DAYS(22), LONGEST_LIFE };

void trusted_date_advance(struct trusted_date *trusted, msec_t now, int64_t date)
{
	msec_t elapsed = trusted->at && now > trusted->at ? now - trusted->at : 0;
	bool has_jumped = date - TRUSTED_JUMP > trusted->date + elapsed;

	trusted->at += trusted->at ? elapsed : now;
	trusted->doubted = has_jumped ? trusted->doubted + elapsed : 0;
	trusted->date =
		has_jumped && trusted->doubted < LONGEST_DOUBT ? trusted->date + elapsed : date;
}

bool retention_roll_up(struct history_file *file, int64_t date)
{
	for (enum tier tier = TIER_MINUTE; tier < TIER_DAY; tier++) {
		msec_t step = tier_steps[tier + 1];
		int64_t present = step_start(date, step);

		for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++) {
			struct segment segment;

			if (segment_to_roll_up(file, kind, tier, &segment) &&
			    step_start(segment.start, step) != present) {
				segment_roll_up(file, &segment);
				return true;
			}
		}
	}
	return false;
}

/* A raise stays for as long as its end, unless it must go. */
static bool drop_events(struct history_file *file, int64_t before, bool must)
{
	FILE_RUN(file,
		 "DELETE FROM events WHERE id IN (SELECT id FROM events WHERE at < ?1"
		 " AND (?2 OR (ended_at != 0 AND ended_at < ?1)) ORDER BY at LIMIT ?3)",
		 before, must, ROWS_IN_A_STEP);
	return file_changed_rows(file);
}

static bool drop_reasons(struct history_file *file, int64_t before)
{
	FILE_RUN(file,
		 "DELETE FROM drops WHERE rowid IN"
		 " (SELECT rowid FROM drops WHERE at < ? ORDER BY at LIMIT ?)",
		 before, ROWS_IN_A_STEP);
	return file_changed_rows(file);
}

static bool drop_spans(struct history_file *file, int64_t before)
{
	FILE_RUN(file,
		 "DELETE FROM spans WHERE until < ?1 AND since IN"
		 " (SELECT since FROM spans WHERE since < ?1 AND until < ?1 LIMIT ?2)",
		 before, ROWS_IN_A_STEP);
	return file_changed_rows(file);
}

/* What was observed before this time is no longer known. */
static void forget_observation(struct history_file *file, int64_t before)
{
	FILE_RUN(file, "UPDATE progress SET kept_since = ?1 WHERE kept_since < ?1", before);
}

static void drop_segment(struct history_file *file, const struct segment *segment)
{
	segment_drop(file, segment);
	if (segment->tier == TIER_DAY)
		forget_observation(file, segment->start + DAYS(1));
}

bool retention_expire(struct history_file *file, int64_t trusted_date)
{
	for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
		for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++) {
			msec_t life = kind == KIND_INCIDENTS ? LONGEST_LIFE : dense_lives[tier];
			struct segment oldest;

			if (segment_oldest(file, kind, tier, &oldest) &&
			    oldest.start < trusted_date - life) {
				drop_segment(file, &oldest);
				return true;
			}
		}
	}
	return drop_events(file, trusted_date - LONGEST_LIFE, false) ||
	       drop_reasons(file, trusted_date - LONGEST_LIFE) ||
	       drop_spans(file, trusted_date - LONGEST_LIFE);
}

static bool oldest_of_tier(struct history_file *file, enum tier tier, struct segment *oldest)
{
	bool found = false;

	for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++) {
		struct segment each;

		if (segment_oldest(file, kind, tier, &each) &&
		    (!found || each.start < oldest->start)) {
			*oldest = each;
			found = true;
		}
	}
	return found;
}

bool retention_evict(struct history_file *file)
{
	struct segment oldest = { .start = END_OF_TIME };
	enum tier tier = TIER_MINUTE;

	while (tier < TIER_COUNT && !oldest_of_tier(file, tier, &oldest))
		tier++;
	if (tier >= TIER_DAY) {
		/* Events go with their day. Today's records go last of all. */
		int64_t end = oldest.start + DAYS(1);
		int64_t first;

		if (file_row(
			    file,
			    FILE_START(file, "SELECT at FROM events WHERE at < ? ORDER BY at", end),
			    &first, 1)) {
			forget_observation(file, first);
			return drop_events(file, end, true);
		}
		if (drop_reasons(file, end) || drop_spans(file, oldest.start))
			return true;
	}
	if (tier < TIER_COUNT)
		drop_segment(file, &oldest);
	return tier < TIER_COUNT;
}
