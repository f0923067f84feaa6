/* The newest view of every source, and an index across them. Immutable and reference-counted. */
#ifndef IBMOND_MODEL_SNAPSHOT_SNAPSHOT_H
#define IBMOND_MODEL_SNAPSHOT_SNAPSHOT_H

#include "model/snapshot/fleet.h"

struct snapshot {
	msec_t started_at; /* when the daemon started; sysUpTime counts from here */
	const struct fleet *fleet;
	const struct view *views[AGENT_SOURCE + 1]; /* by source; NULL where none runs */
	const struct view *fabrics[MAX_FABRICS];
	size_t fabric_count;
	const struct alarm **alarms; /* of all views, by id */
	size_t alarm_count;
	const struct alarm_index *alarm_indexes[AGENT_SOURCE + 1]; /* parallel to views */
	const struct repairs *repairs_by_view[AGENT_SOURCE + 1];
	const struct repair **repairs; /* of all views, most urgent first */
	size_t repair_count;
	uint8_t health; /* enum health: the worst of all views */
};

/* This port as the first subnet that has it sees it, or NULL. */
const struct port *snapshot_fabric_port(const struct snapshot *snapshot, uint64_t guid,
					unsigned number);

/* NULL if no active alarm has this id. */
const struct alarm *snapshot_alarm(const struct snapshot *snapshot, uint64_t id);

/* Both return a new snapshot, which the caller must shared_unref(). The second is a copy of old
 * with that source's view replaced, or removed if view is NULL. */
const struct snapshot *snapshot_empty(msec_t started_at);
const struct snapshot *snapshot_with_view(const struct snapshot *old, unsigned source,
					  const struct view *view);

#endif
