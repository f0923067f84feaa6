/* What the three files of the walk share. The other steps of a sweep use walk.h. */
#ifndef IBMOND_COLLECTORS_FABRIC_WALK_STEPS_H
#define IBMOND_COLLECTORS_FABRIC_WALK_STEPS_H

#include "collectors/fabric/subnet.h"

static inline struct subnet *subnet_of(const struct node_port *port)
{
	return port->node->subnet;
}

static inline bool is_reached(const struct node *node)
{
	return node->reached_at == node->subnet->walk;
}

static inline bool is_rereading(const struct node *node)
{
	return node->reread_at == node->subnet->walk;
}

static inline bool is_due_for_reread(const struct node *node)
{
	const struct subnet *subnet = node->subnet;

	return !node->reread_at || subnet->reread_all ||
	       subnet_turn_has_come(subnet, subnet->settings->discovery_interval,
				    node->identity.guid);
}

/* Whether the request may have failed only because the walk was abandoned. */
static inline bool proves_nothing(const struct node *node, const struct reply *reply)
{
	return reply->kind == REPLY_NONE && node->subnet->walk_is_abandoned;
}

/* In walk.c. */

/* The node has stopped answering during this walk. Once several have, the walk is abandoned and
 * repeated, since each device on the broken routes would cost more timeouts. A node that also
 * failed in the last walk is faulty, and does not count. */
void walk_note_failure(struct node *node);

/* In walk_ports.c. */

/* Reads a node that has just answered NodeInfo. The ledger keeps the old description until a new
 * one comes, so that a lost reply does not rename the node. */
void walk_visit(struct endport *endport, bool reread);

/* Asks a device that has answered NodeInfo in this walk. */
void walk_ask_port_info(struct endport *endport, unsigned number,
			void (*done)(void *context, const struct reply *reply), void *context);

/* Reads the port's link, unless this walk has done so. */
void walk_read_port(struct node_port *port);

/* Enters the link at this end only. */
void walk_enter_link(struct node_port *port, const struct link *link, msec_t at);

/* Enters a link that has just been read, for both its ends, and follows it if it is up. */
void walk_take_link(struct node_port *port, const struct link *link, msec_t at);

/* In walk_neighbors.c. */

/* Sends NodeInfo to the far end, and visits what answers. */
void walk_identify_neighbor(struct node_port *port);

/* Finds or adds the node, and returns the port that answered. NULL if the node is beyond a limit,
 * or differs from the known node with its GUID. */
struct node_port *walk_admit(struct subnet *subnet, const struct node_info *info);

/* Takes each claim one step further; false if there were none. A device that is no longer at its
 * old place has moved. If it is still there and does not lead back to the claiming port, two
 * devices have its GUID, and the one that was known first keeps it. */
bool walk_settle_claims(struct subnet *subnet);
void walk_drop_claims(struct subnet *subnet);

#endif
