/* A subnet that tests change by hand, and a stand-in for the collectors that enters it into ledgers
 * through their public interface. The clock moves only in rig_sweep().
 *
 *     spine1 [1] -- [9] leaf1 [1-2] -- cn01, cn02      cn01 is the host that ibmond runs on
 *     spine2 [1] -- [10]
 *     spine1 [2] -- [9] leaf2 [1-6] -- cn03 to cn08    all links are 4X EDR
 *     spine2 [2] -- [10]
 */
#ifndef IBMOND_TESTS_ALARMS_RIG_H
#define IBMOND_TESTS_ALARMS_RIG_H

#include "model/ledger/ledger.h"
#include "model/model.h"

#define INTERVAL SECONDS(10)
#define SWITCH_PORTS 10
#define MOST_DEVICES 24
#define HOSTS 8

struct rig_port {
	struct rig_device *device;
	unsigned number;
	struct rig_port *peer; /* or NULL */
	struct link link;
	struct link_ability ability;
	uint64_t counters[COUNTER_COUNT]; /* raw; only the error counters are narrow */
	uint64_t words_per_second, waits_per_second;
	struct phy_sample phy; /* entered once receive() has been called */
	double error_rates[ERROR_RATE_COUNT], lane_rates[PHY_LANES]; /* at which phy grows */
	enum fec_mode fec;
	struct link_drop drop; /* what the firmware answers; it refuses while local_code is 0 */
	uint16_t obstacle;     /* likewise */
	struct cable cable;    /* entered unless its state is CAGE_UNKNOWN */
	struct cable_monitors monitors;
};

struct rig_device {
	struct chip_identity identity;
	struct rig_port ports[SWITCH_PORTS + 1]; /* from 1 */
	struct equipment *equipment;             /* each sweep enters a copy */
	struct adapter_inventory inventory;      /* with a device name, it is in this host */
	bool has_vanished;                       /* from this host's sysfs */
	bool is_managed;                         /* a management module reports the equipment */
	const char *management_failure;
	bool unresponsive;
	bool ignores_counter_queries;
	enum agent_state agent_state; /* unless it is AGENT_ANSWERS, no counters are entered */
	uint64_t claimed_guid;        /* another device's GUID that it answers with, or 0 */
	struct chip_record *record;   /* only during a sweep that has reached the device */
};

extern struct rig {
	msec_t now;
	struct model *model;
	struct ledger *fabric, *host, *agent;
	struct ledger_settings settings; /* see rig_configure() */
	struct cabling_plan plan;
	struct rig_device devices[MOST_DEVICES];
	size_t device_count;

	struct rig_device *master; /* where the master subnet manager runs, or NULL */
	const char *open_failure;  /* why the local port cannot be opened, or NULL */
	bool collector_hangs;      /* the subnet's */

	struct event events[32]; /* of the last sweep, from all three ledgers */
	size_t event_count;
} rig;

extern struct rig_device *spine1, *spine2, *leaf1, *leaf2, *cn[HOSTS + 1];

/* Builds the subnet above, which no ledger has seen yet. */
void rig_build(void);
void rig_free(void);

/* Replaces the model and the ledgers with empty ones. */
void rig_start_afresh(void);

/* Gives rig.settings to the ledgers, as a reload does. */
void rig_configure(void);

/* Moves the clock, then sweeps the subnet, this host and the daemon itself. */
void rig_sweep(msec_t elapsed);

struct rig_device *add_device(enum chip_kind kind, const char *description);

/* Cables two ports and brings the link up. Whatever either led to before loses its link. */
void join(struct rig_device *a, unsigned a_port, struct rig_device *b, unsigned b_port);

extern const struct module_range {
	float low, normal, high;
} module_ranges[MONITOR_COUNT];

/* Puts a healthy module with this serial number into the port's cage. */
void plug(struct rig_port *port, enum cable_medium medium, const char *serial);

/* From now on the port counts errors at these rates, the raw ones evenly on its lanes. */
void receive(struct rig_port *port, double raw, double effective, double symbol);

/* These change both ends of a link. */
void set_state(struct rig_device *device, unsigned port, enum port_state state);
void set_rate(struct rig_device *device, unsigned port, unsigned lanes, enum link_speed speed);
void unplug(struct rig_device *device, unsigned port);
void replug(struct rig_device *device, unsigned port);

/* The same for all of a device's links. */
void power_off(struct rig_device *device);
void power_on(struct rig_device *device);

#endif
