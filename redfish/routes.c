#include "redfish/routes.h"

#include <stdio.h>
#include <string.h>

#include "redfish/actions.h"
#include "redfish/documents/congestion.h"
#include "redfish/documents/names.h"
#include "redfish/documents/repairs.h"
#include "redfish/resources/cables.h"
#include "redfish/common/links.h"
#include "redfish/common/alarm_event.h"
#include "redfish/common/messages.h"
#include "util/text.h"

/* clang-format off */
static const struct route routes[] = {
	{ "/redfish",
	  NULL, .build = build_versions, .is_public = true },
	{ "/redfish/v1",
	  "ServiceRoot.v1_20_0", .build = build_root, .is_public = true },
	{ "/redfish/v1/odata",
	  NULL, .build = build_service_document, .is_public = true },
	{ "/redfish/v1/$metadata",
	  NULL, .handle = serve_metadata, .allow = "GET, HEAD", .is_public = true },
	{ "/redfish/v1/JsonSchemas",
	  "JsonSchemaFileCollection", .list = list_schemas },
	{ "/redfish/v1/JsonSchemas/Ibmond",
	  "JsonSchemaFile.v1_1_5", .build = build_schema_file },
	{ "/redfish/v1/JsonSchemas/Ibmond/" OEM_SCHEMA ".json",
	  NULL, .build = build_schema },
	{ "/redfish/v1/JsonSchemas/Ibmond/Readings.json",
	  NULL, .build = build_readings },
	{ OEM_CSDL_URI,
	  NULL, .handle = serve_oem_csdl, .allow = "GET, HEAD" },
	{ "/redfish/v1/Registries",
	  "MessageRegistryFileCollection", .list = list_registries },
	{ "/redfish/v1/Registries/" REGISTRY_PREFIX,
	  "MessageRegistryFile.v1_1_5", .build = build_registry_file },
	{ "/redfish/v1/Registries/" REGISTRY_PREFIX "/" REGISTRY_ID ".json",
	  NULL, .build = build_registry },

	{ "/redfish/v1/Managers",
	  "ManagerCollection", .list = list_managers },
	{ MANAGER_URI,
	  "Manager.v1_24_0", .build = build_manager, .concerns = &concerns_manager },
	{ ACTIONS_URI "/{action}",
	  .type = NULL },
	{ CONGESTION_URI,
	  NULL, .build = build_congestion },
	{ REPAIRS_URI,
	  NULL, .ask = ask_repairs, .may_block = true },
	{ RESOLVE_URI,
	  NULL, .ask = ask_resolve, .may_block = true },
	{ INVENTORY_URI,
	  NULL, .ask = ask_inventory, .may_block = true },
	{ LINKS_URI "/{end}",
	  NULL, .build = build_link, .may_block = true },
	{ MANAGER_URI "/LogServices",
	  "LogServiceCollection", .list = list_logs },
	{ EVENTS_URI,
	  "LogService.v1_9_0", .build = build_event_log },
	{ EVENTS_URI "/Entries",
	  "LogEntryCollection", .list = list_event_entries },
	{ EVENTS_URI "/Entries/{event}",
	  LOG_ENTRY_TYPE, .build = build_event_entry },
	{ ALARMS_URI,
	  "LogService.v1_9_0", .build = build_alarm_log },
	{ ALARMS_URI "/Entries",
	  "LogEntryCollection", .list = list_alarm_entries },
	{ ALARMS_URI "/Entries/{alarm}",
	  LOG_ENTRY_TYPE, .build = build_alarm_entry },

	{ "/redfish/v1/Systems",
	  "ComputerSystemCollection", .list = list_systems },
	{ SYSTEM_URI,
	  "ComputerSystem.v1_27_0", .build = build_system, .concerns = &concerns_system },

	{ "/redfish/v1/Fabrics",
	  "FabricCollection", .list = list_fabrics },
	{ "/redfish/v1/Fabrics/{fabric}",
	  "Fabric.v1_4_0", .build = build_fabric, .concerns = &concerns_fabric },
	{ "/redfish/v1/Fabrics/{fabric}/Oem/Ibmond/Findings.json",
	  NULL, .build = build_findings, .may_block = true },
	{ "/redfish/v1/Fabrics/{fabric}/Oem/Ibmond/Cabling.json",
	  NULL, .build = build_cabling, .may_block = true },
	{ "/redfish/v1/Fabrics/{fabric}/Switches",
	  "SwitchCollection", .list = list_switches },
	{ "/redfish/v1/Fabrics/{fabric}/Switches/{switch}",
	  "Switch.v1_11_0", .build = build_switch, .concerns = &concerns_device },
	{ "/redfish/v1/Fabrics/{fabric}/Switches/{switch}/Ports",
	  "PortCollection", .list = list_switch_ports },
	{ "/redfish/v1/Fabrics/{fabric}/Switches/{switch}/Ports/{port}",
	  "Port.v1_18_0", .build = build_port, .concerns = &concerns_port },
	{ "/redfish/v1/Fabrics/{fabric}/Switches/{switch}/Ports/{port}/Metrics",
	  "PortMetrics.v1_8_1", .build = build_port_metrics },
	{ "/redfish/v1/Fabrics/{fabric}/Switches/{switch}/Ports/{port}/EnvironmentMetrics",
	  "EnvironmentMetrics.v1_5_0", .build = build_port_environment },
	{ "/redfish/v1/Fabrics/{fabric}/Endpoints",
	  "EndpointCollection", .list = list_endpoints },
	{ "/redfish/v1/Fabrics/{fabric}/Endpoints/{endpoint}",
	  "Endpoint.v1_8_2", .build = build_endpoint, .concerns = &concerns_endpoint },

	{ "/redfish/v1/Chassis",
	  "ChassisCollection", .list = list_chassis },
	{ "/redfish/v1/Chassis/{chassis}",
	  "Chassis.v1_28_0", .build = build_chassis, .concerns = &concerns_chassis },
	{ "/redfish/v1/Chassis/{card}/NetworkAdapters",
	  "NetworkAdapterCollection", .list = list_adapters },
	{ "/redfish/v1/Chassis/{card}/NetworkAdapters/{adapter}",
	  "NetworkAdapter.v1_14_0", .build = build_adapter, .concerns = &concerns_device },
	{ "/redfish/v1/Chassis/{card}/NetworkAdapters/{adapter}/Metrics",
	  "NetworkAdapterMetrics.v1_1_0", .build = build_adapter_metrics },
	{ "/redfish/v1/Chassis/{card}/NetworkAdapters/{adapter}/Ports",
	  "PortCollection", .list = list_adapter_ports },
	{ "/redfish/v1/Chassis/{card}/NetworkAdapters/{adapter}/Ports/{port}",
	  "Port.v1_18_0", .build = build_port, .concerns = &concerns_port },
	{ "/redfish/v1/Chassis/{card}/NetworkAdapters/{adapter}/Ports/{port}/Metrics",
	  "PortMetrics.v1_8_1", .build = build_port_metrics },
	{ "/redfish/v1/Chassis/{card}/NetworkAdapters/{adapter}/Ports/{port}/EnvironmentMetrics",
	  "EnvironmentMetrics.v1_5_0", .build = build_port_environment },

	{ "/redfish/v1/Chassis/{powered}/PowerSubsystem",
	  "PowerSubsystem.v1_1_3", .build = build_power_subsystem, .concerns = &concerns_power },
	{ "/redfish/v1/Chassis/{powered}/PowerSubsystem/PowerSupplies",
	  "PowerSupplyCollection", .list = list_supplies },
	{ "/redfish/v1/Chassis/{powered}/PowerSubsystem/PowerSupplies/{supply}",
	  "PowerSupply.v1_6_0", .build = build_supply, .concerns = &concerns_part },
	{ "/redfish/v1/Chassis/{powered}/PowerSubsystem/PowerSupplies/{supply}/Metrics",
	  "PowerSupplyMetrics.v1_2_0", .build = build_supply_metrics },
	{ "/redfish/v1/Chassis/{chassis}/ThermalSubsystem",
	  "ThermalSubsystem.v1_5_0", .build = build_thermal_subsystem,
	  .concerns = &concerns_cooling },
	{ "/redfish/v1/Chassis/{chassis}/ThermalSubsystem/Fans",
	  "FanCollection", .list = list_fans },
	{ "/redfish/v1/Chassis/{chassis}/ThermalSubsystem/Fans/{fan}",
	  "Fan.v1_6_0", .build = build_fan, .concerns = &concerns_part },
	{ "/redfish/v1/Chassis/{chassis}/ThermalSubsystem/ThermalMetrics",
	  "ThermalMetrics.v1_3_2", .build = build_thermal_metrics },
	{ "/redfish/v1/Chassis/{chassis}/Sensors",
	  "SensorCollection", .list = list_sensors },
	{ "/redfish/v1/Chassis/{chassis}/Sensors/{sensor}",
	  "Sensor.v1_12_0", .build = build_sensor, .concerns = &concerns_sensor },
	{ "/redfish/v1/Chassis/{chassis}/EnvironmentMetrics",
	  "EnvironmentMetrics.v1_5_0", .build = build_chassis_environment },
	{ "/redfish/v1/Chassis/{chassis}/Power",
	  "Power.v1_7_3", .build = build_power },
	{ "/redfish/v1/Chassis/{chassis}/Thermal",
	  "Thermal.v1_7_3", .build = build_thermal },

	{ "/redfish/v1/Cables",
	  "CableCollection", .list = list_cables },
	{ "/redfish/v1/Cables/{cable}",
	  "Cable.v1_2_4", .build = build_cable, .concerns = &concerns_cable },
	{ 0 },
};
/* clang-format on */

const struct route *const route_tables[] = { routes, session_routes, event_routes, telemetry_routes,
					     NULL };

#define GUID_DIGITS 16

/* Accept only the canonical spelling, so that a resource has one URI. These two return 0, which no
 * object has, for any other text. */
static uint64_t parse_guid(const char *id)
{
	uint64_t guid;

	if (strspn(id, "0123456789abcdef") != GUID_DIGITS || id[GUID_DIGITS])
		return 0;
	return text_to_u64(id, 16, &guid) ? guid : 0;
}

static unsigned parse_port_number(const char *id)
{
	uint64_t number;

	return id[0] != '0' && text_to_u64(id, 10, &number) && number <= MAX_PORTS ? number : 0;
}

static bool find_fabric(const char *id, struct target *target)
{
	const struct snapshot *snapshot = target->reader->snapshot;

	for (size_t i = 0; i < snapshot->fabric_count && !target->view; i++)
		if (!strcmp(snapshot->fabrics[i]->name, id))
			target->view = snapshot->fabrics[i];
	return target->view;
}

static bool find_switch(const char *id, struct target *target)
{
	target->chip = topology_chip(target->view->topology, parse_guid(id));
	return target->chip && is_served_as_switch(target->chip);
}

static bool find_chassis(const char *id, struct target *target)
{
	target->chassis_ref = chassis_ref_find(target->reader, id);
	return target->chassis_ref.chassis;
}

static bool find_card(const char *id, struct target *target)
{
	target->chip = find_chassis(id, target) ? chassis_ref_adapter(&target->chassis_ref) : NULL;
	return target->chip;
}

/* Boards and cards have no PowerSubsystem: their chassis powers them. */
static bool find_powered(const char *id, struct target *target)
{
	return find_chassis(id, target) && !target->chassis_ref.board &&
	       !chassis_ref_adapter(&target->chassis_ref);
}

static bool find_part(const char *id, struct target *target, enum part_kind kind)
{
	FOR_EACH_PART(part, &target->chassis_ref, kind) {
		char written[sizeof("65535")];

		snprintf(written, sizeof(written), "%u", part->ref.number);
		if (!strcmp(written, id))
			target->part = part;
	}
	return target->part;
}

static bool find_supply(const char *id, struct target *target)
{
	return find_part(id, target, PART_SUPPLY);
}

static bool find_fan(const char *id, struct target *target)
{
	return find_part(id, target, PART_FAN);
}

static bool find_sensor(const char *id, struct target *target)
{
	char own[SENSOR_ID_SIZE];

	FOR_EACH_SENSOR(sensor, &target->chassis_ref)
		if (!strcmp(sensor_id(sensor, own), id))
			target->sensor = sensor;
	return target->sensor;
}

static bool find_adapter(const char *id, struct target *target)
{
	return !strcmp(id, target->chip->id);
}

static bool find_port(const char *id, struct target *target)
{
	unsigned number = parse_port_number(id);

	target->port = target->view ? chip_port(target->chip, number)
				    : fleet_port(target->reader->snapshot->fleet,
						 target->chip->identity.guid, number);
	return target->port;
}

/* GUID-PORT, on the target's subnet if it has one. */
static bool find_chip_and_port(const char *id, struct target *target)
{
	char digits[GUID_DIGITS + 1];

	if (strcspn(id, "-") != GUID_DIGITS || !id[GUID_DIGITS])
		return false;
	snprintf(digits, sizeof(digits), "%.*s", GUID_DIGITS, id);

	uint64_t guid = parse_guid(digits);

	target->chip = target->view ? topology_chip(target->view->topology, guid)
				    : fleet_chip(target->reader->snapshot->fleet, guid);
	return target->chip && find_port(id + GUID_DIGITS + 1, target);
}

static bool find_endpoint(const char *id, struct target *target)
{
	/* Includes a director's router that calls itself an adapter, although it is not listed. */
	return find_chip_and_port(id, target) && target->chip->identity.kind == CHIP_ADAPTER &&
	       !target->chip->is_aggregation_node;
}

static bool find_cable(const char *id, struct target *target)
{
	return find_chip_and_port(id, target) &&
	       cable_upstream_end(target->reader, target->port) == target->port;
}

static bool find_event(const char *id, struct target *target)
{
	return id[0] != '0' && text_to_u64(id, 10, &target->sequence);
}

static bool find_alarm(const char *id, struct target *target)
{
	/* An alarm id has the format of a GUID. */
	target->alarm = snapshot_alarm(target->reader->snapshot, parse_guid(id));
	return target->alarm;
}

static bool find_action(const char *id, struct target *target)
{
	target->action = action_find(id);
	return target->action;
}

/* For objects outside the model. The builder or handler checks that the id exists. */
static bool take_id(const char *id, struct target *target)
{
	snprintf(target->id, sizeof(target->id), "%s", id);
	return id[0];
}

static const struct {
	const char *word;
	bool (*find)(const char *id, struct target *target);
} finders[] = {
	{ "{fabric}", find_fabric },     { "{switch}", find_switch },
	{ "{chassis}", find_chassis },   { "{adapter}", find_adapter },
	{ "{card}", find_card },         { "{port}", find_port },
	{ "{endpoint}", find_endpoint }, { "{powered}", find_powered },
	{ "{supply}", find_supply },     { "{fan}", find_fan },
	{ "{sensor}", find_sensor },     { "{cable}", find_cable },
	{ "{event}", find_event },       { "{alarm}", find_alarm },
	{ "{action}", find_action },     { "{id}", take_id },
	{ "{end}", find_chip_and_port },
};

static bool find_object(const char *word, const char *segment, size_t length, struct target *target)
{
	char id[URI_SIZE];

	/* It fits, since the whole path does. */
	memcpy(id, segment, length);
	id[length] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(finders); i++)
		if (!strncmp(word, finders[i].word, strlen(finders[i].word)))
			return finders[i].find(id, target);
	return false;
}

/* Compares segment by segment. With a target, each {word} must also name an object. */
static bool matches(const char *pattern, const char *path, struct target *target)
{
	for (const char *word; (word = strchr(pattern, '{')); pattern = strchrnul(word, '/')) {
		if (strncmp(pattern, path, word - pattern) != 0)
			return false;
		path += word - pattern;

		size_t length = strchrnul(path, '/') - path;

		if (target && !find_object(word, path, length, target))
			return false;
		path += length;
	}
	return !strcmp(pattern, path);
}

const struct route *route_find(const char *path, struct target *target)
{
	size_t length = strlen(path);

	if (length && path[length - 1] == '/')
		length--;
	if (length >= sizeof(target->uri))
		return NULL;
	memcpy(target->uri, path, length);
	target->uri[length] = '\0';
	for (const struct route *const *table = route_tables; *table; table++) {
		for (const struct route *route = *table; route->pattern; route++) {
			if (matches(route->pattern, target->uri, NULL)) {
				target->type = route->type;
				return matches(route->pattern, target->uri, target) ? route : NULL;
			}
		}
	}
	return NULL;
}
