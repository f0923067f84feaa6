/* Follows waiting downstream to where it starts, from one sweep's counters and without routes. The
 * work is linear in the ports. Ledger's thread only; a forest is valid until the commit ends. */
#ifndef IBMOND_MODEL_RULES_CONGESTION_TREES_H
#define IBMOND_MODEL_RULES_CONGESTION_TREES_H

#include "model/ledger/record.h"
#include "model/objects/congestion.h"

/* A port that waits for less than this percentage of its time does not count as waiting, unless its
 * threshold is low. A full port that leads to a switch counts sooner: a bottleneck does not wait.
 */
#define NOTABLE_WAIT 10.0
#define NOTABLE_WAIT_IF_FULL 2.0

/* A port as a sender. */
struct egress {
	/* The caller sets these. */
	struct port_record *port;
	float threshold; /* of its link's alarm; only if it waits */
	bool waits;
	bool has_alarm; /* its link has; only if it waits or is nearly full */

	uint32_t tree; /* from 1; 0 if it is neither a root nor a victim */
	uint8_t cause; /* enum congestion_cause, of a root */
	uint8_t full_ports;
	bool is_root, is_in_loop;
};

struct forest {
	struct ledger *ledger;
	struct egress *ports;    /* parallel to the topology's */
	struct egress **members; /* of all trees; a victim comes after the port that it waits for */
	size_t member_count;
	uint32_t tree_count;
	struct full_traffic *full; /* by chip; only while it grows */
};

/* Takes a forest with its ledger and ports set. The caller frees members. */
void forest_grow(struct forest *forest);

static inline struct egress *forest_egress(const struct forest *forest,
					   const struct port_record *port)
{
	return &forest->ports[port->topo - forest->ledger->topology->ports];
}

/* Percent of its sending time that the port spent waiting; NAN unless this sweep measured it. */
double port_record_wait_share(const struct port_record *port);

/* Whether the port sent at nearly its link's rate in this sweep. With was_full, a little less will
 * do. */
bool port_record_is_full(const struct port_record *port, bool was_full);

/* Only for a switch's port that this sweep could not read. */
bool port_record_was_full_when_last_read(const struct port_record *port);

#endif
