#include "model/objects/alarm_text.h"

#include <jansson.h>
#include <math.h>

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

char *alarm_to_text(const struct alarm *alarm)
{
	json_t *object = json_pack(
		"{sI ss si sI so so sI ss so? so? sI ss ss}", "id", (json_int_t)alarm->id, "kind",
		alarm_descs[alarm->kind].name, "severity", (int)alarm->severity, "raised_at",
		(json_int_t)(alarm->raised_at ? clock_to_wall(alarm->raised_at) : 0), "at",
		place_to_json(&alarm->at), "peer", place_to_json(&alarm->peer), "item",
		(json_int_t)alarm->item, "item_name", alarm->item_name, "value",
		json_real(alarm->value), "limit", json_real(alarm->limit), "window",
		(json_int_t)alarm->window, "source", alarm->source, "text", alarm->text);

	if (alarm->diagnosis.kind)
		json_object_set_new(object, "diagnosis",
				    json_integer((json_int_t)diagnosis_pack(alarm->diagnosis)));

	char *text = json_dumps(object, JSON_COMPACT);

	json_decref(object);
	return text ? text : xstrdup("");
}

bool alarm_from_text(const char *text, struct alarm *alarm, int64_t *raised_at)
{
	json_t *object = json_loads(text, 0, NULL);

	alarm->id = number_in(object, "id");
	alarm->kind = alarm_kind_named(text_in(object, "kind"));
	alarm->severity = number_in(object, "severity") % HEALTH_COUNT;
	*raised_at = (int64_t)number_in(object, "raised_at");
	place_from_json(&alarm->at, json_object_get(object, "at"));
	place_from_json(&alarm->peer, json_object_get(object, "peer"));
	alarm->item = number_in(object, "item");
	alarm->value = real_in(object, "value");
	alarm->limit = real_in(object, "limit");
	alarm->window = (msec_t)number_in(object, "window");
	TAKE_TEXT(alarm->item_name, object, "item_name");
	TAKE_TEXT(alarm->source, object, "source");
	TAKE_TEXT(alarm->text, object, "text");
	alarm->diagnosis = diagnosis_unpack(number_in(object, "diagnosis"));
	json_decref(object);
	return alarm->kind != ALARM_KIND_COUNT && alarm->severity;
}
