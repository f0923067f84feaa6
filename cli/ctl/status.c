/* status and switches. */
#include "cli/ctl/alarms.h"
#include "cli/ctl/devices.h"
#include "util/text.h"

#define WORST_SHOWN 10

static const struct column daemon_columns[] = {
	{ "health", "Health", "Status/Health", STYLE_STATE },
	{ "version", "Version", "FirmwareVersion", STYLE_TEXT },
	{ "started", "Started", "LastResetTime", STYLE_TIME },
	{ "alarm_count", "Alarms", OEM "AlarmCount", STYLE_NUMBER },
	{ "silence_count", "Silences", NULL, STYLE_NUMBER },
	{ 0 },
};

static const struct column fabric_columns[] = {
	{ "fabric", "FABRIC", "Id", STYLE_TEXT },
	{ "health", "HEALTH", "Status/Health", STYLE_STATE },
	{ "switches", "SWITCHES", OEM "SwitchCount", STYLE_NUMBER },
	{ "adapters", "ADAPTERS", OEM "AdapterCount", STYLE_NUMBER },
	{ "links", "LINKS", OEM "LinkCount", STYLE_NUMBER },
	{ "unreachable", "UNREACHABLE", OEM "UnreachableCount", STYLE_NUMBER },
	{ "subnet_manager", "SUBNET MANAGER", OEM "SubnetManager/Name", STYLE_TEXT },
	{ "last_read", "LAST READ", OEM "Collector/LastReadTime", STYLE_TIME },
	{ "sweep_seconds", "SECONDS", OEM "Collector/LastSweepSeconds", STYLE_NUMBER },
	{ "mads_sent", NULL, OEM "Collector/MADsSent", STYLE_NUMBER },
	{ "mad_timeouts", "TIMEOUTS", OEM "Collector/MADTimeouts", STYLE_NUMBER },
	{ "collecting", "COLLECTING", OEM "Collector/Collecting", STYLE_TEXT },
	{ "problem", NULL, OEM "Collector/Problem", STYLE_TEXT },
	{ "dump", NULL, OEM "Dump/Path", STYLE_TEXT },
	{ "dump_time", NULL, OEM "Dump/Time", STYLE_TIME },
	{ 0 },
};

static const struct column switch_columns[] = {
	{ "name", "NAME", "Name", STYLE_TEXT },
	{ "guid", "GUID", "Id", STYLE_GUID },
	{ "lid", "LID", NULL, STYLE_NUMBER },
	{ "model", "MODEL", "Model", STYLE_TEXT },
	{ "firmware", "FIRMWARE", OEM "FirmwareVersion", STYLE_TEXT },
	{ "ports", "PORTS", OEM "FrontPortCount", STYLE_NUMBER },
	{ "ports_up", "UP", NULL, STYLE_NUMBER },
	{ "state", "STATE", NULL, STYLE_STATE },
	{ "health", "HEALTH", "Status/HealthRollup", STYLE_STATE },
	{ "kind", NULL, NULL, STYLE_TEXT },
	{ "part_number", NULL, "PartNumber", STYLE_TEXT },
	{ "serial_number", NULL, "SerialNumber", STYLE_TEXT },
	{ "uptime_seconds", NULL, OEM "UptimeSeconds", STYLE_NUMBER },
	{ 0 },
};

static void print_status(const struct call *call, json_t *daemon, json_t *fabrics, json_t *alarms)
{
	size_t count = json_array_size(alarms);

	for (size_t left = count; left > WORST_SHOWN; left--)
		json_array_remove(alarms, left - 1);
	if (call->options[OPT_JSON]) {
		json_object_set(daemon, "fabrics", fabrics);
		json_object_set(daemon, "worst_alarms", alarms);
	}
	if (!call->options[OPT_CSV])
		record_print(call, daemon_columns, daemon);
	if (prints_text(call))
		putchar('\n');
	if (!call->options[OPT_JSON])
		table_print(call, fabric_columns, fabrics,
			    "No subnet is swept from here; ibmonctl ports shows this host's own.");
	if (!prints_text(call) || !count)
		return;
	putchar('\n');
	table_print(call, alarm_columns, alarms, "");
	if (count > WORST_SHOWN)
		printf("ibmonctl alarms shows %zu more.\n", count - WORST_SHOWN);
}

int run_status(struct call *call)
{
	json_t *manager = client_get(call, MANAGER);
	json_t *subnets =
		manager ? client_list(call, (struct listing){ ROOT "/Fabrics", .levels = 1 })
			: NULL;
	json_t *entries = subnets ? client_list(call, (struct listing){ .uri = ALARMS }) : NULL;
	json_t *daemon = row_new(daemon_columns, manager);
	json_t *fabrics = json_array();
	json_t *alarms = alarm_rows(entries);

	row_set(daemon, "silence_count",
		json_integer(json_array_size(value_at(manager, OEM "Silences"))));
	for (size_t i = 0; i < json_array_size(subnets); i++)
		row_add(fabrics, fabric_columns, json_array_get(subnets, i));
	if (entries)
		print_status(call, daemon, fabrics, alarms);
	json_decref(alarms);
	json_decref(fabrics);
	json_decref(daemon);
	json_decref(entries);
	json_decref(subnets);
	json_decref(manager);
	return entries ? 0 : -1;
}

/* Counts the front ports that are up, across all the device's chips. Returns -1 on failure. */
static json_int_t count_up(struct call *call, const struct devices *devices,
			   const struct device *whole)
{
	struct listing up = { .child = "Ports",
			      .filter = OEM "Condition eq 'Up' and " OEM "Internal eq false" };
	json_int_t total = 0;

	FOR_EACH_DEVICE(device, devices) {
		up.uri = device->node_uri;

		json_int_t count =
			up.uri && device_is_in(device, whole) ? client_count(call, up) : 0;

		if (count < 0)
			return -1;
		total += count;
	}
	return total;
}

static int add_switch(struct call *call, const struct devices *devices, const struct device *device,
		      json_t *rows)
{
	json_t *row = row_add(rows, switch_columns, device->chassis);

	row_set(row, "kind", json_string(device_kind_names[device->kind]));
	row_set(row, "state", device_state(device));
	if (!text_is(row, "state", "Reachable"))
		return 0;

	json_int_t up = count_up(call, devices, device);

	row_set(row, "ports_up", json_integer(up));
	if (up < 0 || !device->chip)
		return up < 0 ? -1 : 0;

	json_t *port = client_get(call, "%s/Ports/1", device->node_uri);

	row_set(row, "lid", json_incref(value_at(port, OEM "LID")));
	json_decref(port);
	return port ? 0 : -1;
}

static int print_switches(struct call *call, const struct devices *devices)
{
	json_t *rows = json_array();
	int rc = 0;

	FOR_EACH_DEVICE(device, devices)
		if (!rc && device->selected &&
		    (device->kind == DEVICE_SWITCH || device->kind == DEVICE_DIRECTOR))
			rc = add_switch(call, devices, device, rows);
	if (!rc)
		table_print(call, switch_columns, rows, "No switches.");
	json_decref(rows);
	return rc;
}

int run_switches(struct call *call)
{
	return with_devices(call, print_switches);
}
