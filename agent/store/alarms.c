/* Saves and restores alarms, events, bookmarks and silences. */
#include "agent/store/rows.h"

#include <stdlib.h>
#include <string.h>

#include "model/objects/alarm_text.h"
#include "model/rules/condition.h"
#include "util/alloc.h"
#include "util/text.h"

static bool alarm_at(sqlite3_stmt *row, int column, struct alarm *alarm)
{
	int64_t raised_at;
	bool is_alarm = alarm_from_text(text_at(row, column), alarm, &raised_at);

	alarm->raised_at = restored_time(raised_at);
	return is_alarm;
}

/* What must be right after a crash. An alarm's text and figures may be out of date then. */
struct saved_alarm {
	uint64_t id, rolled_into;
	msec_t raised_at;
	enum health severity;
};

static bool is_saved_as(const struct condition *condition, const struct saved_alarm *saved)
{
	return saved && saved->rolled_into == condition->rolled_into &&
	       saved->raised_at == condition->alarm.raised_at &&
	       saved->severity == condition->alarm.severity;
}

static struct saved_alarm *save_alarm(struct batch *batch, const char *source,
				      const struct condition *condition)
{
	const struct alarm *alarm = &condition->alarm;
	struct saved_alarm *saved = xcalloc(1, sizeof(*saved));
	char *text = alarm_to_text(alarm);

	BATCH_ADD(batch, "REPLACE INTO alarms VALUES (?, ?, ?, ?)", SQL_TEXT(source),
		  SQL_NUMBER(condition->rolled_into), SQL_TEXT(text), SQL_NUMBER(alarm->id));
	free(text);
	*saved = (struct saved_alarm){ alarm->id, condition->rolled_into, alarm->raised_at,
				       alarm->severity };
	return saved;
}

void rows_save_alarms(struct batch *batch, const struct ledger *ledger, struct map *saved)
{
	struct map before = *saved;
	size_t cursor = 0;

	*saved = (struct map){ 0 };
	if (!before.count)
		BATCH_ADD(batch, "DELETE FROM alarms WHERE source = ?", SQL_TEXT(ledger->name));
	for (const struct condition *condition;
	     (condition = map_next(&ledger->conditions, &cursor));) {
		if (!condition->announced && !condition->rolled_into)
			continue;

		struct saved_alarm *row = map_remove(&before, condition->alarm.id);

		if (!is_saved_as(condition, row)) {
			free(row);
			row = save_alarm(batch, ledger->name, condition);
		}
		map_put(saved, row->id, row);
	}
	cursor = 0;
	for (const struct saved_alarm *ended; (ended = map_next(&before, &cursor));)
		BATCH_ADD(batch, "DELETE FROM alarms WHERE source = ? AND id = ?",
			  SQL_TEXT(ledger->name), SQL_NUMBER(ended->id));
	map_clear(&before, free);
}

void rows_save_event(struct batch *batch, const struct event *event)
{
	char *alarm = alarm_to_text(&event->alarm);

	BATCH_ADD(batch, "REPLACE INTO events VALUES (?, ?, ?, ?, ?)", SQL_NUMBER(event->sequence),
		  SQL_NUMBER(saved_time(event->at)), SQL_NUMBER(event->kind), SQL_TEXT(alarm),
		  SQL_NUMBER(event->followers));
	batch->last_event = event->sequence;
	free(alarm);
}

void rows_save_journal(struct batch *batch, struct journal *journal, uint64_t last_saved)
{
	struct bookmark *bookmarks;
	/* The bookmarks first, so that none is ahead of the saved events. */
	size_t count = bookmarks_copy(journal_bookmarks(journal), &bookmarks);
	struct journal_span span = journal_span(journal);
	struct event event;

	batch_add(batch, "DELETE FROM bookmarks", NULL, 0);
	for (size_t i = 0; i < count; i++)
		BATCH_ADD(batch, "INSERT INTO bookmarks VALUES (?, ?)",
			  SQL_TEXT(bookmarks[i].receiver), SQL_NUMBER(bookmarks[i].next));
	free(bookmarks);
	for (uint64_t sequence = last_saved + 1; sequence < span.next; sequence++)
		if (journal_read(journal, sequence, &event))
			rows_save_event(batch, &event);
	BATCH_ADD(batch, "DELETE FROM events WHERE sequence < ?", SQL_NUMBER(span.first));
}

void rows_restore_alarm(void *ledger, sqlite3_stmt *row)
{
	struct condition *condition = xcalloc(1, sizeof(*condition));

	if (!alarm_at(row, 1, &condition->alarm)) {
		free(condition);
		return;
	}
	condition->rolled_into = number_at(row, 0);
	condition->announced = !condition->rolled_into;
	condition->hold_elapsed = true;
	condition->since = condition->alarm.raised_at;
	condition->restored_at = clock_now();
	free(map_put(&((struct ledger *)ledger)->conditions, condition->alarm.id, condition));
}

static void restore_event(void *journal, sqlite3_stmt *row)
{
	struct event event = { .sequence = number_at(row, 0),
			       .at = time_at(row, 1),
			       .kind = number_at(row, 2) % (EVENT_WITHDRAWN + 1),
			       .followers = number_at(row, 4) };

	if (alarm_at(row, 3, &event.alarm))
		journal_add(journal, &event);
}

static void restore_bookmark(void *bookmarks, sqlite3_stmt *row)
{
	bookmarks_move(bookmarks, text_at(row, 0), number_at(row, 1));
}

static void restore_silence(void *control, sqlite3_stmt *row)
{
	struct silence silence = { .id = number_at(row, 0),
				   .port = number_at(row, 1),
				   .expires_at = clock_from_wall(sqlite3_column_int64(row, 2)) };
	struct error expired;

	text_copy(silence.devices, sizeof(silence.devices), text_at(row, 3));
	text_copy(silence.kinds, sizeof(silence.kinds), text_at(row, 4));
	text_copy(silence.comment, sizeof(silence.comment), text_at(row, 5));
	text_copy(silence.author, sizeof(silence.author), text_at(row, 6));
	control_add_silence(control, &silence, clock_now(), &expired);
}

int rows_restore_shared(sqlite3 *db, int format, struct model *model)
{
	struct journal *journal = model_journal(model);
	int rc = for_each_row(db, NULL, "SELECT * FROM events WHERE sequence > 0 ORDER BY sequence",
			      restore_event, journal);

	if (!rc && format >= 2)
		rc = for_each_row(db, NULL, "SELECT receiver, next FROM bookmarks",
				  restore_bookmark, journal_bookmarks(journal));
	return rc ? rc
		  : for_each_row(db, NULL, "SELECT * FROM silences ORDER BY id", restore_silence,
				 model_control(model));
}

void rows_save_silences(struct batch *batch, const struct silence *silences, size_t count)
{
	batch->replaced_table = "silences";
	batch_add(batch, "DELETE FROM silences", NULL, 0);
	for (size_t i = 0; i < count; i++) {
		const struct silence *each = &silences[i];

		BATCH_ADD(batch, "INSERT INTO silences VALUES (?, ?, ?, ?, ?, ?, ?)",
			  SQL_NUMBER(each->id), SQL_NUMBER(each->port),
			  SQL_NUMBER(saved_time(each->expires_at)), SQL_TEXT(each->devices),
			  SQL_TEXT(each->kinds), SQL_TEXT(each->comment), SQL_TEXT(each->author));
	}
}
