/* Alarms: one row describes each kind. Every raise is followed by exactly one clear or withdrawal
 * with the same id. */
#ifndef IBMOND_MODEL_ALARM_H
#define IBMOND_MODEL_ALARM_H

#include "model/topology.h"
#include "util/clock.h"

/* From best to worst. IBMOND-MIB serves these numbers plus one. */
enum health {
	HEALTH_UNKNOWN,
	HEALTH_OK,
	HEALTH_WARNING,
	HEALTH_CRITICAL,
	HEALTH_COUNT
};

extern const char *const health_names[HEALTH_COUNT];

static inline enum health health_worse(enum health a, enum health b)
{
	return a > b ? a : b;
}

enum alarm_kind {
	ALARM_LINK_DOWN,
	ALARM_DEVICE_UNREACHABLE,
	ALARM_NEIGHBOR_SILENT,
	ALARM_COUNTERS_UNAVAILABLE,
	ALARM_COUNTER_SATURATED,
	ALARM_FOUND_SATURATED,
	ALARM_COLLECTOR_BLOCKED,
	ALARM_LINK_DEGRADED,
	ALARM_MANAGEMENT_UNREACHABLE,
	ALARM_MIXED_BOARDS,
	ALARM_SUPPLY_FAILED,
	ALARM_SUPPLY_UNPOWERED,
	ALARM_FAN_FAILED,
	ALARM_FAN_OUT_OF_RANGE,
	ALARM_MODULE_FAILED,
	ALARM_PART_REMOVED,
	ALARM_REDUNDANCY_LOST,
	ALARM_INSUFFICIENT,
	ALARM_TEMPERATURE_WARNING,
	ALARM_TEMPERATURE_CRITICAL,
	ALARM_SENSOR_OUT_OF_RANGE,
	ALARM_CABLE_OVER_BUDGET,
	ALARM_CABLE_FAULT,
	ALARM_CABLE_ENVIRONMENT,
	ALARM_CABLE_LIGHT,
	ALARM_KIND_COUNT
};

struct alarm_desc {
	const char *name;       /* of the kind, and of the event that raises it */
	const char *clear_name; /* of the event that clears it */
	enum health severity;
	const char *remedy; /* the likely cause, and what to try first */
};

extern const struct alarm_desc alarm_descs[ALARM_KIND_COUNT];

/* A chassis, a chip, or a port of a chip. */
struct alarm_place {
	uint64_t guid; /* 0 for none */
	uint8_t port;  /* 0 for the whole device */
	char name[NAME_SIZE];
	char port_name[PORT_NAME_SIZE];
	char context[ID_SIZE]; /* of its chassis, in SNMP */
};

#define ALARM_TEXT_SIZE 512

struct alarm {
	uint64_t id; /* computed from kind and place, so two daemons agree */
	enum alarm_kind kind;
	uint32_t item; /* the index of the part or sensor of a chassis that it is about, if any */
	msec_t raised_at;
	struct alarm_place at;
	struct alarm_place peer; /* the other end of the link concerned */
	char source[ID_SIZE];    /* the view's name */
	char text[ALARM_TEXT_SIZE];
};

enum event_kind {
	EVENT_RAISED,
	EVENT_CLEARED,
	EVENT_WITHDRAWN, /* nothing recovered: its subject was forgotten or recabled */
};

struct event {
	enum event_kind kind;
	struct alarm alarm; /* its text tells what has just happened */
};

#endif
