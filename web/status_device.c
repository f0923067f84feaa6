/* The documents about one device, and about one port. */
#include <string.h>

#include "model/snapshot/lists_json.h"
#include "util/text.h"
#include "web/status_parts.h"

/* What a faceplate needs. */
static void sketch_port(json_t *object, const struct reader *reader, const struct port *port)
{
	float sent = reader_utilization(reader, port, DIRECTION_TX);
	float received = reader_utilization(reader, port, DIRECTION_RX);
	const struct port *peer = reader_peer(reader, port);
	char title[PORT_NAME_SIZE];
	bool degraded;

	set_text(object, "guid", port->chip->id);
	set_count(object, "number", port->number);
	set_count(object, "label", port->faceplate ? port->faceplate : port->number);
	set_text(object, "name", reader_port_title(reader, port, title));
	set_flag(object, "isInternal", port->is_internal);
	set_text(object, "condition", port_condition_names[reader_port_condition(reader, port)]);
	set_text(object, "health", health_names[reader_port_health(reader, port)]);
	set_flag(object, "isDegraded", reader_degraded(reader, port, &degraded) && degraded);
	if (port->chip->position)
		set_count(object, "chip", port->chip->position);
	if (peer && peer->chip->module->slot_kind)
		json_object_set_new(
			object, "peerName",
			json_sprintf("%s %s", peer->chip->module->chassis->name, peer->name));
	else if (peer)
		set_text(object, "peerName", peer->chip->name);
	set_real(object, "load", fmaxf(sent, received));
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
		set_text(object, "slotKind", slot_kind_names[module->slot_kind]);
		set_count(object, "slot", module->slot);
	}
	for (size_t i = 0; i < module->chip_count; i++) {
		if (module->chips[i]->inventory)
			set_text(object, "adapter", module->chips[i]->inventory->device);
		if (module->chips[i]->plane)
			set_count(object, "plane", module->chips[i]->plane);
		each_listed_port(reader, module->chips[i], append_port, ports);
	}
}

/* What stands between ibmond and a card that it cannot reach. */
static void describe_cut(json_t *device, const struct reader *reader, const struct chassis *card)
{
	const struct port *peer = card->port_count ? reader_peer(reader, card->ports[0]) : NULL;

	if (!peer || reader_chassis_reachability(reader, card) != REACH_UNREACHABLE)
		return;

	json_t *cut = set_object(device, "cutAt");

	describe_place(cut, reader, peer);
	set_flag(cut, "isUnreachable",
		 reader_reachability(reader, peer->chip) == REACH_UNREACHABLE);
	set_flag(cut, "isDown", reader_port_condition(reader, peer) == PORT_DOWN);
}

json_t *status_device(const struct reader *reader, const struct http_request *request)
{
	const struct chassis *chassis = status_chassis(reader, status_parameter(request, "id"));

	if (!chassis)
		return NULL;

	json_t *device = json_object();
	json_t *modules = set_array(device, "modules");

	describe_device(device, reader, chassis);
	set_readings(device, "readings", chassis_readings, reader, chassis);
	if (chassis->module_count == 1 && chassis->modules[0].chip_count == 1)
		set_readings(device, "chip", chip_readings, reader, chassis->modules[0].chips[0]);
	if (chassis->kind == CHASSIS_CARD)
		describe_cut(device, reader, chassis);
	put_hardware_lists(device, reader, chassis);
	describe_alarms(device, reader, chassis);
	if (chassis_has_planes(chassis))
		for (size_t i = 0; i < chassis->modules->chip_count; i++)
			describe_module(append_object(modules), reader,
					chassis->modules->chips[i]->own_chassis->modules);
	else
		for (size_t i = 0; i < chassis->module_count; i++)
			describe_module(append_object(modules), reader, &chassis->modules[i]);
	return device;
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
	json_t *object = json_object();

	sketch_port(object, reader, port);
	set_readings(object, "readings", port_readings, reader, port);
	set_readings(object, "cable", cable_readings, reader, port);
	describe_counters(set_array(object, "counters"), reader, port);
	if (peer)
		describe_place(set_object(object, "peer"), reader, peer);
	json_object_set_new(object, "monitors", monitors_json(reader, port));
	return object;
}
