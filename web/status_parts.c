#include "web/status_parts.h"

#include <string.h>

#include "util/text.h"
#include "web/families.h"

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

void set_hex(json_t *object, const char *key, uint64_t value)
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

uint64_t status_number(const struct http_request *request, const char *name)
{
	uint64_t number;

	return text_to_u64(status_parameter(request, name), 10, &number) ? number : 0;
}

const struct chassis *status_chassis(const struct reader *reader, const char *id)
{
	const struct fleet *fleet = reader->snapshot->fleet;
	const struct chassis *chassis = fleet_context(fleet, id);
	uint64_t guid;

	if (chassis || !text_to_guid(id, &guid))
		return chassis;
	chassis = fleet_chassis(fleet, guid);
	return chassis || !fleet_chip(fleet, guid) ? chassis
						   : fleet_chip(fleet, guid)->module->chassis;
}

bool chassis_is_switch(const struct chassis *chassis)
{
	return chassis->kind == CHASSIS_SWITCH || chassis->kind == CHASSIS_MODULAR;
}

size_t describe_page(json_t *object, const struct http_request *request, size_t count)
{
	size_t last_page = count ? (count - 1) / ROWS_PER_PAGE : 0;
	uint64_t page = status_number(request, "page");

	if (page > last_page)
		page = last_page;
	set_count(object, "count", count);
	set_count(object, "first", page * ROWS_PER_PAGE);
	set_count(object, "page", page);
	set_count(object, "lastPage", last_page);
	return page * ROWS_PER_PAGE;
}

void describe_place(json_t *object, const struct reader *reader, const struct port *port)
{
	set_device_id(object, "device", listed_chassis(reader, port->chip));
	set_text(object, "deviceName", port->chip->module->chassis->name);
	set_text(object, "guid", port->chip->id);
	set_count(object, "number", port->number);
	set_text(object, "name", port->name);
}
