/* The builders and listers that routes.c names, by the file that holds them. */
#ifndef IBMOND_REDFISH_RESOURCES_RESOURCES_H
#define IBMOND_REDFISH_RESOURCES_RESOURCES_H

#include "redfish/common/route.h"
#include "redfish/schema/oem.h"

/* schemas.c */
builder_fn build_schema_file, build_schema, build_readings;
lister_fn list_schemas;
char *oem_csdl_document(void); /* the caller frees it */

/* telemetry.c, and the reports that it names */
extern const struct route telemetry_routes[];
extern const struct oem_type oem_series, oem_findings, oem_events;

/* systems.c */
builder_fn build_system;
lister_fn list_systems;

/* registries.c */
builder_fn build_registry_file, build_registry;
lister_fn list_registries;

/* managers.c */
json_t *manager_resource(const struct target *target, json_t *actions); /* takes over actions */
lister_fn list_managers;
extern const struct oem_type oem_daemon;

/* logs.c */
builder_fn build_event_log, build_event_entry, build_alarm_log, build_alarm_entry;
lister_fn list_logs, list_event_entries, list_alarm_entries;

/* fabrics.c */
builder_fn build_fabric, build_findings, build_cabling;
lister_fn list_fabrics;
extern const struct oem_type oem_fabric;

/* switches.c */
builder_fn build_switch;
lister_fn list_switches;

/* endpoints.c */
builder_fn build_endpoint;
lister_fn list_endpoints;
extern const struct oem_type oem_endpoint;

/* chassis.c */
builder_fn build_chassis;
lister_fn list_chassis;
extern const struct oem_type oem_chassis;

/* power.c */
builder_fn build_power_subsystem, build_supply, build_supply_metrics;
lister_fn list_supplies;

/* thermal.c */
builder_fn build_thermal_subsystem, build_fan, build_thermal_metrics;
lister_fn list_fans;

/* sensors.c */
builder_fn build_sensor, build_chassis_environment;
lister_fn list_sensors;

/* legacy_power_thermal.c */
builder_fn build_power, build_thermal;

/* cables.c */
builder_fn build_cable;
lister_fn list_cables;
extern const struct oem_type oem_cable;

/* transceivers.c */
builder_fn build_port_environment;

/* adapters.c */
builder_fn build_adapter;
lister_fn list_adapters;

/* ports.c */
builder_fn build_port;
lister_fn list_switch_ports, list_adapter_ports;
extern const struct oem_type oem_port;

/* port_metrics.c */
builder_fn build_port_metrics, build_adapter_metrics;
extern const struct oem_type oem_port_metrics, oem_adapter_metrics;

#endif
