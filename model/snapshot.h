/* The newest view of every source, and an index across them. Immutable and reference-counted. */
#ifndef IBMOND_MODEL_SNAPSHOT_H
#define IBMOND_MODEL_SNAPSHOT_H

#include "model/view.h"

#define HOST_SOURCE 0
#define MAX_FABRICS 16
#define MAX_SOURCES (1 + MAX_FABRICS)

/* Every device and port once. An adapter can be seen by several sources: by this host and by a
 * subnet, or by two subnets, one on each port. The fleet lists the host's copy if there is one,
 * and otherwise that of the first subnet, so that all outputs serve the same totals. A listed
 * port's chip may thus be another copy of the listed chip: compare GUIDs, not pointers. */
struct fleet {
	uint64_t generation;       /* differs whenever any topology does */
	const struct chip **chips; /* by GUID */
	size_t chip_count;
	const struct port **ports; /* by GUID, then number */
	size_t port_count;
	const struct chassis **contexts; /* the chassis that have an SNMP context, by its name */
	size_t context_count;
	const struct port **host_ports; /* this host's, by host_if_index */
	size_t host_port_count;
};

struct snapshot {
	msec_t started_at; /* of the daemon: the zero of sysUpTime */
	const struct fleet *fleet;
	const struct view *views[MAX_SOURCES]; /* by source; NULL where none runs */
	const struct view *fabrics[MAX_FABRICS];
	size_t fabric_count;
	const struct alarm **alarms; /* of all views, by id */
	size_t alarm_count;
	uint8_t health; /* enum health: the worst of all views */
};

/* Position of the first entry at or after the key; the count if there is none. O(log n). */
size_t fleet_chip_position(const struct fleet *fleet, uint64_t guid);
size_t fleet_port_position(const struct fleet *fleet, uint64_t guid, unsigned number);

/* NULL if there is none. O(log n). */
const struct chip *fleet_chip(const struct fleet *fleet, uint64_t guid);
const struct port *fleet_port(const struct fleet *fleet, uint64_t guid, unsigned number);
const struct chassis *fleet_context(const struct fleet *fleet, const char *context);

/* The subnet's own copy of a port, from the first that knows it, or NULL. */
const struct port *snapshot_fabric_port(const struct snapshot *snapshot, uint64_t guid,
					unsigned number);

/* The meeting point of collectors and outputs. */
struct model;

struct model *model_new(msec_t now);
void model_free(struct model *model);

/* Any thread. Makes view the newest of its source and takes a reference of its own. */
void model_publish(struct model *model, const struct view *view);
void model_withdraw(struct model *model, unsigned source);

/* Any thread; never waits for a sweep. Never NULL. Drop it with shared_unref(). */
const struct snapshot *model_acquire(struct model *model);

#endif
