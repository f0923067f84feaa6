/* How outputs read the model: one snapshot, judged at one moment. A reading that is unavailable or
 * stale (three periods old) comes back as false or NULL, never as a number. Pointers are borrowed
 * and hold until the reader is closed. Any thread; no locks. */
#ifndef IBMOND_MODEL_READER_H
#define IBMOND_MODEL_READER_H

#include "model/snapshot.h"

struct reader {
	const struct snapshot *snapshot;
	msec_t now;
};

struct reader reader_open(struct model *model, msec_t now);
void reader_close(struct reader *reader);

/* A port's state in one word. IBMOND-MIB serves these numbers plus one. */
enum port_condition {
	PORT_UNKNOWN,
	PORT_UP,       /* Active */
	PORT_STARTING, /* the link is up and waits for the subnet manager */
	PORT_DOWN,     /* it has had a link */
	PORT_UNUSED,   /* it has never been seen with one */
	PORT_DISABLED,
	PORT_CONDITION_COUNT
};

/* IBMOND-MIB serves these numbers plus one. */
enum reachability {
	REACH_UNKNOWN, /* its collector has not looked lately */
	REACH_REACHABLE,
	REACH_UNREACHABLE,
	REACH_COUNT
};

extern const char *const port_condition_names[PORT_CONDITION_COUNT];
extern const char *const reachability_names[REACH_COUNT];

/* False once the source has missed three sweeps, and before its first. */
bool reader_view_is_fresh(const struct reader *reader, const struct view *view);
enum health reader_view_health(const struct reader *reader, const struct view *view);
enum health reader_overall_health(const struct reader *reader);
const struct subnet_manager *reader_manager(const struct reader *reader, const struct view *view);

/* For times and flags. Take readings from the functions below. */
const struct view *reader_view_of(const struct reader *reader, const struct chip *chip);
const struct chip_status *reader_chip_status(const struct reader *reader, const struct chip *chip);
const struct port_status *reader_port_status(const struct reader *reader, const struct port *port);

enum reachability reader_reachability(const struct reader *reader, const struct chip *chip);
enum health reader_chip_health(const struct reader *reader, const struct chip *chip);
enum health reader_chip_health_rollup(const struct reader *reader, const struct chip *chip);
const struct driver_counters *reader_chip_driver_counters(const struct reader *reader,
							  const struct chip *chip);

/* The far end, also while the link is down; NULL if none is known. */
const struct port *reader_peer(const struct reader *reader, const struct port *port);

const struct link *reader_link(const struct reader *reader, const struct port *port);
enum port_condition reader_port_condition(const struct reader *reader, const struct port *port);
enum health reader_port_health(const struct reader *reader, const struct port *port);

/* A total that never goes back; data is in octets. */
bool reader_counter(const struct reader *reader, const struct port *port, enum counter counter,
		    uint64_t *total);

/* The counters, among those that are known, whose hardware has stopped at its maximum. */
counter_set reader_saturated(const struct reader *reader, const struct port *port);

/* Single members may still be unknown, which is negative. */
const struct traffic_rate *reader_rate(const struct reader *reader, const struct port *port,
				       enum direction direction);

const struct lane_totals *reader_lanes(const struct reader *reader, const struct port *port);
const struct driver_counters *reader_port_driver_counters(const struct reader *reader,
							  const struct port *port);

#endif
