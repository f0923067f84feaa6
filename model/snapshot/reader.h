/* How outputs read the model: one snapshot, at one moment. A reading that is unavailable, stale
 * (three periods old) or from a device that has since become unreachable is returned as false, NULL
 * or NAN. Pointers are borrowed and valid until the reader is closed. Any thread; no locks. */
#ifndef IBMOND_MODEL_SNAPSHOT_READER_H
#define IBMOND_MODEL_SNAPSHOT_READER_H

#include "model/snapshot/snapshot.h"

struct reader {
	const struct snapshot *snapshot;
	msec_t now;
};

/* Ends what reader_open() in model/model.h began. */
void reader_close(struct reader *reader);

/* A port's state in one word. IBMOND-MIB serves these numbers plus one. */
enum port_condition {
	PORT_UNKNOWN,
	PORT_UP,       /* Active */
	PORT_STARTING, /* the link is up and waits for the subnet manager */
	PORT_DOWN,     /* it has had a link */
	PORT_UNUSED,   /* it has never been seen with one */
	PORT_DISABLED,
	PORT_NO_LINK, /* like PORT_UNUSED, but it has a module, and its firmware names an obstacle
		       */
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

/* A source is sweeping if a sweep ended within three intervals, and fresh if such a sweep could
 * read. It is collecting if it is fresh and its last sweep was not blocked, as by losing its port.
 * Its counts of links and unreachable devices are valid only then. */
bool reader_view_is_sweeping(const struct reader *reader, const struct view *view);
bool reader_view_is_fresh(const struct reader *reader, const struct view *view);
bool reader_view_is_collecting(const struct reader *reader, const struct view *view);
enum health reader_view_health(const struct reader *reader, const struct view *view);
enum health reader_overall_health(const struct reader *reader);
const struct subnet_manager *reader_manager(const struct reader *reader, const struct view *view);

const struct view *reader_view_of(const struct reader *reader, const struct chip *chip);

/* The stored status, however old. For model/ only: outputs use the functions below. */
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

/* 0 while the link is unknown, because an old LID may belong to another port by now. */
uint16_t reader_lid(const struct reader *reader, const struct port *port);

/* Returns whether it is known. If not, *degraded is false. */
bool reader_degraded(const struct reader *reader, const struct port *port, bool *degraded);

/* By the last reading, however old. */
bool reader_was_disabled(const struct reader *reader, const struct port *port);

enum port_time {
	LINK_CHANGED_AT,
	COUNTERS_READ_AT,
	DETAILS_READ_AT,
	DISCONTINUITY_AT, /* when a total may have gone back */
};

/* 0 if it has not happened since start-up. */
msec_t reader_port_time(const struct reader *reader, const struct port *port, enum port_time which);

/* A total that never goes back; data is in octets. */
bool reader_counter(const struct reader *reader, const struct port *port, enum counter counter,
		    uint64_t *total);

/* The counters, among those that are known, whose hardware has stopped at its maximum. */
counter_set reader_saturated(const struct reader *reader, const struct port *port);

/* NULL if stale. A negative member is unknown. */
const struct traffic_rate *reader_rate(const struct reader *reader, const struct port *port,
				       enum direction direction);

/* Percent of the link's data rate; NAN if unknown. */
float reader_utilization(const struct reader *reader, const struct port *port,
			 enum direction direction);

const struct lane_totals *reader_lanes(const struct reader *reader, const struct port *port);
const struct driver_counters *reader_port_driver_counters(const struct reader *reader,
							  const struct port *port);

/* reader_cable() also describes an empty cage, for which reader_module() is NULL.
 * reader_last_cable() is the last reading, however old: use it to list things, not for values. */
const struct cable *reader_cable(const struct reader *reader, const struct port *port);
const struct cable *reader_module(const struct reader *reader, const struct port *port);
const struct cable *reader_last_cable(const struct reader *reader, const struct port *port);
const struct cable_verdict *reader_cable_verdict(const struct reader *reader,
						 const struct port *port);
const struct bit_error_rates *reader_error_rates(const struct reader *reader,
						 const struct port *port);

/* NULL unless the link is up. The second is by enum error_rate; see phy_limits(). */
const struct phy_status *reader_phy(const struct reader *reader, const struct port *port);
const float *reader_error_limits(const struct reader *reader, const struct port *port);

/* See port_title(). */
const char *reader_port_title(const struct reader *reader, const struct port *port,
			      char title[PORT_NAME_SIZE]);

/* The last drop that the port's firmware has explained, however long ago; or NULL. */
const struct link_drop *reader_drop(const struct reader *reader, const struct port *port);

/* NULL unless the port has no link, and its firmware has lately said why. */
const struct link_obstacle *reader_obstacle(const struct reader *reader, const struct port *port);

/* A chip's own part number, firmware and so on, as last read. Never NULL. */
const struct nameplate *reader_chip_product(const struct reader *reader, const struct chip *chip);

enum chip_text {
	CHIP_MODEL,
	CHIP_BOARD_ID,
	CHIP_FIRMWARE,
	CHIP_REVISION,
	CHIP_SERIAL,
};

/* From the driver if the chip is in this host, else from its registers; "" if unknown. */
const char *reader_chip_text(const struct reader *reader, const struct chip *chip,
			     enum chip_text which);

/* For its lists, names and limits; never NULL. Take readings from the functions below. */
const struct hardware *reader_hardware(const struct reader *reader, const struct chassis *chassis);

/* A chassis is reachable if any of its chips is. Its health is that of its hardware and of its
 * chips themselves; the roll-up adds their ports and cables. */
enum reachability reader_chassis_reachability(const struct reader *reader,
					      const struct chassis *chassis);
enum health reader_chassis_health(const struct reader *reader, const struct chassis *chassis);
enum health reader_chassis_health_rollup(const struct reader *reader,
					 const struct chassis *chassis);
struct chassis_changes reader_chassis_changes(const struct reader *reader,
					      const struct chassis *chassis);
bool reader_chassis_uptime(const struct reader *reader, const struct chassis *chassis,
			   msec_t *uptime);

/* The sum over the supplies, and over the cable modules' ratings. NAN if unknown, as when a working
 * supply does not report its power. */
float reader_chassis_watts(const struct reader *reader, const struct chassis *chassis);
float reader_chassis_cable_watts(const struct reader *reader, const struct chassis *chassis);

/* Each takes the chassis that the item belongs to. Unknown, or NAN, once it is stale. */
bool reader_part_is_fresh(const struct reader *reader, const struct chassis *chassis,
			  const struct part *part);
enum part_state reader_part_state(const struct reader *reader, const struct chassis *chassis,
				  const struct part *part);
enum health reader_part_health(const struct reader *reader, const struct chassis *chassis,
			       const struct part *part);
float reader_sensor_value(const struct reader *reader, const struct chassis *chassis,
			  const struct sensor *sensor);
enum health reader_sensor_health(const struct reader *reader, const struct chassis *chassis,
				 const struct sensor *sensor);
enum redundancy_state reader_redundancy(const struct reader *reader, const struct chassis *chassis,
					enum redundancy_group group);

/* Whether a cable's reading with this stamp still holds. A dump's cables may be of another run. */
bool reader_cables_are_fresh(const struct reader *reader, unsigned source, struct stamp stamp);

#endif
