/* Everything that one source (this host, or one subnet) knew at the end of one sweep. Immutable
 * and reference-counted (util/shared.h). Readings in it may have gone stale since, so outputs
 * take them through model/snapshot/reader.h. */
#ifndef IBMOND_MODEL_SNAPSHOT_VIEW_H
#define IBMOND_MODEL_SNAPSHOT_VIEW_H

#include "model/objects/alarm.h"
#include "model/objects/cabling_plan.h"
#include "model/objects/congestion.h"
#include "model/objects/hardware.h"
#include "model/objects/pcie.h"
#include "model/objects/port_status.h"
#include "model/objects/topology.h"

struct chip_status {
	msec_t seen_at;        /* 0 if not since start-up */
	msec_t lost_at;        /* 0 unless it is unreachable */
	uint8_t health;        /* enum health, from its own alarms */
	uint8_t health_rollup; /* and from those of its ports */
	/* Its last counters, while it leaves counter queries unanswered; otherwise at is 0. */
	struct stamp unanswered_stamp;
	uint64_t rolled_into; /* the id of the alarm for many devices that it is among; or 0 */
	const struct driver_counters *driver_counters;
	const struct nameplate *product; /* shared; NULL if it has not been read */
	const struct pcie_path *pcie; /* shared; NULL except for this host's physical functions */
};

/* InfiniBand's own numbers. */
enum manager_state {
	MANAGER_NOT_ACTIVE,
	MANAGER_DISCOVERING,
	MANAGER_STANDBY,
	MANAGER_MASTER,
	MANAGER_STATE_COUNT
};

/* The subnet manager that the local port is configured by. */
struct subnet_manager {
	struct stamp stamp;
	uint64_t port_guid;
	uint64_t node_guid; /* 0 if it is not in the topology */
	uint16_t lid;
	uint8_t state; /* enum manager_state */
	uint8_t priority;
};

/* What a collector says about its own work. Counts run from start-up. */
struct source_stats {
	uint64_t sweeps;
	msec_t sweep_duration;
	uint64_t mads_sent;
	uint64_t mad_timeouts;
	uint64_t mads_dropped; /* short, malformed or unexpected */
	uint64_t counters_cleared;
	uint64_t read_errors; /* sysfs files that exist but gave no value */
	char device[ID_SIZE]; /* the local port that a subnet is read through */
	uint8_t port;
};

enum source_kind {
	SOURCE_HOST,
	SOURCE_FABRIC,
	SOURCE_AGENT, /* the daemon itself, which has only alarms */
};

#define DUMP_PATH_SIZE 256

/* Where a subnet's data comes from if it is not swept. */
struct dump_origin {
	char path[DUMP_PATH_SIZE]; /* as configured; "" for a source that is not read from dumps */
	msec_t written_at;         /* when ibdiagnet ran; 0 until a run has been taken */
	msec_t cables_at; /* when the run that listed the cables did; 0 without such a list */
	msec_t max_age;   /* 0 for no limit */
};

/* When a chassis's lists last changed; 0 if not since it was first seen. */
struct chassis_changes {
	msec_t ports_at;
	msec_t entities_at; /* its ports, parts, sensors or cables, or what identifies them */
};

struct view {
	enum source_kind kind;
	char name[ID_SIZE]; /* "host"; for a subnet "IB", or its section's name */
	unsigned source;
	msec_t interval;
	msec_t swept_at; /* 0 before the first sweep */
	msec_t read_at;  /* of the last sweep that was not blocked, and so the age of the data */
	struct dump_origin dump;
	/* The oldest unanswered_stamp of the chips that have no alarm for it yet. */
	struct stamp unanswered_stamp;
	struct source_stats stats;
	struct subnet_manager manager;
	size_t link_count;        /* identified links that were up in this sweep */
	size_t unreachable_count; /* chips */
	uint8_t health;           /* enum health: the worst of its alarms */
	const struct topology *topology;
	struct chip_status *chips;               /* parallel to topology->chips */
	struct port_status *ports;               /* parallel to topology->ports */
	const struct hardware **hardware;        /* parallel to topology->chassis; none is NULL */
	uint8_t *chassis_healths;                /* likewise: enum health, from its own alarms */
	struct chassis_changes *chassis_changes; /* likewise */
	const struct cabling_plan *plan;         /* shared; by GUID; NULL if there is none */
	struct alarm *alarms;                    /* active ones, by id */
	size_t alarm_count;
	const struct congestion *congestion; /* shared; or NULL */
};

static inline bool view_is_dump(const struct view *view)
{
	return view->dump.path[0];
}

#endif
