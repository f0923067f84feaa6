/* The builders and listers that routes.c names, by the file that holds them. A builder returns
 * NULL if the target has no such resource. */
#ifndef IBMOND_REDFISH_RESOURCES_H
#define IBMOND_REDFISH_RESOURCES_H

#include "redfish/collection.h"
#include "redfish/oem.h"

typedef json_t *builder_fn(const struct target *target);

/* root.c */
builder_fn build_versions, build_root;
lister_fn list_sessions;

/* schemas.c */
builder_fn build_schema_file, build_schema;
lister_fn list_schemas;

/* fabrics.c */
builder_fn build_fabric;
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

/* adapters.c */
builder_fn build_adapter;
lister_fn list_adapters;

/* ports.c */
builder_fn build_port;
lister_fn list_switch_ports, list_adapter_ports;
extern const struct oem_type oem_port;

/* metrics.c */
builder_fn build_port_metrics, build_adapter_metrics;
extern const struct oem_type oem_port_metrics, oem_adapter_metrics;

#endif
