/* Finds out what is at the far end of a link: a new device, a known one that may have moved, a
 * duplicate, or nothing that answers. */
#include "collectors/fabric/walk_steps.h"

#include <stdlib.h>

#include "collectors/fabric/inspections.h"
#include "collectors/fabric/neighbor.h"
#include "collectors/fabric/requests.h"
#include "util/alloc.h"

#define QUOTED(number) #number
#define TEXT_OF(limit) QUOTED(limit)

/* The far end of a new link gave the GUID of a known device, which has either moved or has a
 * duplicate. The claim is settled after the walk has looked for that device everywhere else. */
struct claim {
	struct node_port *port, *far;
	uint64_t port_guid;
	msec_t at;
	bool witness_asked;
};

static void on_neighbor(void *context, const struct reply *reply);

/* The limit that keeps a device out, or NULL. */
static const char *excess_of(const struct subnet *subnet, const struct chip_identity *identity)
{
	if (identity->port_count > MAX_PORTS)
		return TEXT_OF(MAX_PORTS) " ports on a device";
	if (subnet->node_count >= MAX_NODES && !map_get(&subnet->nodes_by_guid, identity->guid))
		return TEXT_OF(MAX_NODES) " devices in a subnet";
	return NULL;
}

static void refuse_neighbor(struct node_port *port, const char *limit)
{
	neighbor_event(port, ON_REJECTED);
	ledger_port_neighbor_excess(port->record, limit);
}

struct node_port *walk_admit(struct subnet *subnet, const struct node_info *info)
{
	struct node *node = map_get(&subnet->nodes_by_guid, info->identity.guid);

	if (!node && !excess_of(subnet, &info->identity)) {
		node = subnet_add_node(subnet, &info->identity);
		inspections_add_node(node);
	}
	/* A switch that was put in split mode returns with another number of ports. This walk drops
	 * the old node as unreached, and the next walk adds the new one. */
	if (!node || node->identity.kind != info->identity.kind ||
	    node->identity.port_count != info->identity.port_count)
		return NULL;

	/* The local port of a switch is its port 0, whose endport all the others share. */
	struct node_port *entry = node_port(node, info->entry_port ? info->entry_port : 1);
	struct endport *endport = entry->endport;

	for (struct node_port *port = endport->first_port; port <= endport->last_port; port++)
		port->record = ledger_port(node->record, port->number);
	return entry;
}

/* The far end did not answer, though the link is up. */
static void blame_or_retry(struct node_port *port)
{
	neighbor_event(port, ON_NO_ANSWER);
	/* A known far end is asked again by try_other_routes() or by the next walk. */
	if (neighbor_is_blamed(port) || port->peer)
		return;

	struct request request = smp_through(port, ATTR_NODE_INFO);

	request.no_retries = true;
	subnet_submit(subnet_of(port), request, on_neighbor, port);
}

static void on_near_port_info(void *context, const struct reply *reply)
{
	struct node_port *port = context;
	struct link_ability ability;
	struct link link = { 0 };

	if (proves_nothing(port->node, reply))
		return;
	if (reply->kind == REPLY_DATA)
		port_info_decode(reply->data, &port->endport->info, &link, &ability);
	if (link.state == PORT_STATE_DOWN) {
		walk_take_link(port, &link, reply->at);
	} else if (reply->kind == REPLY_NONE) {
		/* The route to this port has broken. */
		subnet_part(port);
		neighbor_event(port, ON_ROUTE_BROKEN);
		subnet_of(port)->must_walk_again = true;
		walk_note_failure(port->node);
	} else if (port->identified_at != subnet_of(port)->walk) {
		blame_or_retry(port);
	}
}

/* Any cable on the route may have been pulled since it was seen up. Reading the near port again,
 * by the same route, checks them all before the far end is blamed. */
static void miss_neighbor(struct node_port *port)
{
	if (port->peer)
		port->peer->node->unanswered_at = subnet_of(port)->walk;
	neighbor_event(port, ON_DOUBT);
	walk_ask_port_info(port->endport, port->number, on_near_port_info, port);
}

static void accept_link(const struct claim *claim)
{
	struct node_port *port = claim->port;
	struct node_port *far = claim->far;
	struct node *node = far->node;
	sweep_t walk = node->subnet->walk;
	bool was_in_doubt = neighbor_is_in_doubt(port);

	far->endport->guid = claim->port_guid;
	subnet_join(port, far);
	ledger_connect(port->record, far->record);
	neighbor_event(port, ON_IDENTIFIED);
	neighbor_event(far, ON_IDENTIFIED);
	port->claimed = far->claimed = NULL;
	port->identified_at = far->identified_at = walk;
	if (!node_is_switch(node)) {
		far->endport->counters_suspended &= !was_in_doubt;
		walk_visit(far->endport, true);
	} else if (!is_reached(node)) {
		node->route = port->node->route;
		node->route.exits[node->route.hops++] = port->number;
		if (far->read_at != walk && !is_due_for_reread(node))
			walk_enter_link(far, &port->link, claim->at);
		walk_visit(far->endport, is_due_for_reread(node));
	} else if (was_in_doubt && far->endport->verified_at) {
		walk_read_port(far);
	}
}

static void add_claim(const struct claim *claim)
{
	struct node_port *port = claim->port;
	struct subnet *subnet = port->node->subnet;

	if (port->claimed == claim->far)
		return;
	subnet_part(port);
	port->claimed = claim->far;
	*ARRAY_APPEND(subnet->claims, subnet->claim_count) = *claim;
}

/* Identifies the claimed port's link again, over the known route to its node. The port from which
 * that is asked is the witness. */
static void ask_witness(struct node_port *far)
{
	struct node_port *witness = port_leads_on(far) ? far : far->peer;
	sweep_t walk = far->node->subnet->walk;

	/* Only once in a walk, or contradicting witnesses would keep the walk from ending. */
	if (witness->identified_at == walk || witness->witnessed_at == walk)
		return;
	witness->witnessed_at = walk;
	neighbor_event(witness, ON_DOUBT);
	witness->read_at = 0;
	walk_read_port(witness);
}

/* A cable that is pulled before the witness is asked also leaves a claim unconfirmed, so a GUID is
 * called a duplicate only if two walks in a row find that. */
static void reject_claim(const struct claim *claim)
{
	struct node_port *port = claim->port;
	struct subnet *subnet = port->node->subnet;

	port->claimed = NULL;
	if (neighbor_is_blamed(port) ||
	    (port->disputed_at && port->disputed_at + 1 == subnet->walk)) {
		neighbor_event(port, ON_REJECTED);
		ledger_port_neighbor_duplicate(port->record, claim->far->node->identity.guid);
	} else {
		port->disputed_at = subnet->walk;
		subnet->must_walk_again = true;
	}
}

bool walk_settle_claims(struct subnet *subnet)
{
	size_t kept = 0;
	bool had_any = subnet->claim_count;

	for (size_t i = 0; i < subnet->claim_count; i++) {
		struct claim claim = subnet->claims[i];

		if (claim.port->claimed != claim.far)
			continue;
		if (!endport_is_reached(claim.far->endport)) {
			accept_link(&claim);
		} else if (!claim.witness_asked) {
			ask_witness(claim.far);
			claim.witness_asked = true;
			subnet->claims[kept++] = claim;
		} else {
			reject_claim(&claim);
		}
	}
	subnet->claim_count = kept;
	return had_any;
}

void walk_drop_claims(struct subnet *subnet)
{
	for (size_t i = 0; i < subnet->claim_count; i++)
		subnet->claims[i].port->claimed = NULL;
	free(subnet->claims);
	subnet->claims = NULL;
	subnet->claim_count = 0;
}

static void on_neighbor(void *context, const struct reply *reply)
{
	struct node_port *port = context;
	struct subnet *subnet = subnet_of(port);
	struct node_info info;

	if (proves_nothing(port->node, reply))
		return;
	/* The route would exceed MAX_HOPS, so the request was never sent. */
	if (reply->kind != REPLY_DATA && port->node->route.hops == MAX_HOPS) {
		refuse_neighbor(port, TEXT_OF(MAX_HOPS) " hops from this host");
		return;
	}
	if (reply->kind != REPLY_DATA) {
		miss_neighbor(port);
		return;
	}
	node_info_decode(reply->data, &info);

	struct node_port *far = info.entry_port ? walk_admit(subnet, &info) : NULL;

	if (!far) {
		refuse_neighbor(port, excess_of(subnet, &info.identity));
		return;
	}

	struct claim claim = { port, far, info.port_guid, reply->at, false };

	/* Accept a new device, a known link, a link that both ends confirm, or a loopback. */
	if (!far->node->reached_at || far->peer == port || far->claimed == port || far == port)
		accept_link(&claim);
	else
		add_claim(&claim);
}

void walk_identify_neighbor(struct node_port *port)
{
	if (port->peer)
		port->peer->node->asked_at = subnet_of(port)->walk;
	subnet_submit(subnet_of(port), smp_through(port, ATTR_NODE_INFO), on_neighbor, port);
}
