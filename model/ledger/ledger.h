/* What is known of one source, kept from sweep to sweep. The source's collector enters raw readings
 * here, and the ledger turns them into totals and rates. model/commit.h ends each sweep. Only one
 * thread uses a ledger. Text from devices may be entered unchecked: the ledger cleans it.
 *
 * The ledger owns all records. A collector gets a chip's record from ledger_hold_chip(). That
 * record and its ports' records stay valid, across commits, until the matching
 * ledger_release_chip(). A chip that is due to be forgotten stays listed while it is held. Destroy
 * a collector before its ledger. */
#ifndef IBMOND_MODEL_LEDGER_LEDGER_H
#define IBMOND_MODEL_LEDGER_LEDGER_H

#include "model/control/control.h"
#include "model/control/policy.h"
#include "model/objects/cabling_plan.h"
#include "model/objects/expectation.h"
#include "model/snapshot/view.h"
#include "util/map.h"

struct ledger;
struct chip_record;
struct port_record;

/* What is borrowed must stay valid until the ledger is configured again or freed. */
struct ledger_settings {
	msec_t interval;
	msec_t forget_after;          /* how long a lost device or link stays listed; 0 for ever */
	const struct map *names;      /* GUID to name, or NULL; borrowed */
	const char *host_name;        /* for SOURCE_HOST */
	struct profile_list profiles; /* borrowed */
	struct override_list overrides;          /* borrowed */
	const struct cabling_plan *cabling_plan; /* borrowed; NULL for no plan */
	struct expectation expected;             /* of this host, for SOURCE_HOST */
	struct host_group_list host_groups;      /* for SOURCE_FABRIC; borrowed */
	struct control *control;                 /* may be NULL */
	float cable_watts;     /* power budget of a cage that has no other; or 0 */
	const char *dump_path; /* borrowed; NULL unless the source is read from dumps */
	msec_t dump_max_age;   /* 0 for no limit */
};

struct ledger *ledger_new(enum source_kind kind, const char *name, unsigned source);
void ledger_configure(struct ledger *ledger, const struct ledger_settings *settings);
void ledger_free(struct ledger *ledger);

/* The collector updates these, except the number of sweeps, which the ledger counts. */
struct source_stats *ledger_stats(struct ledger *ledger);

/* The number that the ledger was made with. */
unsigned ledger_source(const struct ledger *ledger);

/* The control from the ledger's settings; may be NULL. */
struct control *ledger_control(const struct ledger *ledger);

/* Records why the collector cannot collect at all. NULL means that it can. */
void ledger_set_blocked(struct ledger *ledger, const char *reason);

/* The port that the collector reads the subnet through. */
void ledger_set_local_port(const struct port_record *port);

/* Marks the collector as blocked because this port's link is down. */
void ledger_set_local_port_down(struct port_record *port);

/* The partition of which the local port is only a limited member; 0 if it is a full member. */
void ledger_set_limited_pkey(struct ledger *ledger, uint16_t pkey);

/* For SOURCE_AGENT: why state is not being saved, or NULL. */
void ledger_set_save_failure(struct ledger *ledger, const char *reason);
void ledger_set_history_failure(struct ledger *ledger, const char *reason);

void ledger_set_manager(struct ledger *ledger, const struct subnet_manager *manager);

/* Finds or adds the chip's record, and enters the identity. Each hold needs its own release. */
struct chip_record *ledger_hold_chip(struct ledger *ledger, const struct chip_identity *identity);

/* chip may be NULL. First free whatever borrows the record, such as an inspector. */
void ledger_release_chip(struct chip_record *chip);

/* Finds or adds a port's record, which lasts as long as the chip's. */
struct port_record *ledger_port(struct chip_record *chip, unsigned number);

/* The GUID must be the one that the chip already has. */
void ledger_chip_identity(struct chip_record *chip, const struct chip_identity *identity);

/* Fills in the description that the chip with this GUID last had, if it is known. */
void ledger_recall_description(const struct ledger *ledger, struct chip_identity *identity);

/* Call it for each chip in every sweep. The commit marks all other chips unreachable. */
void ledger_chip_seen(struct chip_record *chip, msec_t now);

/* Drops a chip, without an alarm, at the first commit at which it is not held. Calling
 * ledger_chip_seen() before then cancels this. An unknown GUID is ignored. */
void ledger_forget(struct ledger *ledger, uint64_t guid);

/* The same for every adapter of this host whose device name is unwanted. */
void ledger_forget_devices(struct ledger *ledger, bool (*unwanted)(void *context, const char *name),
			   void *context);

/* The chip answers subnet management packets, but not counter queries. */
void ledger_chip_counters_unresponsive(struct chip_record *chip, bool unresponsive);

/* What is known so far of a chip's counter agent, before the collector is sure of a fault. */
enum agent_state {
	AGENT_ANSWERS,  /* or it cannot be asked */
	AGENT_SKIPPED,  /* the sweep ran out of time before it was asked */
	AGENT_UNPROBED, /* in this state and the next two, its last counter query went unanswered */
	AGENT_MISSES_SMPS,
	AGENT_ANSWERS_ONLY_SMPS,
	AGENT_STATE_COUNT
};

void ledger_chip_agent_state(struct chip_record *chip, enum agent_state state);

void ledger_chip_inventory(struct chip_record *chip, const struct adapter_inventory *inventory);
void ledger_port_identity(struct port_record *port, const struct port_identity *identity);
void ledger_port_interfaces(struct port_record *port, const struct ipoib_interface *interfaces,
			    size_t count);
void ledger_port_link(struct port_record *port, const struct link *link, struct stamp stamp);

/* The link is up, but the device at the far end does not answer. Also clears the next two. */
void ledger_port_neighbor_unresponsive(struct port_record *port, bool unresponsive);

/* The device at the far end gives the GUID of a device that was found elsewhere. */
void ledger_port_neighbor_duplicate(struct port_record *port, uint64_t guid);

/* The device at the far end is ignored because of a limit: a string literal such as "63 hops". */
void ledger_port_neighbor_excess(struct port_record *port, const char *limit);

/* Whether the port, or another plane of its cable, has ever had a link, also before a restart. */
bool ledger_port_was_up(const struct port_record *port);

/* Records a cable between a and b. Their former peers lose their links. */
void ledger_connect(struct port_record *a, struct port_record *b);

/* Replaces the group's readings: a counter that the sample lacks becomes unavailable. So does one
 * whose value cannot be true. The port's first such counter is returned by name, once, to be
 * logged; otherwise the result is NULL. */
const char *ledger_port_counters(struct port_record *port, enum counter_group group,
				 const struct counter_sample *sample, struct stamp stamp);

/* The narrow form of error counters that are read wide in each sweep. Call it before the sweep's
 * own reading is entered. */
void ledger_port_narrow_errors(struct port_record *port, const struct counter_sample *sample,
			       struct stamp stamp);

/* Those of them that are worth clearing: they are nearly full, and their wide form is idle. */
counter_set ledger_port_narrow_filling(const struct port_record *port);

/* PortSamplesControl's Tick, which gives the unit of PortXmitWait on all the chip's ports. */
void ledger_chip_wait_tick(struct chip_record *chip, uint8_t tick);

/* Whether a sample read at that time can follow the port's last one. It cannot if a counter fell,
 * if more data passed than the link can carry, or if the link went down in between. The cause may
 * be a clear or a restart, but also a reply from another port that has taken over the LID. */
bool ledger_port_continues(const struct port_record *port, const struct counter_sample *sample,
			   msec_t at);

/* Both copy the counters, which may be in any order. */
void ledger_chip_driver_counters(struct chip_record *chip, const struct driver_counter *counters,
				 size_t count, struct stamp stamp);
void ledger_port_driver_counters(struct port_record *port, const struct driver_counter *counters,
				 size_t count, struct stamp stamp);

/* Copies the path. Call it in every sweep that sees the adapter. */
void ledger_chip_pcie(struct chip_record *chip, const struct pcie_path *path, msec_t now);

struct lane_sample {
	uint8_t known; /* bit n is enum lane_counter n */
	uint32_t raw[LANE_COUNTER_COUNT][LANE_COUNT];
};

/* Call it whenever the port's detail counters are entered. */
void ledger_port_lanes(struct port_record *port, const struct lane_sample *sample);

/* Adds a second sample from the same sweep to the totals, and leaves the rates unchanged. */
void ledger_port_top_up(struct port_record *port, const struct counter_sample *sample);

/* Records that the collector has cleared these hardware counters, just after entering them. */
void ledger_port_cleared(struct port_record *port, counter_set counters);

/* Takes a reference. Its nameplate must be clean text already (PRODUCT_TEXT). */
void ledger_chip_equipment(struct chip_record *chip, const struct equipment *equipment);

/* Both copy their argument. The cable's text must be clean already. The result is the port's shared
 * copy, borrowed. */
const struct cable *ledger_port_cable(struct port_record *port, const struct cable *cable);

/* Says that the port's cable is about to be read, or with 0 that it no longer is. Until then, or
 * until that time at the latest, rules that need the cable's rating wait. */
void ledger_port_await_cable(struct port_record *port, msec_t until);
void ledger_port_error_rates(struct port_record *port, const struct bit_error_rates *rates);

void ledger_port_label(struct port_record *port, const char *label);
void ledger_port_fec(struct port_record *port, enum fec_mode mode);

/* A dump is entered between these two calls, with the stamp that the first returns. Every commit
 * then judges that dump, at the dump's time, so its chips need not be held or seen again. date is
 * in seconds since 1970, and must not be before ledger_last_date(). */
struct stamp ledger_begin_dump(struct ledger *ledger, int64_t date);
void ledger_end_dump(struct ledger *ledger, bool lists_managers);

/* Says when the dump's list of cables was written, which may be in another run; 0 if it has none.
 * Cables that were entered with neither that time nor the dump's become unknown. */
void ledger_end_dump_cables(struct ledger *ledger, msec_t written_at);

/* The date of the newest counters that are in the totals, also from before a restart; or 0. */
int64_t ledger_last_date(const struct ledger *ledger);

/* The time of the dump that was entered last; 0 if none was since start-up. */
msec_t ledger_dump_time(const struct ledger *ledger);

/* A dump's date on the daemon's clock. */
msec_t dump_moment(int64_t date);

/* The events of the last commit; valid until the next. The second function gives them their
 * sequence numbers in the journal. */
const struct event *ledger_events(const struct ledger *ledger, size_t *count);
void ledger_number_events(struct ledger *ledger, uint64_t first);

/* Likewise, the ends of silenced alarms that were never announced. Only the history gets them. */
const struct event *ledger_quiet_ends(const struct ledger *ledger, size_t *count);

#endif
