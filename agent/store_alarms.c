/* Alarms, events and silences to rows and back. An alarm is one JSON object, so that it can gain
 * members without a new format. */
#include "agent/store_rows.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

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

static void bind_alarm(sqlite3_stmt *statement, int column, const struct alarm *alarm)
{
	json_t *object =
		json_pack("{sI ss si sI so so sI ss so? so? sI ss ss}", "id", (json_int_t)alarm->id,
			  "kind", alarm_descs[alarm->kind].name, "severity", (int)alarm->severity,
			  "raised_at", (json_int_t)saved_time(alarm->raised_at), "at",
			  place_to_json(&alarm->at), "peer", place_to_json(&alarm->peer), "item",
			  (json_int_t)alarm->item, "item_name", alarm->item_name, "value",
			  json_real(alarm->value), "limit", json_real(alarm->limit), "window",
			  (json_int_t)alarm->window, "source", alarm->source, "text", alarm->text);

	sqlite3_bind_text(statement, column, json_dumps(object, JSON_COMPACT), -1, free);
	json_decref(object);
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

static int save_conditions(sqlite3 *db, const struct ledger *ledger)
{
	sqlite3_stmt *statement;
	size_t cursor = 0;
	int rc = prepare(db, ledger->name, "DELETE FROM alarms WHERE source = ?", &statement);

	rc = finish(statement, rc ? rc : execute(statement));
	if (rc)
		return rc;
	rc = prepare(db, ledger->name, "INSERT INTO alarms VALUES (?, ?, ?)", &statement);
	for (const struct condition *condition;
	     !rc && (condition = map_next(&ledger->conditions, &cursor));) {
		if (!condition->announced && !condition->rolled_into)
			continue;
		BIND_NUMBERS(statement, 2, condition->rolled_into);
		bind_alarm(statement, 3, &condition->alarm);
		rc = execute(statement);
	}
	return finish(statement, rc);
}

static int save_events(sqlite3 *db, const struct event *events, size_t count)
{
	sqlite3_stmt *statement;
	int rc = prepare(db, NULL, "REPLACE INTO events VALUES (?, ?, ?, ?)", &statement);

	for (size_t i = 0; !rc && i < count; i++) {
		BIND_NUMBERS(statement, 1, events[i].sequence, saved_time(events[i].at),
			     events[i].kind);
		bind_alarm(statement, 4, &events[i].alarm);
		rc = execute(statement);
	}
	rc = finish(statement, rc);
	if (rc)
		return rc;
	rc = prepare(db, NULL, "DELETE FROM events WHERE sequence <= ?1 - ?2", &statement);
	if (!rc) {
		BIND_NUMBERS(statement, 1, events[count - 1].sequence, JOURNAL_CAPACITY);
		rc = execute(statement);
	}
	return finish(statement, rc);
}

int rows_save_alarms(sqlite3 *db, const struct ledger *ledger)
{
	int rc = save_conditions(db, ledger);

	return rc || !ledger->event_count ? rc
					  : save_events(db, ledger->events, ledger->event_count);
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
	condition->is_ripe = true;
	condition->since = condition->alarm.raised_at;
	condition->restored_at = clock_now();
	free(map_put(&((struct ledger *)ledger)->conditions, condition->alarm.id, condition));
}

static void restore_event(void *journal, sqlite3_stmt *row)
{
	struct event event = { .sequence = number_at(row, 0),
			       .at = time_at(row, 1),
			       .kind = number_at(row, 2) % (EVENT_WITHDRAWN + 1) };

	if (alarm_at(row, 3, &event.alarm))
		journal_add(journal, &event);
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

int rows_restore_shared(sqlite3 *db, struct model *model)
{
	int rc = for_each_row(db, NULL, "SELECT * FROM events WHERE sequence > 0 ORDER BY sequence",
			      restore_event, model_journal(model));

	return rc ? rc
		  : for_each_row(db, NULL, "SELECT * FROM silences ORDER BY id", restore_silence,
				 model_control(model));
}

int rows_save_silences(sqlite3 *db, const struct silence *silences, size_t count)
{
	sqlite3_stmt *statement = NULL;
	int rc = sqlite3_exec(db, "DELETE FROM silences", NULL, NULL, NULL);

	rc = rc ? rc
		: prepare(db, NULL, "INSERT INTO silences VALUES (?, ?, ?, ?, ?, ?, ?)",
			  &statement);
	for (size_t i = 0; !rc && i < count; i++) {
		const char *texts[] = { silences[i].devices, silences[i].kinds, silences[i].comment,
					silences[i].author };

		BIND_NUMBERS(statement, 1, silences[i].id, silences[i].port,
			     saved_time(silences[i].expires_at));
		for (int t = 0; t < (int)ARRAY_SIZE(texts); t++)
			sqlite3_bind_text(statement, 4 + t, texts[t], -1, SQLITE_STATIC);
		rc = execute(statement);
	}
	return finish(statement, rc);
}
