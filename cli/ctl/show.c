/* show: one device, or one of its ports. */
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/alarms.h"
#include "cli/ctl/client.h"
#include "cli/ctl/lists.h"
#include "util/alloc.h"
#include "util/json.h"

#define METRICS "Metrics/" OEM

static const struct column device_columns[] = {
	{ "name", "Name", "Name", STYLE_TEXT },
	{ "kind", "Kind", NULL, STYLE_TEXT },
	{ "id", "Id", "Id", STYLE_TEXT },
	{ "part_of", "Part of", NULL, STYLE_TEXT },
	{ "lid", "LID", NULL, STYLE_NUMBER },
	{ "state", "State", NULL, STYLE_STATE },
	{ "health", "Health", "Status/HealthRollup", STYLE_STATE },
	{ "manufacturer", "Manufacturer", "Manufacturer", STYLE_TEXT },
	{ "model", "Model", "Model", STYLE_TEXT },
	{ "part_number", "Part number", "PartNumber", STYLE_TEXT },
	{ "serial_number", "Serial number", "SerialNumber", STYLE_TEXT },
	{ "firmware", "Firmware", OEM "FirmwareVersion", STYLE_TEXT },
	{ "psid", "PSID", OEM "PSID", STYLE_TEXT },
	{ "uptime_seconds", "Seconds up", OEM "UptimeSeconds", STYLE_NUMBER },
	{ "snmp_context", "SNMP context", OEM "SNMPContext", STYLE_TEXT },
	{ "redfish", "Redfish", URI, STYLE_TEXT },
	{ 0 },
};

static const struct column one_port_columns[] = {
	{ "device", "Device", NULL, STYLE_TEXT },
	{ "guid", "GUID", NULL, STYLE_GUID },
	{ "port", "Port", NULL, STYLE_NUMBER },
	{ "label", "Label", "Location/PartLocation/ServiceLabel", STYLE_TEXT },
	{ "lid", "LID", OEM "LID", STYLE_NUMBER },
	{ "state", "State", OEM "Condition", STYLE_STATE },
	{ "physical_state", "Physical state", OEM "PhysicalState", STYLE_TEXT },
	{ "changed", "Changed", OEM "LastChangeTime", STYLE_TIME },
	{ "health", "Health", "Status/Health", STYLE_STATE },
	{ "link", "Link", NULL, STYLE_TEXT },
	{ "degraded", "Degraded", OEM "Degraded", STYLE_TEXT },
	{ "peer", "Peer", OEM "Peer/Name", STYLE_TEXT },
	{ "peer_guid", "Peer's GUID", OEM "Peer/NodeGUID", STYLE_GUID },
	{ "peer_port", "Peer's port", OEM "Peer/PortNumber", STYLE_NUMBER },
	{ "cable_vendor", "Cable vendor", "SFP/Manufacturer", STYLE_TEXT },
	{ "cable_part_number", "Cable part", "SFP/PartNumber", STYLE_TEXT },
	{ "cable_serial_number", "Cable serial", "SFP/SerialNumber", STYLE_TEXT },
	{ "module_celsius", "Module, C", "EnvironmentMetrics/TemperatureCelsius/Reading",
	  STYLE_NUMBER },
	{ "tx_bits_per_second", "Sends", METRICS "TXRate/BitsPerSecond", STYLE_BIT_RATE },
	{ "rx_bits_per_second", "Receives", METRICS "RXRate/BitsPerSecond", STYLE_BIT_RATE },
	{ "tx_bytes", "Bytes sent", "Metrics/TXBytes", STYLE_NUMBER },
	{ "rx_bytes", "Bytes received", "Metrics/RXBytes", STYLE_NUMBER },
	{ "tx_wait", "Ticks waited", METRICS "TXWait", STYLE_NUMBER },
	{ "bit_error_rate", "Bit error rate", METRICS "BitErrorRates/Effective", STYLE_NUMBER },
	{ "error_total", "Errors", NULL, STYLE_NUMBER },
	{ "errors", "Of which", NULL, STYLE_TEXT },
	{ 0 },
};

struct section {
	const char *key;
	const struct column *columns;
	json_t *rows;
};

static bool has_path(const struct column *columns, const char *path)
{
	for (; columns->key; columns++)
		if (columns->path && !strcmp(columns->path, path))
			return true;
	return false;
}

/* Prints the record with each reading of those subjects that has a title in the daemon's table of
 * readings, unless one of its own columns already shows that reading. */
static void print_record(struct call *call, const struct column *own, json_t *record,
			 const json_t *resource, const char *const *subjects)
{
	json_t *table = client_get(call, ROOT "/JsonSchemas/Ibmond/Readings.json");
	struct column *columns = NULL;
	size_t count = 0, i;
	json_t *row;

	for (const struct column *column = own; column->key; column++)
		*ARRAY_APPEND(columns, count) = *column;
	for (; *subjects; subjects++) {
		json_array_foreach(value_at(table, *subjects), i, row) {
			if (value_at(row, "title") && value_at(row, "unit"))
				row_set(row, "title",
					json_sprintf("%s, %s", text_at(row, "title"),
						     text_at(row, "unit")));

			const struct column column = { text_at(row, "name"), text_at(row, "title"),
						       text_at(row, "redfish"), STYLE_TEXT };

			if (!column.title[0] || !column.path[0] || has_path(own, column.path) ||
			    json_object_get(record, column.key))
				continue;
			*ARRAY_APPEND(columns, count) = column;
			row_set(record, column.key, json_incref(value_at(resource, column.path)));
		}
	}
	*ARRAY_APPEND(columns, count) = (struct column){ 0 };
	record_print(call, columns, record);
	free(columns);
	json_decref(table);
}

/* CSV prints only the record, without the sections. Releases the record and the sections' rows. */
static int print_all(struct call *call, int result, const struct column *columns, json_t *record,
		     const json_t *resource, const char *const *subjects,
		     const struct section *sections, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_object_set_new(record, sections[i].key, sections[i].rows);
	if (!result)
		print_record(call, columns, record, resource, subjects);
	for (size_t i = 0; !result && prints_text(call) && i < count; i++) {
		if (!json_array_size(sections[i].rows))
			continue;
		putchar('\n');
		table_print(call, sections[i].columns, sections[i].rows, "");
	}
	json_decref(record);
	return result;
}

static int show_port(struct call *call, const struct device *device, uint64_t number)
{
	if (!device->node_uri)
		return call_fail(call,
				 "%s is a %s, whose ports belong to its chips; name one of those",
				 device->name, device_kind_names[device->kind]);

	json_t *port =
		client_get(call, "%s/Ports/%u?$expand=.", device->node_uri, (unsigned)number);

	if (!port)
		return call_fail(call, "cannot read port %u of %s: %s", (unsigned)number,
				 device->name, call->error.text);

	json_t *record = row_new(one_port_columns, port);
	struct section alarms = { "alarms", alarm_columns,
				  alarm_rows(value_at(port, "Status/Conditions")) };

	port_complete(record, device, port);
	print_all(call, 0, one_port_columns, record, port,
		  (const char *[]){ "port", "cable", NULL }, &alarms, 1);
	json_decref(port);
	return 0;
}

static int show_device(struct call *call, const struct devices *devices,
		       const struct device *device)
{
	const json_t *resource = device_resource(device);
	json_t *record = row_new(device_columns, resource);
	json_t *ports = json_array();
	json_t *sensors = json_array();
	const struct section sections[] = {
		{ "alarms", alarm_columns, alarm_rows(value_at(resource, "Status/Conditions")) },
		{ "sensors", sensor_columns, sensors },
		{ "ports", port_columns, ports },
	};
	int rc = add_ports(call, devices, ports) || add_sensors(call, devices, sensors) ? -1 : 0;

	row_set(record, "kind", json_string(device_kind_names[device->kind]));
	row_set(record, "state", device_state(device));
	if (device->parent)
		row_set(record, "part_of", json_string(device->parent->name));
	if (device->node_uri)
		row_set(record, "lid", json_incref(value_at(ports, "0/lid")));
	if (!device->chassis)
		row_set(record, "firmware", json_incref(value_at(resource, "FirmwareVersion")));
	return print_all(call, rc, device_columns, record, resource,
			 (const char *[]){ device->chassis ? "chassis" : "chip", NULL }, sections,
			 ARRAY_SIZE(sections));
}

static const struct column host_columns[] = {
	{ "name", "Name", NULL, STYLE_TEXT },
	{ "kind", "Kind", NULL, STYLE_TEXT },
	{ "adapter_count", "Adapters", NULL, STYLE_NUMBER },
	{ "health", "Health", NULL, STYLE_STATE },
	{ 0 },
};

/* The adapters of one host, as one device. */
static int show_host(struct call *call, const struct devices *devices)
{
	static const char *const healths[] = { "OK", "", "Warning", "Critical" };
	json_t *record = json_pack("{s:s}", "kind", "host");
	json_t *ports = json_array(), *sensors = json_array();
	int rc = add_ports(call, devices, ports) || add_sensors(call, devices, sensors) ? -1 : 0;
	const struct section sections[] = {
		{ "alarms", alarm_columns, alarm_rows_of(devices) },
		{ "sensors", sensor_columns, sensors },
		{ "ports", port_columns, ports },
	};
	json_int_t count = 0;
	size_t worst = 0;

	FOR_EACH_DEVICE(device, devices) {
		if (!device->selected || device->kind != DEVICE_ADAPTER)
			continue;
		count++;
		row_set(record, "name", json_stringn(device->name, strcspn(device->name, " ")));
		for (size_t i = worst; i < ARRAY_SIZE(healths); i++)
			if (text_is(device->chassis, "Status/HealthRollup", healths[i]))
				worst = i;
	}
	row_set(record, "adapter_count", json_integer(count));
	row_set(record, "health", json_text(healths[worst]));
	return print_all(call, rc, host_columns, record, NULL, (const char *[]){ NULL }, sections,
			 ARRAY_SIZE(sections));
}

static int show(struct call *call, const struct devices *devices)
{
	const struct device *device = devices_only(call, devices);
	uint64_t port = 0;

	if (!device && devices->is_one_host && !call->options[OPT_PORT])
		return show_host(call, devices);
	if (!device || call_number(call, OPT_PORT, 1, HIGHEST_PORT, &port))
		return -1;
	return port ? show_port(call, device, port) : show_device(call, devices, device);
}

int run_show(struct call *call)
{
	return with_devices(call, show);
}
