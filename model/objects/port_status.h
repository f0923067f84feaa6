/* What is known of a port at one moment. The ledger and each view have a copy for every port. What
 * seldom changes is in struct slow_status, which the copies share. */
#ifndef IBMOND_MODEL_OBJECTS_PORT_STATUS_H
#define IBMOND_MODEL_OBJECTS_PORT_STATUS_H

#include "model/objects/cable.h"
#include "model/objects/lanes.h"
#include "model/objects/link.h"
#include "model/objects/link_reason.h"
#include "model/objects/phy.h"
#include "model/objects/topology.h"

/* A driver's own counters, under the driver's names and with its values. Shared. */
struct driver_counters {
	struct stamp stamp;
	size_t count;
	struct driver_counter {
		char name[64];
		uint64_t value;
	} items[]; /* by name */
};

enum direction {
	DIRECTION_TX,
	DIRECTION_RX,
	DIRECTION_COUNT
};

#define UNKNOWN_RATE (-1.0F)

/* Averages between the last two readings. Negative means unknown. */
struct traffic_rate {
	float bits_per_second;
	float packets_per_second;
};

#define PORT_LABEL_SIZE 23

/* Shared (util/shared.h), and so is each block that it points to. Those may be NULL. */
struct slow_status {
	msec_t link_changed_at;  /* 0 if not since start-up */
	msec_t discontinuity_at; /* when a total may have gone back; 0 if not since start-up */
	struct stamp detail_stamp;
	counter_set impossible; /* their last value could not be true */
	const struct lane_totals *lanes;
	const struct driver_counters *driver_counters;
	const struct cable *cable;
	struct cable_verdict cable_verdict;
	struct bit_error_rates error_rates; /* stamp.at is 0 if there are none */
	const struct phy_status *phy;
	struct link_drop drop;
	struct link_obstacle obstacle;
	char label[PORT_LABEL_SIZE]; /* what the device calls the port, such as "1/32/2"; or "" */
	uint8_t fec;                 /* enum fec_mode */
};

/* A link's data rate against what the link should carry; see rules/degradation.c. */
enum rate_standing {
	RATE_AS_MEANT,
	RATE_AWAITS_CABLE, /* slower than its ends allow, and its cable has yet to be read */
	RATE_LIMITED,      /* slower than its ends allow, for a reason that is no fault */
	RATE_DEGRADED,
};

struct port_status {
	struct link link;
	struct stamp link_stamp;
	bool was_up;           /* ever, also before a restart */
	bool degraded;         /* up, but slower than it should be */
	uint8_t rate_standing; /* enum rate_standing */
	uint8_t health;        /* enum health, from its alarms */
	struct stamp main_stamp;
	counter_set known;              /* those that the last reading had */
	counter_set saturated;          /* those stuck at their maximum */
	uint64_t totals[COUNTER_COUNT]; /* these never go back; data is in octets */
	struct traffic_rate rates[DIRECTION_COUNT];
	float lost_bits_per_second; /* by waiting to send, in the same time; negative if unknown */
	const struct slow_status *slow; /* never NULL; a copy must take a reference */
};

static inline struct stamp port_status_stamp(const struct port_status *status,
					     enum counter_group group)
{
	return group == COUNTERS_MAIN ? status->main_stamp : status->slow->detail_stamp;
}

/* Adds another plane's link to a copy of a plane's status, to get the link of their whole cable. */
void port_status_add_plane(struct port_status *cable, const struct port_status *plane);

/* The port's name for people. Where a switch's own label differs from the port's number, it has
 * both: "port 63 (1/32/1)". Returns title. */
const char *port_title(const struct port *port, const struct port_status *status,
		       char title[PORT_NAME_SIZE]);

/* Whether text names this port of its chassis: its name, its title, its device's label with or
 * without the leading "1/", a director's slot and port as "3/17", or an adapter's "mlx5_0" or
 * "mlx5_0/1". With or_number, its number on the chip does too. Letter case, spaces and commas do
 * not count. */
bool port_is_called(const struct port *port, const struct port_status *status, const char *text,
		    bool or_number);

const struct slow_status *slow_status_new(void);

/* Copy on write: returns a slow_status that only this status uses, which may be changed until the
 * status is next copied. Pointers into the previous one may become invalid. */
struct slow_status *port_status_edit(struct port_status *status);

#endif
