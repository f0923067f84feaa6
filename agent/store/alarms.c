/* Saves and restores alarms, events, bookmarks and silences. An alarm is one JSON object, so that
 * it can gain members without a new format. */
#include "agent/store/rows.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "model/rules/condition.h"
#include "util/alloc.h"
#include "util/text.h"

static json_t *place_to_json(const struct alarm_place *place)
{
	return json_pack("{sI sI sI si si ss ss ss}", "guid", (json_int_t)place->guid, "chassis",
			 (json_int_t)place->chassis_guid, "if_index", (json_int_t)place->if_index,
			 "chip_kind", place->chip_kind, "port", place->port, "name", place->name,
			 "port_name", place->port_name, "context", place->context);
}

static uint64_t number_in(const json_t *object, const char *key)
{
	return (uint64_t)json_integer_value(json_object_get(object, key));
}

static double real_in(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *text_in(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

#define TAKE_TEXT(member, object, key) text_copy(member, sizeof(member), text_in(object, key))

static void place_from_json(struct alarm_place *place, const json_t *object)
{
	place->guid = number_in(object, "guid");
	place->chassis_guid = number_in(object, "chassis");
	place->if_index = number_in(object, "if_index");
	place->chip_kind = number_in(object, "chip_kind") % (CHIP_ROUTER + 1);
	place->port = number_in(object, "port");
	TAKE_TEXT(place->name, object, "name");
	TAKE_TEXT(place->port_name, object, "port_name");
	TAKE_TEXT(place->context, object, "context");
}

/* The caller frees the text. */
static char *alarm_to_text(const struct alarm *alarm)
{
	json_t *object =
		json_pack("{sI ss si sI so so sI ss so? so? sI ss ss}", "id", (json_int_t)alarm->id,
			  "kind", alarm_descs[alarm->kind].name, "severity", (int)alarm->severity,
			  "raised_at", (json_int_t)saved_time(alarm->raised_at), "at",
			  place_to_json(&alarm->at), "peer", place_to_json(&alarm->peer), "item",
			  (json_int_t)alarm->item, "item_name", alarm->item_name, "value",
			  json_real(alarm->value), "limit", json_real(alarm->limit), "window",
			  (json_int_t)alarm->window, "source", alarm->source, "text", alarm->text);
	char *text = json_to_text(object);

	json_decref(object);
	return text;
}

static bool alarm_at(sqlite3_stmt *row, int column, struct alarm *alarm)
{
	json_t *object = json_loads(text_at(row, column), 0, NULL);

	alarm->id = number_in(object, "id");
	alarm->kind = alarm_kind_named(text_in(object, "kind"));
	alarm->severity = number_in(object, "severity") % HEALTH_COUNT;
	alarm->raised_at = restored_time((int64_t)number_in(object, "raised_at"));
	place_from_json(&alarm->at, json_object_get(object, "at"));
	place_from_json(&alarm->peer, json_object_get(object, "peer"));
	alarm->item = number_in(object, "item");
	alarm->value = real_in(object, "value");
	alarm->limit = real_in(object, "limit");
	alarm->window = (msec_t)number_in(object, "window");
	TAKE_TEXT(alarm->item_name, object, "item_name");
	TAKE_TEXT(alarm->source, object, "source");
	TAKE_TEXT(alarm->text, object, "text");
	json_decref(object);
	return alarm->kind != ALARM_KIND_COUNT && alarm->severity;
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
