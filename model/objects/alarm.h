/* Alarms: one row describes each kind. Every raise is followed by exactly one clear or withdrawal
 * with the same id, which is the same in every output and in two daemons on one fabric. */
#ifndef IBMOND_MODEL_OBJECTS_ALARM_H
#define IBMOND_MODEL_OBJECTS_ALARM_H

#include "model/objects/diagnosis.h"
#include "model/objects/topology.h"
#include "util/clock.h"

/* From best to worst. IBMOND-MIB serves these numbers plus one. As an alarm's severity, HEALTH_OK
 * is a notice: it is announced, but leaves health as it is. */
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

/* Alarm ids are computed from these numbers: add at the end only. */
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
	ALARM_HOST_LINKS_DOWN,
	ALARM_LINK_STUCK,
	ALARM_LINK_FLAPPING,
	ALARM_LINK_ERRORS,
	ALARM_BIT_ERROR_RATE,
	ALARM_CONGESTION,
	ALARM_DEVICE_RESTARTED,
	ALARM_NO_MASTER_SM,
	ALARM_SM_CHANGED,
	ALARM_MIXED_FIRMWARE,
	ALARM_PEER_CHANGED,
	ALARM_LINK_MISSING,
	ALARM_LINK_MISWIRED,
	ALARM_LOCAL_PORT_DOWN,
	ALARM_COLLECTOR_STALE,
	ALARM_STATE_UNSAVED,
	ALARM_SUPPLY_DEGRADED,
	ALARM_DUPLICATE_GUID,
	ALARM_LINK_LIMITED,
	ALARM_SENSORS_UNREADABLE,
	ALARM_LIMITED_MEMBERSHIP,
	ALARM_PORTS_MISSING,
	ALARM_PCIE_DEGRADED,
	ALARM_PCIE_SLOT_TOO_SLOW,
	ALARM_PCIE_ERRORS,
	ALARM_TRANSPORT_ERRORS,
	ALARM_RECEIVER_NOT_READY,
	ALARM_HOSTS_UNREACHABLE,
	ALARM_MANY_COUNTERS_UNAVAILABLE,
	ALARM_HISTORY_UNSAVED,
	ALARM_LINK_BLOCKED,
	ALARM_SIGNAL_WEAK,
	ALARM_DEVICE_REPLACED,
	ALARM_PLAN_REFUSED,
	ALARM_KIND_COUNT
};

/* What an alarm is about. IBMOND-MIB serves these numbers, and check_ibmond has a mode for each. */
enum alarm_category {
	CATEGORY_LINKS = 1,
	CATEGORY_ERRORS,
	CATEGORY_POWER,
	CATEGORY_FANS,
	CATEGORY_TEMPERATURE,
	CATEGORY_CABLES,
	CATEGORY_HARDWARE, /* a device or a board, where none of the above fits */
	CATEGORY_DAEMON,   /* ibmond cannot read or cannot save */
	CATEGORY_OF_PART,  /* only in alarm_descs: each alarm has its alarm_part_category() */
};

/* The item of an alarm about a source that is read from dumps. */
#define DUMP_ITEM "ibdiagnet"

struct alarm_desc {
	const char *name;         /* of the kind, and of the event that raises it */
	const char *clear_name;   /* of the event that clears it */
	const char *remedy;       /* what to try first */
	const char *local_remedy; /* takes its place for an adapter of this host; or NULL */
	const char *dump_remedy;  /* likewise, if the alarm's item_name is DUMP_ITEM */
	/* Defaults for its rule; 0 for those that the rule does not use. */
	double threshold;
	msec_t window;
	msec_t hold;
	enum health severity;
	enum alarm_category category;
	bool notice_for_hosts; /* it is only a notice when it concerns a host's link */
};

extern const struct alarm_desc alarm_descs[ALARM_KIND_COUNT];

/* Where an alarm is: a chassis, a chip or a port, as it was when the alarm's text was written. */
struct alarm_place {
	uint64_t guid;         /* of the chip, or of the chassis if chip_kind is 0; 0 for none */
	uint64_t chassis_guid; /* 0 for this host */
	uint32_t if_index;     /* of the port, in the SNMP context below */
	uint8_t chip_kind;     /* enum chip_kind, or 0 */
	uint8_t port;          /* 0 for the whole device */
	char name[NAME_SIZE];  /* "" if the alarm has no such place */
	char port_name[PORT_NAME_SIZE];
	char port_title[PORT_NAME_SIZE]; /* see port_title(); "" in an alarm that was restored */
	char context[ID_SIZE];           /* of its chassis, in SNMP; "" if that has none */
};

/* "%s %s" of these names a port: "sw01 leaf 3, port 17". */
#define PORT_OF(place) (place).name, (place).port_title[0] ? (place).port_title : (place).port_name

/* Whether the chassis's context covers the place. A chip's own_chassis covers that chip, and what
 * concerns its shared chassis as a whole. */
bool alarm_place_is_in(const struct alarm_place *place, const struct chassis *chassis);

static inline bool alarm_places_have_host(const struct alarm_place *at,
					  const struct alarm_place *peer)
{
	return at->chip_kind == CHIP_ADAPTER || peer->chip_kind == CHIP_ADAPTER;
}

#define ALARM_TEXT_SIZE 512
#define ITEM_NAME_SIZE 65

struct alarm {
	uint64_t id;
	enum alarm_kind kind;
	enum health severity;
	bool silenced; /* listed, but not announced, and not in its source's health */
	msec_t raised_at;
	struct alarm_place at;
	struct alarm_place peer; /* the other end of the link concerned */
	/* A part's or a sensor's index, or 1 plus an enum redundancy_group. 0 for other alarms. */
	uint32_t item;
	char item_name[ITEM_NAME_SIZE]; /* of that part, sensor or group, or of a counter; or "" */
	double value, limit;  /* NAN where there is none. For a degraded link they are Gb/s */
	msec_t window;        /* over which value was counted, or 0 */
	char source[ID_SIZE]; /* the view's name, or "ibmond" for the daemon's own */
	char text[ALARM_TEXT_SIZE];
	struct diagnosis diagnosis;
};

/* For a link_missing that names an adapter, the host_key() of that adapter. Otherwise 0. */
uint64_t alarm_missing_host(const struct alarm *alarm);

/* What to try first: by its diagnosis, or else by its kind. Returns text. */
const char *alarm_remedy(const struct alarm *alarm, char text[ALARM_TEXT_SIZE]);

/* The end of the link that its diagnosis is about. */
static inline const struct alarm_place *alarm_suspect_place(const struct alarm *alarm)
{
	return alarm->diagnosis.is_at_peer ? &alarm->peer : &alarm->at;
}

/* Never CATEGORY_OF_PART. */
enum alarm_category alarm_category(const struct alarm *alarm);

/* The category that follows from alarm->item: CATEGORY_POWER for a supply or the supplies'
 * redundancy, CATEGORY_FANS for the same of fans, and otherwise CATEGORY_HARDWARE. */
enum alarm_category alarm_part_category(const struct alarm *alarm);

enum event_kind {
	EVENT_RAISED,
	EVENT_CLEARED,
	EVENT_WITHDRAWN, /* nothing recovered: its subject was forgotten, accepted or recabled */
};

struct event {
	uint64_t sequence; /* in the journal, from 1; continues across restarts */
	msec_t at;
	enum event_kind kind;
	struct alarm alarm; /* its text tells what has just happened */
	uint32_t followers; /* how many later events came from the same sweep */
};

/* "link_down", "link_up" or "alarm_withdrawn". */
const char *event_name(const struct event *event);

/* ALARM_KIND_COUNT if there is none of that name. */
enum alarm_kind alarm_kind_named(const char *name);

#endif
