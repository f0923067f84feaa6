#include "agent/once.h"

#include "model/snapshot/findings.h"
#include "model/snapshot/lists_json.h"
#include "util/findings_text.h"
#include "util/json.h"
#include "util/version.h"

#define PUT(key, value) json_object_set_new(object, key, value)

static json_t *nonzero(uint64_t value)
{
	return value ? json_count(value) : json_null();
}

/* An object with each reading of the table that applies to item. */
static json_t *readings_json(const struct reading_desc *table, const struct reader *reader,
			     const void *item)
{
	json_t *object = json_object();

	FOR_EACH_READING(desc, table)
		if (reading_applies(desc, reader, item))
			json_set_path(object, desc->name, '.',
				      reading_json(desc, reading_get(desc, reader, item)));
	return object;
}

static json_t *lanes_json(const struct lane_totals *lanes)
{
	json_t *array = json_array();

	for (size_t i = 0; i < lanes_count(lanes); i++) {
		struct lane_total lane = lanes_at(lanes, i);
		json_t *totals = json_object();
		json_t *saturated = json_array();

		for (enum lane_counter c = 0; c < LANE_COUNTER_COUNT; c++) {
			if (lane.known & 1U << c)
				json_object_set_new(totals, lane_counter_descs[c].name,
						    json_count(lane.totals[c]));
			if (lane.saturated & 1U << c)
				json_array_append_new(saturated,
						      json_string(lane_counter_descs[c].name));
		}
		json_array_append_new(array, json_pack("{si so so}", "lane", lane.lane, "counters",
						       totals, "saturated", saturated));
	}
	return array;
}

static json_t *interfaces_json(const struct port *port)
{
	json_t *array = json_array();

	for (size_t i = 0; i < port->interface_count; i++) {
		const struct ipoib_interface *interface = &port->interfaces[i];

		json_array_append_new(
			array,
			json_pack("{ss so so sb ss}", "name", interface->name, "if_index",
				  nonzero(interface->if_index), "pkey", nonzero(interface->pkey),
				  "child", interface->is_child, "mode",
				  interface->connected_mode ? "connected" : "datagram"));
	}
	return array;
}

static json_t *cable_json(const struct reader *reader, const struct port *port)
{
	json_t *object = readings_json(cable_readings, reader, port);

	if (reader_module(reader, port))
		PUT("monitors", monitors_json(reader, port));
	return object;
}

static json_t *port_json(const struct reader *reader, const struct port *port)
{
	json_t *object = readings_json(port_readings, reader, port);
	json_t *counters = json_object();

	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		uint64_t total;

		if (reader_counter(reader, port, c, &total))
			json_object_set_new(counters, counter_descs[c].name, json_count(total));
	}
	if (!reader_peer(reader, port))
		PUT("peer", json_null());
	if (!reader_error_rates(reader, port))
		PUT("bit_error_rates", json_object());
	PUT("cable", reader_cable(reader, port) ? cable_json(reader, port) : json_null());
	PUT("counters", counters);
	PUT("saturated", saturated_json(reader, port));
	PUT("virtual_lanes", lanes_json(reader_lanes(reader, port)));
	if (port->chip->inventory) {
		PUT("hw_counters", driver_counters_json(reader_port_driver_counters(reader, port)));
		PUT("ipoib", interfaces_json(port));
	}
	return object;
}

static json_t *chip_json(const struct reader *reader, const struct chip *chip)
{
	json_t *object = readings_json(chip_readings, reader, chip);
	json_t *ports = json_array();

	PUT("kind", json_string(chip->is_aggregation_node ? "AggregationNode"
							  : chip_kind_names[chip->identity.kind]));
	if (chip->inventory)
		PUT("hw_counters", driver_counters_json(reader_chip_driver_counters(reader, chip)));
	for (size_t i = 0; i < chip->port_count; i++)
		json_array_append_new(ports, port_json(reader, &chip->ports[i]));
	PUT("ports", ports);
	return object;
}

static json_t *chassis_json(const struct reader *reader, const struct chassis *chassis)
{
	static const char *const kinds[] = { [CHASSIS_SWITCH] = "Switch",
					     [CHASSIS_MODULAR] = "Director",
					     [CHASSIS_CARD] = "Card",
					     [CHASSIS_HOST] = "Host" };
	json_t *object = readings_json(chassis_readings, reader, chassis);

	PUT("kind", json_string(kinds[chassis->kind]));
	put_hardware_lists(object, reader, chassis);
	return object;
}

static json_t *alarms_json(const struct view *view)
{
	json_t *array = json_array();

	for (const struct alarm *alarm = view->alarms; alarm < view->alarms + view->alarm_count;
	     alarm++) {
		const struct alarm_desc *desc = &alarm_descs[alarm->kind];
		json_t *object = json_object();

		PUT("id", json_sprintf("%016" PRIx64, alarm->id));
		PUT("kind", json_string(desc->name));
		PUT("severity",
		    json_string(alarm->severity == HEALTH_OK ? "Notice"
							     : health_names[alarm->severity]));
		PUT("guid", alarm->at.guid && !guid_is_stand_in(alarm->at.guid)
				    ? json_sprintf(GUID_FORMAT, alarm->at.guid)
				    : json_null());
		PUT("port", nonzero(alarm->at.port));
		PUT("message", json_string(alarm->text));
		PUT("remedy", json_string(alarm_remedy(alarm, (char[ALARM_TEXT_SIZE]){ "" })));
		json_array_append_new(array, object);
	}
	return array;
}

static json_t *view_json(const struct snapshot *snapshot, const struct view *view)
{
	const struct reader reader = { snapshot, view->swept_at };
	json_t *object = readings_json(source_readings, &reader, view);
	json_t *devices = json_array();
	json_t *chassis = json_array();

	if (view->kind == SOURCE_FABRIC && !reader_manager(&reader, view))
		PUT("subnet_manager", json_null());
	PUT("alarms", alarms_json(view));
	if (view->kind == SOURCE_FABRIC)
		PUT("findings", findings_json(&reader, view, MOST_FINDINGS_LISTED));
	for (size_t i = 0; i < view->topology->chip_count; i++)
		json_array_append_new(devices, chip_json(&reader, &view->topology->chips[i]));
	for (size_t i = 0; i < view->topology->chassis_count; i++)
		json_array_append_new(chassis, chassis_json(&reader, &view->topology->chassis[i]));
	PUT("chassis", chassis);
	PUT("devices", devices);
	return object;
}

int once_write(const struct snapshot *snapshot, FILE *stream)
{
	const struct view *host = snapshot->views[HOST_SOURCE];
	json_t *object = json_object();
	json_t *fabrics = json_array();

	for (size_t i = 0; i < snapshot->fabric_count; i++)
		json_array_append_new(fabrics, view_json(snapshot, snapshot->fabrics[i]));
	PUT("version", json_string(IBMOND_VERSION));
	PUT("host", host ? view_json(snapshot, host) : json_null());
	PUT("fabrics", fabrics);

	int rc = json_dumpf(object, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15));

	rc = rc < 0 || fputc('\n', stream) == EOF || fflush(stream) ? -1 : 0;
	/* Last, so that it stays in sight on a terminal. */
	for (size_t i = 0; i < snapshot->fabric_count; i++)
		if (snapshot->fabrics[i]->dump.written_at)
			findings_print(stderr,
				       json_object_get(json_array_get(fabrics, i), "findings"),
				       USUAL_FINDINGS_SHOWN);
	json_decref(object);
	return rc;
}
