/* The inside of a ledger. Only model/ and the state store, which saves and restores records, look
 * at it; collectors use ledger.h. */
#ifndef IBMOND_MODEL_RECORD_H
#define IBMOND_MODEL_RECORD_H

#include "model/ledger.h"

/* How a record differs from its saved copy. */
enum unsaved {
	UNSAVED_NOTHING,
	UNSAVED_TRAFFIC, /* only totals that the hardware can give again after a crash */
	UNSAVED_URGENT,  /* something that must be saved before it is published */
};

typedef uint32_t alarm_set; /* bit n is enum alarm_kind n */

struct port_record {
	struct chip_record *chip;
	struct port_record *peer;
	struct port_identity identity;
	struct ipoib_interface *interfaces;
	size_t interface_count;
	struct port_status status;
	uint64_t raw[COUNTER_COUNT]; /* the hardware's last values */
	counter_set ever_read;
	counter_set wide;
	counter_set found_saturated; /* since the first reading after start-up */
	msec_t down_since;           /* 0 unless it was up and is not */
	alarm_set alarms;
	uint8_t number;
	uint8_t unsaved; /* enum unsaved */
	bool neighbor_silent;
	bool saved_before_crash; /* its restored traffic totals may lag what was published */
};

struct chip_record {
	struct ledger *ledger;
	struct chip_identity identity;
	struct adapter_inventory *inventory;
	struct chip_status status;
	struct port_record **ports; /* by number; NULL for those never seen */
	size_t port_slots;
	alarm_set alarms;
	bool unsaved;
	bool seen; /* in this sweep */
	bool counters_silent;
	bool forget;
};

struct ledger {
	enum source_kind kind;
	char name[ID_SIZE];
	unsigned source;
	struct ledger_settings settings;
	struct source_stats stats;
	struct subnet_manager manager;
	char blocked[ALARM_TEXT_SIZE];
	struct map chips_by_guid;
	struct chip_record **chips; /* by GUID whenever topology is not NULL */
	size_t chip_count;
	const struct topology *topology; /* NULL while it needs rebuilding */
	alarm_set alarms;                /* of the source as a whole */
	struct map active_alarms;        /* by id */
	struct event *events;
	size_t event_count;
	uint64_t *forgotten; /* GUIDs that have been dropped here but not yet in saved state */
	size_t forgotten_count;
};

/* The port after this one, or with NULL the first; NULL after the last. */
struct port_record *chip_record_next_port(const struct chip_record *chip,
					  const struct port_record *port);

#define FOR_EACH_PORT(port, chip)                                                                  \
	for (struct port_record * (port) = chip_record_next_port(chip, NULL); (port);              \
	     (port) = chip_record_next_port(chip, port))

void chip_record_name(const struct chip_record *chip, char name[NAME_SIZE]);
void chip_record_free(struct chip_record *chip);

/* Makes a port, and the one that it was joined to, forget their link. */
void port_record_retire_link(struct port_record *port);

void ledger_topology_changed(struct ledger *ledger);

/* Sorts the chips and lays them out as a new topology (shape.c). */
const struct topology *ledger_build_topology(struct ledger *ledger);

/* Raises and clears alarms, and sets every record's health (rules.c). */
void ledger_judge(struct ledger *ledger, const struct snapshot *others, msec_t now);

/* What the ledger holds, as a view that is dated swept_at (commit.c). */
const struct view *ledger_view(struct ledger *ledger, msec_t swept_at);

#endif
