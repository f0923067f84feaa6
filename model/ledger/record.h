/* The inside of a ledger. Only model/ and the state store, which saves and restores records, look
 * at it; collectors use ledger.h. */
#ifndef IBMOND_MODEL_LEDGER_RECORD_H
#define IBMOND_MODEL_LEDGER_RECORD_H

#include "model/ledger/drops.h"
#include "model/ledger/fault_log.h"
#include "model/ledger/ledger.h"
#include "model/ledger/narrow_errors.h"
#include "model/ledger/phy.h"
#include "model/ledger/window_count.h"
#include "util/prefix_index.h"

/* How a port's record differs from its saved row. */
enum unsaved {
	UNSAVED_NOTHING,
	UNSAVED_TOTALS, /* only in totals; the urgent ones are in unsaved_counters too */
	UNSAVED_URGENT, /* in something else, which must be saved before it is published */
};

/* Where a chip sits, as assemble/directors.c finds. A chip outside any director has its own GUID as
 * chassis_guid, and no slot. */
struct placement {
	uint64_t chassis_guid;
	uint8_t slot_kind; /* enum slot_kind */
	uint8_t slot;
	uint8_t position;
	uint8_t plane;          /* from 1, as assemble/planes.c finds; or 0 */
	uint8_t board_speed;    /* enum link_speed; only for Voltaire's boards */
	bool is_displaced;      /* it claims a slot that another chip holds */
	bool is_replaced;       /* it is displaced and lost, and the other chip is reachable */
	bool keeps_own_chassis; /* see assemble/own_chassis.h */
	char model[ID_SIZE];
	char name[ID_SIZE]; /* of the chassis, from the chip's description */
};

struct port_record {
	struct chip_record *chip;
	struct port_record *peer;
	struct port_record *next_plane; /* this and plane are as in the last topology built */
	struct port *topo;              /* in the ledger's topology, while it has one */
	struct port_identity identity;
	struct ipoib_interface *interfaces;
	unsigned interface_count;
	float wait_share; /* percent of its sending time spent waiting, as last known; or NAN */
	struct port_status status;
	uint64_t raw[COUNTER_COUNT]; /* the last value of each hardware counter */
	counter_set ever_read;
	counter_set wide;             /* last read from a 64-bit counter */
	counter_set found_saturated;  /* full ever since their first reading after start-up */
	counter_set doubted;          /* their last value could not be true */
	uint64_t counted_in;          /* the sweep that last read its main counters */
	struct narrow_errors *narrow; /* NULL unless it is read in both widths */
	/* Restored after a crash and not read since, so the total may be below one already
	 * published. */
	counter_set may_lag;
	counter_set unsaved_counters; /* must be saved before they are published */
	msec_t down_since;            /* when its link went down; 0 if up or never up */
	msec_t cable_awaited_until;
	struct drop_watch drops;
	struct phy_window *phy; /* or NULL */
	struct light_trend light;
	uint32_t last_serial; /* a hash of the last one that was read in its cage; or 0 */
	bool has_new_cable;   /* either end has shown another serial since the last commit */
	struct window_count *window_counts;
	struct link_end usual_peer;     /* a different peer raises peer_changed */
	const char *neighbor_excess;    /* the limit for which the far end is ignored; or NULL */
	uint64_t duplicate_guid;        /* another device's GUID, if the far end gives one; or 0 */
	unsigned missed_rate;           /* the expect_rate that it runs below; or 0 */
	struct link sister_link;        /* of a sister card that is far faster; or zeroes */
	uint8_t best_lanes, best_speed; /* of the highest data rate that it has run at */
	bool has_accepted_rate;         /* an operator accepted those two as the expected rate */
	bool just_accepted;             /* an operator accepted the link in this commit */
	uint8_t number;
	uint8_t plane;
	uint8_t unsaved; /* enum unsaved */
	bool lanes_unsaved;
	bool has_untimed_counts; /* its windows lack errors or flaps from before the last start */
	bool neighbor_unresponsive;
	bool has_wait_share; /* its last two readings gave wait_share */
	bool doubt_was_reported;
};

/* What a chip has from the devices that it replaced; see rules/succession.h. */
struct inheritance {
	uint64_t formers[MOST_FORMERS];
	/* The last one's name, which the chip bears for as long as it has this description. */
	char name[NAME_SIZE];
	char description[DESCRIPTION_SIZE];
};

struct chip_record {
	struct ledger *ledger;
	struct chip_identity identity;
	struct adapter_inventory *inventory;
	struct chip *topo; /* in the ledger's topology, while it has one */
	struct placement placement;
	uint64_t remembered_chassis;     /* the GUID chosen for a chassis that has none; saved */
	struct inheritance *inherited;   /* NULL unless it has replaced a device; saved */
	struct chip_record *predecessor; /* this and the next are set anew in each commit */
	struct chip_record *successor;
	bool succession_was_told;
	struct chip_status status;
	const struct equipment *equipment; /* or NULL; status.product points into it */
	struct port_record **ports;        /* by number; NULL for those never seen */
	size_t port_slots;
	struct window_count *pcie_errors; /* by enum pcie_error */
	msec_t booted_at, uptime_read_at; /* from the last reading of a switch's uptime */
	msec_t restarted_at;              /* when the uptime last showed a restart */
	msec_t missed_at;                 /* the last sweep that this host's sysfs lacked it in */
	uint64_t host_key;                /* for which expected was looked up; or 0 */
	uint64_t unanswered_in;           /* the sweep since which it gives no counters; or 0 */
	struct expectation expected;      /* of its host, from the [hosts] sections */
	unsigned holds;                   /* by collectors; a held record is never freed */
	uint16_t tick_symbols;            /* symbol times in a tick of PortXmitWait; or 0 */
	uint8_t agent_state;              /* enum agent_state */
	bool unsaved;
	bool seen; /* in this sweep */
	bool counters_unresponsive;
	bool explains_drops;   /* its firmware answered when it was last asked about a drop */
	bool may_want_drops;   /* false if no port has drops.is_wanted */
	bool forget;           /* drop it once it is not held, unless it is seen first */
	bool hardware_changed; /* its chassis's hardware must be rebuilt */
};

/* A bay that has been seen with a part in it, now or before a restart. */
struct filled_bay {
	struct part_ref ref, mounted_on;
	char name[ITEM_NAME_SIZE];
};

struct chassis_record {
	uint64_t guid;
	const struct chassis *topo;        /* NULL once it has left the topology */
	const struct equipment *equipment; /* from its management module, or the host's own */
	char *failure;                     /* why that cannot be read, or NULL */
	const struct hardware *hardware;
	uint8_t health; /* enum health, from its own alarms */
	bool accepted;  /* an operator accepted its empty bays in this commit */
	struct filled_bay *bays;
	size_t bay_count;
	bool bays_unsaved;
	struct chassis_changes changes;
	uint64_t ports_hash, entities_hash; /* 0 before the first view */
	bool is_lone_chip;                  /* as of its hardware; see assemble/update_hardware.c */
	bool reported;                      /* in this sweep */
	bool changed;
};

struct ledger {
	enum source_kind kind;
	char name[ID_SIZE];
	unsigned source;
	struct ledger_settings settings;
	struct source_stats stats;
	struct subnet_manager manager;
	uint64_t master, former_master; /* port GUIDs */
	msec_t master_changed_at;
	msec_t read_at; /* see struct view */
	msec_t dump_at; /* see ledger_dump_time() */
	msec_t dump_cables_at;
	msec_t dump_gap;               /* between the last two dumps; or 0 */
	int64_t last_date;             /* see ledger_last_date() */
	bool manager_is_unread;        /* the dump did not look for subnet managers */
	struct stamp unanswered_stamp; /* see struct view */
	char blocked[ALARM_TEXT_SIZE]; /* why nothing can be collected, or "" */
	struct link_end local_port;    /* through which the subnet is read; zeroes if unknown */
	uint16_t limited_pkey;         /* of which that port is only a limited member; or 0 */
	const struct port_record *dead_local_port; /* set if a down link is why it is blocked */
	char save_failure[ALARM_TEXT_SIZE];
	char history_failure[ALARM_TEXT_SIZE];
	uint64_t name_hash;
	struct map chips_by_guid;
	struct map chassis_by_guid;
	struct chip_record **chips; /* by GUID whenever topology is not NULL */
	size_t chip_count;
	const struct topology *topology; /* NULL while it needs rebuilding */
	struct map conditions;           /* struct condition, by alarm id */
	bool alarms_unsaved;             /* also set when the master or a chassis's bays changed */
	bool topology_is_new;            /* hardware still points into the former topology */
	bool plan_is_stale;
	struct silence_index silences;       /* as of the last commit */
	struct selector *overrides;          /* of settings.overrides; NULL if there are none */
	struct prefix_index host_groups;     /* of settings.host_groups */
	const struct congestion *congestion; /* as of the last commit; or NULL */
	struct lineages lineages;            /* as of the last commit */
	/* Shared: settings.cabling_plan by present GUIDs; or NULL. */
	const struct cabling_plan *plan;
	uint64_t plan_lineages; /* their hash when it was resolved */
	struct fault_log faults;
	struct event *events;
	size_t event_count;
	struct event *quiet_ends; /* see ledger_quiet_ends() */
	size_t quiet_end_count;
	uint64_t *forgotten; /* GUIDs of dropped chips that are still in saved state */
	size_t forgotten_count;
};

/* Finds or adds a record without holding it, so the next commit may free it. */
struct chip_record *ledger_chip(struct ledger *ledger, const struct chip_identity *identity);

/* The port after this one, or with NULL the first; NULL after the last. */
struct port_record *chip_record_next_port(const struct chip_record *chip,
					  const struct port_record *port);

/* NULL if it has never been seen. */
static inline struct port_record *chip_record_port(const struct chip_record *chip, unsigned number)
{
	return number < chip->port_slots ? chip->ports[number] : NULL;
}

#define FOR_EACH_PORT(port, chip)                                                                  \
	for (struct port_record * (port) = chip_record_next_port(chip, NULL); (port);              \
	     (port) = chip_record_next_port(chip, port))

void chip_record_free(struct chip_record *chip);

/* Finds or adds a chassis's record. The next commit frees it unless the topology has the
 * chassis. */
struct chassis_record *ledger_chassis_record(struct ledger *ledger, uint64_t guid);
void chassis_record_free(void *pointer);

/* Makes a port and its peer forget their link and its history. */
void port_record_retire_link(struct port_record *port);

/* Sets wait_share, and the lost bandwidth if that can be known, from one interval's growth. */
void port_record_waited(struct port_record *port, double ticks, double bytes_sent, msec_t elapsed);

/* Its saturated counters, except PortXmitWait: ordinary traffic fills that one's 32 bits. */
static inline counter_set port_record_alarmingly_full(const struct port_record *port)
{
	return port->status.saturated & ~COUNTER_BIT(COUNTER_TX_WAIT);
}

/* Whether it has something that must be saved before it is published. */
static inline bool port_record_is_urgent(const struct port_record *port)
{
	return port->unsaved == UNSAVED_URGENT || port->unsaved_counters || port->lanes_unsaved;
}

/* Adds the growth of transport_counters to the port's windows. Call it before the port's driver
 * counters are replaced with these. */
void port_record_count_transport_errors(struct port_record *port,
					const struct driver_counter *counters, size_t count,
					msec_t now);

/* Sets each end's usual_peer to its current peer. */
void port_record_accept_peer(struct port_record *port);

/* A director's router counts, whatever kind of node it is. */
static inline bool chip_record_is_lost_switch(const struct chip_record *chip)
{
	return chip->status.lost_at &&
	       (chip->identity.kind == CHIP_SWITCH || chip->placement.slot_kind);
}

/* Marks the chips and counters of the last dump as read in this sweep. */
void ledger_repeat_dump(struct ledger *ledger);

/* Discards the topology, so that ledger_topology() rebuilds it. */
void ledger_topology_changed(struct ledger *ledger);

/* chip must be in the ledger's current topology. */
struct chip_record *ledger_chip_record(const struct ledger *ledger, const struct chip *chip);

/* Whether that bay has ever been seen filled. */
bool chassis_record_had_part(const struct chassis_record *record, struct part_ref ref);

/* Drops the equipment of each chassis for which none was entered in this sweep. */
void ledger_drop_unreported_equipment(struct ledger *ledger);

#endif
