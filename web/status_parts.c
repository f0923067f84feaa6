#include "web/status_parts.h"

#include <stdlib.h>
#include <string.h>

#include "model/snapshot/alarm_index.h"
#include "util/text.h"
#include "web/families.h"

#define MAX_LISTED_ALARMS 100

const char *status_parameter(const struct http_request *request, const char *name)
{
	for (size_t i = 0; i < request->query_count; i++)
		if (!strcmp(request->query[i].name, name) && request->query[i].value)
			return request->query[i].value;
	return "";
}

void set_text(json_t *object, const char *key, const char *text)
{
	if (text[0])
		json_object_set_new(object, key, json_string(text));
}

void set_real(json_t *object, const char *key, double value)
{
	if (isfinite(value))
		json_object_set_new(object, key, json_real(value));
}

void set_count(json_t *object, const char *key, size_t count)
{
	json_object_set_new(object, key, json_integer((json_int_t)count));
}

void set_flag(json_t *object, const char *key, bool flag)
{
	if (flag)
		json_object_set_new(object, key, json_true());
}

json_t *set_array(json_t *object, const char *key)
{
	json_object_set_new(object, key, json_array());
	return json_object_get(object, key);
}

json_t *set_object(json_t *object, const char *key)
{
	json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

json_t *append_object(json_t *array)
{
	json_array_append_new(array, json_object());
	return json_array_get(array, json_array_size(array) - 1);
}

void set_readings(json_t *object, const char *key, const struct reading_desc *table,
		  const struct reader *reader, const void *item)
{
	json_t *readings = set_object(object, key);

	FOR_EACH_READING(desc, table) {
		struct reading_value value = reading_get(desc, reader, item);

		if (value.known)
			json_object_set_new(readings, desc->name,
					    json_pack("{so sb ss* ss*}", "value",
						      reading_json(desc, value), "isChoice",
						      desc->type == READING_CHOICE, "title",
						      desc->title, "unit", desc->unit));
	}
}

static void set_hex(json_t *object, const char *key, uint64_t value)
{
	json_object_set_new(object, key, json_sprintf(GUID_FORMAT, value));
}

void set_device_id(json_t *object, const char *key, const struct chassis *chassis)
{
	if (chassis->kind == CHASSIS_HOST)
		set_text(object, key, HOST_CONTEXT);
	else
		set_hex(object, key, chassis->guid);
}

const struct chassis *listed_chassis(const struct reader *reader, const struct chip *chip)
{
	const struct chip *listed = fleet_chip(reader->snapshot->fleet, chip->identity.guid);

	return (listed ? listed : chip)->module->chassis;
}

void describe_device(json_t *object, const struct reader *reader, const struct chassis *chassis)
{
	set_device_id(object, "id", chassis);
	set_text(object, "name", chassis->name);
	set_text(object, "kind", chassis_kind_words[chassis->kind]);
	set_text(object, "model", chassis->model);
	set_text(object, "health", health_names[reader_chassis_health_rollup(reader, chassis)]);
	set_text(object, "reachability",
		 reachability_names[reader_chassis_reachability(reader, chassis)]);
}

void each_listed_port(const struct reader *reader, const struct chip *chip,
		      void (*visit)(const struct reader *, const struct port *, void *context),
		      void *context)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	uint64_t guid = chip->identity.guid;

	for (size_t i = fleet_port_position(fleet, guid, 0);
	     i < fleet->port_count && fleet->ports[i]->chip->identity.guid == guid; i++)
		visit(reader, fleet->ports[i], context);
}

/* NULL if the place is none, or is no longer listed. */
static const struct chassis *chassis_at(const struct reader *reader,
					const struct alarm_place *place)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	const struct chip *chip = place->chip_kind ? fleet_chip(fleet, place->guid) : NULL;

	if (chip)
		return chip->module->chassis;
	return place->context[0] ? fleet_context(fleet, place->context)
	       : place->guid     ? fleet_chassis(fleet, place->guid)
				 : NULL;
}

static bool is_in(const struct reader *reader, const struct alarm_place *place,
		  const struct chassis *chassis)
{
	return chassis->whole ? alarm_place_is_in(place, chassis)
			      : chassis_at(reader, place) == chassis;
}

struct selection {
	const struct reader *reader;
	const struct chassis *chassis; /* NULL for all */
};

static bool is_selected(const void *context, const struct alarm *alarm)
{
	const struct selection *of = context;

	return !of->chassis || is_in(of->reader, &alarm->at, of->chassis) ||
	       is_in(of->reader, &alarm->peer, of->chassis) ||
	       alarm_stands_for_chassis(of->reader->snapshot, alarm, of->chassis);
}

static int compare_urgency(const void *left, const void *right)
{
	const struct alarm *a = *(const struct alarm *const *)left;
	const struct alarm *b = *(const struct alarm *const *)right;

	if (a->silenced != b->silenced)
		return COMPARE(a->silenced, b->silenced);
	if (a->severity != b->severity)
		return COMPARE(b->severity, a->severity);
	return a->raised_at != b->raised_at ? COMPARE(b->raised_at, a->raised_at)
					    : COMPARE(a->id, b->id);
}

static void describe_alarm(json_t *object, const struct reader *reader, const struct alarm *alarm)
{
	const struct chassis *chassis = chassis_at(reader, &alarm->at);

	set_hex(object, "id", alarm->id);
	set_text(object, "kind", alarm_descs[alarm->kind].name);
	set_text(object, "severity",
		 alarm->severity == HEALTH_OK ? "Notice" : health_names[alarm->severity]);
	set_flag(object, "silenced", alarm->silenced);
	set_text(object, "text", alarm->text);
	set_text(object, "remedy", alarm_remedy(alarm, (char[ALARM_TEXT_SIZE]){ "" }));
	set_real(object, "age", (double)(reader->now - alarm->raised_at) / SECONDS(1));
	if (!chassis)
		return;
	set_device_id(object, "device", chassis);
	if (alarm->at.port) {
		set_hex(object, "guid", alarm->at.guid);
		set_count(object, "port", alarm->at.port);
	}
}

void describe_alarms(json_t *object, const struct reader *reader, const struct chassis *chassis)
{
	const struct snapshot *snapshot = reader->snapshot;
	struct alarm_list chosen = { 0 };

	if (chassis)
		alarm_list_add_in(&chosen, snapshot, chassis, ANY_PORT);
	for (unsigned source = 0; !chassis && source <= AGENT_SOURCE; source++)
		alarm_list_add_view(&chosen, snapshot->views[source]);
	alarm_list_keep(&chosen, is_selected, &(struct selection){ reader, chassis },
			compare_urgency);
	set_count(object, "alarmCount", chosen.count);

	json_t *list = set_array(object, "alarms");

	for (size_t i = 0; i < chosen.count && i < MAX_LISTED_ALARMS; i++)
		describe_alarm(append_object(list), reader, chosen.items[i]);
	free(chosen.items);
}
