#include "collectors/fabric/subnet.h"

#include <stdlib.h>

#include "util/alloc.h"

#define LONGEST_BACKOFF_SHIFT 5 /* 16 sweeps */

struct node *subnet_add_node(struct subnet *subnet, const struct chip_identity *identity)
{
	struct node *node = xcalloc(1, sizeof(*node));
	unsigned count = identity->port_count;

	node->subnet = subnet;
	node->identity = *identity;
	ledger_recall_description(subnet->ledger, &node->identity);
	node->record = ledger_hold_chip(subnet->ledger, &node->identity);
	node->ports = xcalloc(count, sizeof(*node->ports));
	node->endport_count = node_is_switch(node) ? 1 : count;
	node->endports = xcalloc(node->endport_count, sizeof(*node->endports));
	for (unsigned number = 1; number <= count; number++) {
		struct node_port *port = node_port(node, number);
		struct endport *endport = &node->endports[node_is_switch(node) ? 0 : number - 1];

		port->node = node;
		port->number = number;
		port->endport = endport;
		endport->node = node;
		if (!endport->first_port)
			endport->first_port = port;
		endport->last_port = port;
	}
	map_put(&subnet->nodes_by_guid, identity->guid, node);
	*ARRAY_APPEND(subnet->nodes, subnet->node_count) = node;
	return node;
}

void subnet_part(struct node_port *port)
{
	if (port->peer)
		port->peer->peer = NULL;
	port->peer = NULL;
}

void subnet_join(struct node_port *a, struct node_port *b)
{
	subnet_part(a);
	subnet_part(b);
	a->peer = b;
	b->peer = a;
}

static void free_far_end(struct node_port *port)
{
	if (!port->far_end)
		return;
	engine_cancel(port->node->subnet->engine, port->far_end);
	free(port->far_end);
	port->far_end = NULL;
}

static void free_idle_far_ends(struct node *node)
{
	FOR_EACH_NODE_PORT(port, node)
		if (!port->neighbor_backoff.trying)
			free_far_end(port);
}

static void free_node(struct node *node, void (*release)(struct node *node))
{
	struct subnet *subnet = node->subnet;

	engine_cancel(subnet->engine, &node->target);
	FOR_EACH_NODE_PORT(port, node) {
		subnet_part(port);
		free_far_end(port);
	}
	release(node);
	ledger_release_chip(node->record);
	map_remove(&subnet->nodes_by_guid, node->identity.guid);
	free(node->ports);
	free(node->endports);
	free(node);
}

void subnet_drop_nodes(struct subnet *subnet, bool all, void (*release)(struct node *node))
{
	size_t *next_to_probe = &subnet->agent_probes.next_node;
	size_t kept = 0;

	for (size_t i = 0; i < subnet->node_count; i++) {
		struct node *node = subnet->nodes[i];

		/* An agent that lost its turn would be reported an interval late. */
		if (*next_to_probe == i)
			*next_to_probe = kept;
		if (all || node->reached_at != subnet->walk) {
			free_node(node, release);
			continue;
		}
		free_idle_far_ends(node);
		subnet->nodes[kept++] = node;
	}
	subnet->node_count = kept;
}

msec_t port_period(const struct node_port *port, msec_t if_uncabled)
{
	msec_t interval = port->node->subnet->settings->interval;

	return port->is_cabled || if_uncabled < interval ? interval : if_uncabled;
}

size_t subnet_port_count(const struct subnet *subnet)
{
	size_t count = 0;

	for (size_t i = 0; i < subnet->node_count; i++)
		count += subnet->nodes[i]->identity.port_count;
	return count;
}

bool endport_is_reached(const struct endport *endport)
{
	const struct node *node = endport->node;
	const struct node_port *peer = endport->first_port->peer;

	if (node_is_switch(node) || endport_is_local(endport))
		return node->reached_at == node->subnet->walk;
	return peer && peer->node->reached_at == node->subnet->walk;
}

static bool has_active_port(const struct endport *endport)
{
	for (const struct node_port *port = endport->first_port; port <= endport->last_port; port++)
		if (port->link.state == PORT_STATE_ACTIVE)
			return true;
	return false;
}

bool endport_has_route(const struct endport *endport)
{
	const struct endport *local = endport->node->subnet->local;

	/* Only SMPs cross a link that the subnet manager has not yet made active. */
	return local && endport->info.lid && endport_is_reached(endport) &&
	       has_active_port(endport) && has_active_port(local);
}

bool counters_are_readable(const struct endport *endport)
{
	const struct subnet *subnet = endport->node->subnet;

	return endport_has_route(endport) &&
	       (!subnet->limited_pkey || endport->is_full_member || endport_is_local(endport));
}

bool counters_may_be_asked(const struct endport *endport)
{
	return counters_are_readable(endport) && !endport->counters_suspended;
}

bool subnet_turn_has_come(const struct subnet *subnet, msec_t period, uint64_t salt)
{
	uint64_t sweeps = (uint64_t)(period / subnet->settings->interval);

	return sweeps < 2 || (subnet->sweep + (salt * 0x9e3779b97f4a7c15 >> 32)) % sweeps == 0;
}

void backoff_failed(struct backoff *backoff, const struct subnet *subnet)
{
	unsigned shift = backoff->failures < LONGEST_BACKOFF_SHIFT ? backoff->failures
								   : LONGEST_BACKOFF_SHIFT;

	/* The first retry follows this very sweep, and the second the next sweep. */
	backoff->retry_at = subnet->sweep + (1U << shift) / 2;
	backoff->failures += backoff->failures < UINT8_MAX;
}

bool backoff_is_due(const struct backoff *backoff, const struct subnet *subnet)
{
	return backoff->failures && !backoff->trying && subnet->sweep >= backoff->retry_at;
}
