/* Where congestion starts, and which ports wait because of it, as one sweep found. Shared
 * (util/shared.h). Its ports are in the topology of the view that holds it. */
#ifndef IBMOND_MODEL_OBJECTS_CONGESTION_H
#define IBMOND_MODEL_OBJECTS_CONGESTION_H

#include "model/objects/cabling_plan.h"
#include "util/clock.h"
#include "util/map.h"

enum congestion_cause {
	ROOT_UNKNOWN,       /* the counters do not tell */
	ROOT_SLOW_RECEIVER, /* a host gives no credits */
	ROOT_MANY_SENDERS,  /* the link to a host is full */
	ROOT_FULL_LINK,     /* a link between switches is full */
	ROOT_DEGRADED_LINK, /* a link of either kind is full, and slower than it should be */
	ROOT_CREDIT_LOOP,   /* ports wait for each other in a cycle */
	ROOT_CAUSE_COUNT
};

/* The sending end of a link. */
struct congested_port {
	struct link_end end;
	float wait_percent; /* of the time in which it has data; NAN if unknown */
	bool is_in_loop;
};

/* The ports that wait for one root, or for several on one switch: counters cannot tell which output
 * of a switch an input waits for. Each waiting port is in one tree. */
struct congestion_tree {
	struct congested_port *victims; /* nearest first */
	size_t victim_count;
	size_t root_count;
	char *hosts; /* those among the victims, as a host list; or NULL */
};

struct congestion_root {
	struct congested_port at;
	enum congestion_cause cause;
	const struct congestion_tree *tree;
	unsigned full_ports; /* for ROOT_UNKNOWN: among which this is only a guess; or 0 */
	/* What it and its victims lose. Roots with one tree have equal parts of the victims' loss.
	 * NAN if no port's loss is known. */
	double lost_bits_per_second;
	bool loss_is_partial;        /* some port's loss is not known */
	struct congested_port worst; /* the port that is furthest above its limit */
	double limit;                /* of that port, in percent */
	msec_t since;                /* when the congestion began, here or at an earlier root */
	struct link_end earlier;     /* a former root whose alarm stands for this one; or zeroes */
	uint64_t
		alarm_ids[4]; /* that its alarm can have: at either end of its link, then of that */
};

struct congestion {
	struct congestion_root *roots; /* those above their limit, by loss, highest first */
	size_t root_count;
	size_t measured, unmeasured; /* active ports whose waiting is known, and is not */
	struct map roots_by_port;    /* for the rule */
	struct congestion_tree *trees;
	size_t tree_count;
};

#endif
