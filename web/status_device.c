/* The documents about one device, and about one port. */
#include <string.h>

#include "util/text.h"
#include "web/facts.h"
#include "web/status_parts.h"

static double known_or_nan(float rate)
{
	return rate < 0 ? NAN : rate;
}

/* What a faceplate needs. */
static void sketch_port(json_t *object, const struct reader *reader, const struct port *port)
{
	float sent = reader_utilization(reader, port, DIRECTION_TX);
	float received = reader_utilization(reader, port, DIRECTION_RX);
	const struct port *peer = reader_peer(reader, port);

	set_text(object, "guid", port->chip->id);
	set_count(object, "number", port->number);
	set_count(object, "label", port->faceplate ? port->faceplate : port->number);
	set_text(object, "name", port->name);
	set_flag(object, "isInternal", port->is_internal);
	set_text(object, "condition", port_condition_names[reader_port_condition(reader, port)]);
	set_text(object, "health", health_names[reader_port_health(reader, port)]);
	set_flag(object, "isDegraded", reader_port_is_degraded(reader, port));
	set_text(object, "peerName", peer ? peer->chip->name : "");
	set_real(object, "load", fmax(known_or_nan(sent), known_or_nan(received)));
}

static void append_port(const struct reader *reader, const struct port *port, void *list)
{
	sketch_port(append_object(list), reader, port);
}

static void describe_module(json_t *object, const struct reader *reader,
			    const struct module *module)
{
	json_t *ports = set_array(object, "ports");

	if (module->slot_kind != SLOT_NONE) {
		set_text(object, "slotKind", module->slot_kind == SLOT_LEAF ? "leaf" : "spine");
		set_count(object, "slot", module->slot);
	}
	for (size_t i = 0; i < module->chip_count; i++) {
		if (module->chips[i]->inventory)
			set_text(object, "adapter", module->chips[i]->inventory->device);
		each_listed_port(reader, module->chips[i], append_port, ports);
	}
}

static void describe_sensor(json_t *object, const struct reader *reader,
			    const struct chassis *chassis, const struct sensor *sensor)
{
	set_text(object, "name", sensor->name);
	set_text(object, "kind", sensor_kind_names[sensor->kind]);
	set_text(object, "unit", sensor_units[sensor->kind]);
	set_text(object, "health", health_names[reader_sensor_health(reader, chassis, sensor)]);
	set_real(object, "value", reader_sensor_value(reader, chassis, sensor));
	set_real(object, "warning", sensor->limits[LIMIT_HIGH_WARNING]);
}

static void describe_part(json_t *object, const struct reader *reader,
			  const struct chassis *chassis, const struct part *part)
{
	set_text(object, "name", part->name);
	set_text(object, "kind", part_kind_names[part->ref.kind]);
	set_text(object, "state", part_state_names[reader_part_state(reader, chassis, part)]);
	set_text(object, "health", health_names[reader_part_health(reader, chassis, part)]);
}

static void describe_hardware(json_t *object, const struct reader *reader,
			      const struct chassis *chassis)
{
	const struct hardware *hardware = reader_hardware(reader, chassis);
	json_t *parts = set_array(object, "parts");
	json_t *sensors = set_array(object, "sensors");
	json_t *groups = set_array(object, "redundancy");
	msec_t uptime;

	set_text(object, "partNumber", hardware->product->part_number);
	set_text(object, "serial", hardware->product->serial);
	set_text(object, "firmware", hardware->product->firmware);
	set_real(object, "watts", reader_chassis_watts(reader, chassis));
	if (reader_chassis_uptime(reader, chassis, &uptime))
		set_count(object, "uptime", uptime / SECONDS(1));
	for (size_t i = 0; i < hardware->part_count; i++)
		describe_part(append_object(parts), reader, chassis, &hardware->parts[i]);
	for (size_t i = 0; i < hardware->sensor_count; i++)
		describe_sensor(append_object(sensors), reader, chassis, &hardware->sensors[i]);
	for (enum redundancy_group group = 0; group < GROUP_COUNT; group++) {
		if (!hardware->groups[group].needed)
			continue;

		enum redundancy_state state = reader_redundancy(reader, chassis, group);
		json_t *row = append_object(groups);

		set_text(row, "name", redundancy_group_words[group]);
		set_text(row, "state", redundancy_state_names[state]);
		set_text(row, "health", health_names[redundancy_healths[state]]);
	}
}

json_t *status_device(const struct reader *reader, const struct http_request *request)
{
	const char *id = status_parameter(request, "id");
	const struct chassis *chassis = fleet_context(reader->snapshot->fleet, id);
	uint64_t guid;

	if (!chassis && text_to_guid(id, &guid))
		chassis = fleet_chassis(reader->snapshot->fleet, guid);
	if (!chassis)
		return NULL;

	json_t *device = json_object();
	json_t *modules = set_array(device, "modules");

	describe_device(device, reader, chassis);
	describe_hardware(device, reader, chassis);
	describe_alarms(device, reader, chassis);
	for (size_t i = 0; i < chassis->module_count; i++)
		describe_module(append_object(modules), reader, &chassis->modules[i]);
	return device;
}

static void describe_link(json_t *object, const struct reader *reader, const struct port *port)
{
	static const char *const direction_names[DIRECTION_COUNT] = { "sent", "received" };
	const struct link *link = reader_link(reader, port);

	if (port->identity.lid)
		set_count(object, "lid", port->identity.lid);
	if (link && link->phys_state)
		set_text(object, "physicalState", phys_state_names[link->phys_state]);
	if (link && link_data_rate(link->lanes, link->speed)) {
		set_count(object, "lanes", link->lanes);
		set_text(object, "speed", speed_descs[link->speed].name);
		set_real(object, "bitsPerSecond", (double)link_data_rate(link->lanes, link->speed));
	}
	for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++) {
		const struct traffic_rate *rate = reader_rate(reader, port, direction);
		json_t *traffic = set_object(object, direction_names[direction]);

		if (rate) {
			set_real(traffic, "bitsPerSecond", known_or_nan(rate->bits_per_second));
			set_real(traffic, "load",
				 known_or_nan(reader_utilization(reader, port, direction)));
		}
	}
}

static void describe_peer(json_t *object, const struct reader *reader, const struct port *peer)
{
	const struct chassis *chassis = listed_chassis(reader, peer->chip);

	set_device_id(object, "device", chassis);
	set_text(object, "deviceName", peer->chip->module->chassis->name);
	set_text(object, "guid", peer->chip->id);
	set_count(object, "number", peer->number);
	set_text(object, "name", peer->name);
}

static void describe_monitors(json_t *list, const struct cable *cable,
			      const struct cable_verdict *verdict)
{
	for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++) {
		unsigned lanes = monitor < MONITOR_RX_POWER ? 1 : cable->lane_mask;
		json_t *row = append_object(list);
		json_t *values = set_array(row, "values");

		set_text(row, "name", monitor_names[monitor]);
		set_text(row, "unit", monitor_units[monitor]);
		set_text(row, "health", health_names[verdict->monitor_healths[monitor]]);
		for (unsigned lane = 0; lane < CABLE_LANES; lane++) {
			float value = cable_monitor_value(cable->monitors, monitor, lane);

			if (lanes & 1U << lane)
				json_array_append_new(values, isfinite(value) ? json_real(value)
									      : json_null());
		}
	}
}

static void describe_cable(json_t *object, const struct cable *cable,
			   const struct cable_verdict *verdict)
{
	set_flag(object, "isPlugged", cable->state == CAGE_PLUGGED);
	if (cable->state != CAGE_PLUGGED)
		return;
	set_text(object, "vendor", cable->vendor);
	set_text(object, "partNumber", cable->part_number);
	set_text(object, "serial", cable->serial);
	set_text(object, "form", cable->form ? cable_form_names[cable->form] : "");
	set_text(object, "medium", cable->medium ? cable_medium_names[cable->medium] : "");
	set_text(object, "fault", cable->fault ? cage_fault_names[cable->fault] : "");
	set_real(object, "metres", cable->length_metres);
	set_real(object, "watts", cable->max_watts);
	set_real(object, "budgetWatts", verdict->budget_watts);
	set_flag(object, "isOverBudget", verdict->over_budget);

	json_t *monitors = set_array(object, "monitors");

	if (cable->monitors)
		describe_monitors(monitors, cable, verdict);
}

static void describe_counters(json_t *list, const struct reader *reader, const struct port *port)
{
	counter_set saturated = reader_saturated(reader, port);
	uint64_t total;

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (!reader_counter(reader, port, counter, &total))
			continue;

		json_t *row = append_object(list);

		set_text(row, "name", counter_descs[counter].name);
		/* As text, since a script's numbers have only 53 bits. */
		json_object_set_new(row, "total", json_sprintf("%" PRIu64, total));
		set_flag(row, "isError", counter_descs[counter].class == COUNTS_ERRORS);
		set_flag(row, "isSaturated", saturated & COUNTER_BIT(counter));
	}
}

json_t *status_port(const struct reader *reader, const struct http_request *request)
{
	const struct port *port = NULL;
	uint64_t guid, number;

	if (text_to_guid(status_parameter(request, "guid"), &guid) &&
	    text_to_u64(status_parameter(request, "port"), 10, &number) && number <= MAX_PORTS)
		port = fleet_port(reader->snapshot->fleet, guid, number);
	if (!port)
		return NULL;

	const struct port *peer = reader_peer(reader, port);
	const struct cable *cable = reader_cable(reader, port);
	json_t *object = json_object();

	sketch_port(object, reader, port);
	describe_link(object, reader, port);
	describe_counters(set_array(object, "counters"), reader, port);
	if (peer)
		describe_peer(set_object(object, "peer"), reader, peer);
	if (cable)
		describe_cable(set_object(object, "cable"), cable,
			       reader_cable_verdict(reader, port));
	return object;
}
