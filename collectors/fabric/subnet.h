/* The graph of the nodes that the fabric collector can reach now, which the steps of a sweep share.
 * Lost nodes are kept only in the ledger. Only the collector's thread uses it. */
#ifndef IBMOND_COLLECTORS_FABRIC_SUBNET_H
#define IBMOND_COLLECTORS_FABRIC_SUBNET_H

#include "collectors/fabric/fabric.h"
#include "collectors/mad/attributes.h"
#include "collectors/mad/keys.h"

typedef uint32_t sweep_t; /* counts sweeps, or walks, from 1 */

/* Spaces out the probes of something unresponsive. Zeroed while it answers. */
struct backoff {
	uint8_t failures;
	bool trying;
	sweep_t retry_at;
};

/* A port with a LID and management agents: port 0 of a switch, or any port of an adapter. */
struct endport {
	struct node *node;
	struct node_port *first_port, *last_port; /* those whose counters it keeps */
	uint64_t guid;
	struct endport_info info;
	struct agent_address address;
	struct counter_plan plan;
	bool has_plan;
	bool has_wide;     /* it has ever answered PortCountersExtended */
	bool refused_wide; /* in this sweep */
	bool found_at_start;
	bool in_doubt;         /* its LID may now belong to another port */
	bool has_answered;     /* it has ever answered a counter query */
	bool alive;            /* it has answered an SMP since its counter queries began to fail */
	bool is_probed_by_lid; /* such a probe is outstanding */
	bool was_ignored;      /* a counter query was sent to it in vain since its last answer */
	bool missed_probe;     /* it missed the last SMP of a probe */
	bool membership_asked, is_full_member; /* partition.c; only while this host is limited */
	struct backoff counters_backoff;
	bool counters_suspended;         /* until a probe is answered */
	bool asked, answered;            /* in this sweep */
	uint8_t timeouts;                /* counter queries in a row, in this sweep */
	sweep_t verified_at;             /* the walk that last read its LID */
	struct detail_progress *details; /* details.c; NULL before the first round */
};

struct node_port {
	struct node *node;
	struct endport *endport;
	struct port_record *record;
	struct node_port *peer;    /* the far end, if identified and the link is up */
	struct link link;          /* as last read */
	struct node_port *claimed; /* the far end in an unsettled claim */
	struct link_ability ability;
	struct link fresh_link; /* between PortInfo and the reply that tells FDR10 from QDR */
	sweep_t read_at;        /* the walk in which this end was asked */
	sweep_t identified_at;  /* the walk in which the far end said what it is */
	sweep_t witnessed_at;   /* the walk in which it was read again to settle a claim */
	sweep_t disputed_at;    /* the walk in which the far end gave another device's GUID */
	uint8_t number;
	uint8_t neighbor; /* enum neighbor_state; only neighbor_event() changes it */
	bool counters_due;
	bool is_cabled;                  /* it has a link, or has had one */
	struct backoff neighbor_backoff; /* while the far end is unresponsive */
	struct mad_target *far_end;      /* the queue for queries to an unknown neighbour */
	struct reading *reading;         /* counters.c; valid until counters_end() */
	struct detail_sample *details;
};

struct node {
	struct subnet *subnet;
	struct chip_identity identity;
	struct chip_record *record;  /* held for as long as the node exists */
	struct inspector *inspector; /* NULL unless it is Mellanox's */
	struct mad_target target;
	struct route route;      /* of a switch or the local node; others use a peer's */
	struct node_port *ports; /* from port 1 on */
	struct endport *endports;
	size_t endport_count;
	sweep_t reached_at;     /* the last walk that reached it */
	sweep_t asked_at;       /* the last walk that sent it NodeInfo */
	sweep_t unanswered_at;  /* the last walk in which it did not answer that */
	sweep_t reread_at;      /* the last walk that reread its name and all its ports */
	sweep_t failed_at;      /* the last walk in which it, or the route to it, failed half way */
	sweep_t missed_at;      /* the last walk that lost a PortInfo and could not go on */
	sweep_t mlnx_missed_at; /* the last walk in which the FDR10 query timed out */
	uint8_t mlnx_timeouts;  /* such walks in a row */
	bool lacks_mlnx_port_info;
};

/* Work between sweeps that goes through all nodes in turn, a few at a time. */
struct background_job {
	size_t next_node;  /* modulo the number of nodes */
	size_t nodes_left; /* to visit before the next sweep */
	unsigned running;
};

struct subnet {
	struct collector collector;
	const struct fabric_settings *settings;
	struct ledger *ledger;
	const stop_flag *stop;
	struct keys *keys;
	struct channel_settings port_choice;
	sweep_t opened_at;
	struct channel *channel; /* NULL while the port is not open */
	struct engine *engine;
	struct map nodes_by_guid;
	struct node **nodes;
	size_t node_count;
	struct endport *local; /* NULL unless it answered in this walk */
	unsigned local_planes; /* its node's ports up to this are its planes; or 0 */
	struct mad_target local_target;
	struct claim *claims; /* walk_neighbors.c; those of this walk */
	size_t claim_count;
	uint16_t limited_pkey; /* partition.c; 0 while this host is a full member */
	sweep_t sweep;
	sweep_t walk;
	bool names_are_due;             /* the next sweep rereads every description */
	bool reread_all;                /* this walk rereads every node */
	bool addresses_moved;           /* a LID has changed, so any other may have */
	bool must_walk_again;           /* the subnet may have changed under this walk */
	bool may_abandon_walk;          /* another walk can follow in this sweep */
	bool walk_is_abandoned;         /* its requests fail unsent, and prove nothing */
	unsigned failed_nodes;          /* that have stopped answering during this walk */
	struct counter_round *counters; /* counters.c; NULL between sweeps */
	struct manager_query *manager;  /* manager.c */
	struct background_job agent_probes, neighbor_probes, details, inspections;
	struct background_job explanations; /* inspections.running counts its inspectors too */
	unsigned probes_by_lid; /* probes.c: those of agent_probes that hold no SMP slot */
	msec_t next_sweep_at;
	size_t ports_to_detail; /* details.c: how many more it may start on before the next sweep */
};

struct node *subnet_add_node(struct subnet *subnet, const struct chip_identity *identity);

/* Set and clear peer, at both ends of a link. */
void subnet_join(struct node_port *a, struct node_port *b);
void subnet_part(struct node_port *port);

/* Frees the nodes that the last walk did not reach, or with all, every node. release is called for
 * each, after its requests have been cancelled, to free what the other files keep in it. */
void subnet_drop_nodes(struct subnet *subnet, bool all, void (*release)(struct node *node));

static inline struct node_port *node_port(const struct node *node, unsigned number)
{
	return &node->ports[number - 1];
}

#define FOR_EACH_NODE_PORT(port, node)                                                             \
	for (struct node_port * (port) = (node)->ports;                                            \
	     (port) < (node)->ports + (node)->identity.port_count; (port)++)

static inline bool node_is_switch(const struct node *node)
{
	return node->identity.kind == CHIP_SWITCH;
}

/* Whether packets leave this host by the endport: the local port, or another of its planes. */
static inline bool endport_is_local(const struct endport *endport)
{
	const struct subnet *subnet = endport->node->subnet;

	return endport == subnet->local || (subnet->local && endport->node == subnet->local->node &&
					    endport->first_port->number <= subnet->local_planes);
}

/* Whether the walk can go on through this port. Adapters do not forward. */
static inline bool port_leads_on(const struct node_port *port)
{
	return node_is_switch(port->node) || endport_is_local(port->endport);
}

/* The time between two readings of the port: the sweep interval if it is cabled. */
msec_t port_period(const struct node_port *port, msec_t if_uncabled);

size_t subnet_port_count(const struct subnet *subnet);
bool endport_is_reached(const struct endport *endport);

/* Whether the endport has a unicast LID, and active links lead to it. */
bool endport_has_route(const struct endport *endport);

/* The same, and the partition lets a request addressed by LID reach it. */
bool counters_are_readable(const struct endport *endport);

/* The same, and its counter queries are not suspended. */
bool counters_may_be_asked(const struct endport *endport);

/* True in one sweep of each period. salt picks that sweep, to spread the load. */
bool subnet_turn_has_come(const struct subnet *subnet, msec_t period, uint64_t salt);

void backoff_failed(struct backoff *backoff, const struct subnet *subnet);
bool backoff_is_due(const struct backoff *backoff, const struct subnet *subnet);

#endif
