/* Every sweep walks outward from the local port by directed route, reading PortInfo at one end of
 * each link. Routes use only links that were just seen up, so a dead spine causes no timeouts
 * behind it. The same walk does discovery: it sends NodeInfo to the far end of a link that is new,
 * has changed, or is due for a routine check. neighbor.h has the states that a link goes through.
 */
#include "collectors/fabric/walk.h"

#include <stdlib.h>
#include <string.h>

#include "collectors/fabric/counters.h"
#include "collectors/fabric/inspections.h"
#include "collectors/fabric/neighbor.h"
#include "collectors/fabric/requests.h"
#include "util/alloc.h"

#define QUOTED(number) #number
#define TEXT_OF(limit) QUOTED(limit)

#define MLNX_TIMEOUTS_TO_STOP_ASKING 3
#define FAILED_NODES_TO_ABANDON 3

/* The far end of a new link gave the GUID of a known device, which has either moved or has a
 * duplicate. The claim is settled after the walk has looked for that device everywhere else. */
struct claim {
	struct node_port *port, *far;
	uint64_t port_guid;
	msec_t at;
	bool witness_asked;
};

static void read_port(struct node_port *port);
static void identify_neighbor(struct node_port *port);
static void on_neighbor(void *context, const struct reply *reply);

static struct subnet *subnet_of(const struct node_port *port)
{
	return port->node->subnet;
}

static bool is_reached(const struct node *node)
{
	return node->reached_at == node->subnet->walk;
}

static bool is_rereading(const struct node *node)
{
	return node->reread_at == node->subnet->walk;
}

static bool is_due_for_reread(const struct node *node)
{
	const struct subnet *subnet = node->subnet;

	return !node->reread_at || subnet->reread_all ||
	       subnet_turn_has_come(subnet, subnet->settings->discovery_interval,
				    node->identity.guid);
}

/* The node has stopped answering during this walk. Once several have, the walk is abandoned and
 * repeated, since each device on the broken routes would cost more timeouts. A node that also
 * failed in the last walk is faulty, and does not count. */
static void note_failure(struct node *node)
{
	struct subnet *subnet = node->subnet;

	subnet->failed_nodes += !node->failed_at || node->failed_at + 1 < subnet->walk;
	node->failed_at = subnet->walk;
	if (subnet->failed_nodes >= FAILED_NODES_TO_ABANDON && subnet->may_abandon_walk) {
		subnet->must_walk_again = subnet->walk_is_abandoned = true;
		engine_abandon_run(subnet->engine);
	}
}

static bool proves_nothing(const struct node *node, const struct reply *reply)
{
	return reply->kind == REPLY_NONE && node->subnet->walk_is_abandoned;
}

/* Asks a device that has answered NodeInfo in this walk. */
static void ask_port_info(struct endport *endport, unsigned number,
			  void (*done)(void *context, const struct reply *reply), void *context)
{
	struct request request = smp_to(endport, ATTR_PORT_INFO, number);

	request.expects_answer = true;
	subnet_submit(endport->node->subnet, request, done, context);
}

static void enter_identity(struct node_port *port)
{
	const struct endport *endport = port->endport;
	struct port_identity identity = {
		.guid = endport->guid,
		.subnet_prefix = endport->info.subnet_prefix,
		.lid = endport->info.lid,
		.lmc = endport->info.lmc,
		.layer = LAYER_INFINIBAND,
		.ability = port->ability,
	};

	ledger_port_identity(port->record, &identity);
}

static void enter_link(struct node_port *port, const struct link *link, msec_t at)
{
	const struct fabric_settings *settings = subnet_of(port)->settings;
	bool changed = port->link.state != link->state;

	port->is_cabled = link_is_up(link) || ledger_port_was_up(port->record);
	/* A port that has never had a link counts nothing, so its counters are read only on a
	 * reread. */
	port->counters_due |= port->is_cabled || is_rereading(port->node);
	port->link = *link;
	if (changed)
		inspections_port_changed(port);
	ledger_port_link(port->record, link,
			 (struct stamp){ at, port_period(port, settings->uncabled_interval) });
}

static void take_endport_info(struct endport *endport, const uint8_t *port_info)
{
	struct subnet *subnet = endport->node->subnet;
	struct endport_info old = endport->info;

	endport_info_decode(port_info, &endport->info);
	endport->found_at_start |= subnet->sweep == subnet->opened_at;
	endport->verified_at = subnet->walk;
	endport->in_doubt = false;
	if (old.lid != endport->info.lid)
		endport->address = (struct agent_address){ .lid = endport->info.lid };
	if (old.lid && endport->info.lid && old.lid != endport->info.lid)
		subnet->addresses_moved = true;
	if (endport == subnet->local && old.sm_lid && old.sm_lid != endport->info.sm_lid)
		subnet->addresses_moved = true;
}

/* Goes on to the known far end of a link that is believed up. */
static void follow_link(struct node_port *port)
{
	struct node *far = port->peer->node;
	sweep_t walk = subnet_of(port)->walk;

	if (!node_is_switch(far)) {
		far->reached_at = walk;
		/* An adapter with suspended counters may be dead. Leave it to the probes. */
		if (neighbor_is_in_doubt(port) || port->peer->endport->in_doubt ||
		    (is_due_for_reread(far) && !port->peer->endport->counters_suspended))
			identify_neighbor(port);
	} else if (neighbor_is_in_doubt(port) ||
		   (is_rereading(port->node) && far->unanswered_at != walk) ||
		   (!is_reached(far) && far->asked_at != walk)) {
		identify_neighbor(port);
	}
}

static bool same_link(const struct link *a, const struct link *b)
{
	return a->state == b->state && a->lanes == b->lanes && a->speed == b->speed;
}

static void take_link(struct node_port *port, const struct link *link, msec_t at)
{
	struct node_port *peer = port->peer;
	bool changed = !same_link(&port->link, link);

	enter_identity(port);
	enter_link(port, link, at);
	if (!link_is_up(link)) {
		subnet_of(port)->must_walk_again |=
			peer && node_is_switch(peer->node) && node_is_switch(port->node);
		subnet_part(port);
		neighbor_event(port, ON_LINK_DOWN);
		/* The walk skipped the peer because this end was read. It may have a new link by
		 * now. */
		if (peer && is_reached(peer->node) && node_is_switch(peer->node))
			read_port(peer);
		return;
	}
	if (peer && peer->read_at != subnet_of(port)->walk)
		enter_link(peer, link, at);
	if (peer && !changed && !neighbor_is_in_doubt(port)) {
		counters_ask_early(port);
		counters_ask_early(peer);
	}
	if (!port_leads_on(port) || port->identified_at == subnet_of(port)->walk)
		return;
	neighbor_event(port, changed ? ON_DOUBT : ON_LINK_UNCHANGED);
	if (port->peer)
		follow_link(port);
	else if (port->neighbor != NEIGHBOR_UNRESPONSIVE)
		identify_neighbor(port);
}

static void on_mlnx_port_info(void *context, const struct reply *reply)
{
	struct node_port *port = context;
	struct node *node = port->node;

	if (proves_nothing(node, reply))
		return;
	/* Count one timeout for each walk: a pulled cable loses many requests, but only in one
	 * walk. */
	if (reply->kind != REPLY_NONE) {
		node->mlnx_timeouts = 0;
	} else if (node->mlnx_missed_at != node->subnet->walk) {
		node->mlnx_missed_at = node->subnet->walk;
		node->mlnx_timeouts++;
		node->subnet->must_walk_again = true;
	}
	if (reply->kind == REPLY_REFUSED || node->mlnx_timeouts >= MLNX_TIMEOUTS_TO_STOP_ASKING)
		node->lacks_mlnx_port_info = true;
	else if (reply->kind == REPLY_NONE)
		port->fresh_link.speed = SPEED_UNKNOWN;
	else if (mlnx_port_info_decode(reply->data, &port->ability))
		port->fresh_link.speed = SPEED_FDR10;
	take_link(port, &port->fresh_link, reply->at);
}

static bool may_be_fdr10(const struct node_port *port, const struct link *link)
{
	const char *vendor = vendor_name(port->node->identity.vendor_id);

	/* Bull sells Mellanox's chips under ids of its own. */
	return link_is_up(link) && link->speed == SPEED_QDR && !port->node->lacks_mlnx_port_info &&
	       vendor && (!strcmp(vendor, "Mellanox") || !strcmp(vendor, "Bull"));
}

/* A lost PortInfo hides the nodes behind this one. The route may have broken, so walk again. Do not
 * if the same happened in the last walk: then the node is faulty, and would cost every sweep
 * several walks. */
static void miss_port_info(struct node *node)
{
	struct subnet *subnet = node->subnet;

	if (subnet->walk_is_abandoned)
		return;
	subnet->must_walk_again |= !node->missed_at || node->missed_at + 1 < subnet->walk;
	node->missed_at = subnet->walk;
}

static void on_port_info(void *context, const struct reply *reply)
{
	struct node_port *port = context;
	struct link_ability old = port->ability;
	struct link link = { 0 };

	if (reply->kind == REPLY_NONE && !proves_nothing(port->node, reply))
		note_failure(port->node);
	if (reply->kind == REPLY_DATA && !node_is_switch(port->node))
		take_endport_info(port->endport, reply->data);
	if (reply->kind == REPLY_DATA)
		port_info_decode(reply->data, &port->endport->info, &link, &port->ability);
	if (link.state == PORT_STATE_UNKNOWN) {
		/* Without a reply, assume that the link is unchanged. An adapter's own PortInfo has
		 * its LID, so that must be asked for again. */
		if (port->peer && port_leads_on(port))
			follow_link(port);
		else if (!port_leads_on(port))
			port->endport->in_doubt = true;
		else if (reply->kind == REPLY_NONE)
			miss_port_info(port->node);
		return;
	}
	if (!may_be_fdr10(port, &link)) {
		take_link(port, &link, reply->at);
		return;
	}

	port->fresh_link = link;
	link.speed = port->link.speed == SPEED_FDR10 ? SPEED_FDR10 : SPEED_QDR;
	if (is_rereading(port->node) || neighbor_is_in_doubt(port) ||
	    !same_link(&port->link, &link)) {
		subnet_submit(subnet_of(port),
			      smp_to(port->endport, ATTR_MLNX_PORT_INFO, port->number),
			      on_mlnx_port_info, port);
		return;
	}
	port->ability.speeds_supported |= old.speeds_supported & 1U << SPEED_FDR10;
	port->ability.speeds_enabled |= old.speeds_enabled & 1U << SPEED_FDR10;
	take_link(port, &link, reply->at);
}

static void read_port(struct node_port *port)
{
	struct subnet *subnet = subnet_of(port);

	if (port->read_at == subnet->walk)
		return;
	port->read_at = subnet->walk;
	ask_port_info(port->endport, port->number, on_port_info, port);
}

static bool needs_reading(const struct node_port *port)
{
	const struct subnet *subnet = subnet_of(port);

	if (is_rereading(port->node) || port->link.state == PORT_STATE_UNKNOWN)
		return true;
	if (port->peer)
		return port->peer->read_at != subnet->walk;
	return link_is_up(&port->link) || ledger_port_was_up(port->record) ||
	       subnet_turn_has_come(subnet, subnet->settings->uncabled_interval,
				    port->node->identity.guid + port->number);
}

static void on_switch_port_0(void *context, const struct reply *reply)
{
	struct endport *endport = context;

	if (proves_nothing(endport->node, reply))
		return;
	if (reply->kind == REPLY_NONE)
		note_failure(endport->node);
	if (reply->kind == REPLY_DATA)
		take_endport_info(endport, reply->data);
	else if (reply->kind == REPLY_NONE && !endport->verified_at)
		miss_port_info(endport->node);
	/* Without port 0's capabilities, a fast link would be taken for a slow one. */
	if (!endport->verified_at)
		return;
	for (struct node_port *port = endport->first_port; port <= endport->last_port; port++) {
		enter_identity(port);
		if (needs_reading(port))
			read_port(port);
	}
}

static void on_description(void *context, const struct reply *reply)
{
	struct node *node = context;

	if (reply->kind == REPLY_NONE) {
		node->reread_at = 0;
	} else if (reply->kind == REPLY_DATA) {
		memcpy(node->identity.description, reply->data, DESCRIPTION_SIZE - 1);
		ledger_chip_identity(node->record, &node->identity);
	}
}

/* Reads a node that has just answered NodeInfo. The ledger keeps the old description until a new
 * one comes, so that a lost reply does not rename the node. */
static void visit(struct endport *endport, bool reread)
{
	struct node *node = endport->node;
	struct subnet *subnet = node->subnet;

	node->reached_at = subnet->walk;
	if (reread && !is_rereading(node)) {
		node->reread_at = subnet->walk;
		subnet_submit(subnet, smp_to(endport, ATTR_NODE_DESCRIPTION, 0), on_description,
			      node);
	}
	if (node_is_switch(node))
		ask_port_info(endport, 0, on_switch_port_0, endport);
	else
		read_port(endport->first_port);
}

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

/* Finds or adds the node, and returns the port that answered. NULL if the node is beyond a limit,
 * or differs from the known node with its GUID. */
static struct node_port *admit(struct subnet *subnet, const struct node_info *info)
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
		take_link(port, &link, reply->at);
	} else if (reply->kind == REPLY_NONE) {
		/* The route to this port has broken. */
		subnet_part(port);
		neighbor_event(port, ON_ROUTE_BROKEN);
		subnet_of(port)->must_walk_again = true;
		note_failure(port->node);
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
	ask_port_info(port->endport, port->number, on_near_port_info, port);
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
		visit(far->endport, true);
	} else if (!is_reached(node)) {
		node->route = port->node->route;
		node->route.exits[node->route.hops++] = port->number;
		if (far->read_at != walk && !is_due_for_reread(node))
			enter_link(far, &port->link, claim->at);
		visit(far->endport, is_due_for_reread(node));
	} else if (was_in_doubt && far->endport->verified_at) {
		read_port(far);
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
	read_port(witness);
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

/* Takes each claim one step further; false if there were none. A device that is no longer at its
 * old place has moved. If it is still there and does not lead back to the claiming port, two
 * devices have its GUID, and the one that was known first keeps it. */
static bool settle_claims(struct subnet *subnet)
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

static void drop_claims(struct subnet *subnet)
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

	struct node_port *far = info.entry_port ? admit(subnet, &info) : NULL;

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

static void identify_neighbor(struct node_port *port)
{
	if (port->peer)
		port->peer->node->asked_at = subnet_of(port)->walk;
	subnet_submit(subnet_of(port), smp_through(port, ATTR_NODE_INFO), on_neighbor, port);
}

/* Of the local port's planes, the one whose link is furthest up stands for the port. */
static void choose_local_plane(struct subnet *subnet)
{
	FOR_EACH_NODE_PORT(port, subnet->local->node)
		if (endport_is_local(port->endport) &&
		    port->link.state > subnet->local->first_port->link.state)
			subnet->local = port->endport;
	ledger_set_local_port(subnet->local->first_port->record);
}

static void on_local_node(void *context, const struct reply *reply)
{
	struct subnet *subnet = context;
	struct node_info info;

	if (reply->kind != REPLY_DATA)
		return;
	node_info_decode(reply->data, &info);

	struct node_port *port = admit(subnet, &info);

	if (!port)
		return;

	struct node *node = port->node;

	subnet->local = port->endport;
	subnet->local->guid = info.port_guid;
	node->route.hops = 0;
	for (struct endport *plane = node->endports; plane < node->endports + node->endport_count;
	     plane++) {
		if (!endport_is_local(plane))
			continue;
		if (!plane->guid)
			plane->guid = info.port_guid;
		plane->first_port->record = ledger_port(node->record, plane->first_port->number);
		visit(plane, is_due_for_reread(node));
	}
	choose_local_plane(subnet);
}

static bool local_node_answers(struct subnet *subnet, void (*done)(void *, const struct reply *))
{
	static const struct route nowhere;
	struct request request = {
		.query = {
			.class = CLASS_DIRECTED,
			.attribute = ATTR_NODE_INFO,
			.key = keys_for(subnet->keys, CLASS_DIRECTED, channel_port(subnet->channel)->guid),
			.route = &nowhere,
		},
		.target = &subnet->local_target,
	};

	subnet_submit(subnet, request, done, subnet);
	engine_run(subnet->engine);
	return subnet->local;
}

static void on_local_node_again(void *context, const struct reply *reply)
{
	struct subnet *subnet = context;

	if (reply->kind != REPLY_DATA)
		subnet->local = NULL;
}

/* Tries an unreached switch through every link that leads to it. Each failure clears that port's
 * peer, so the tries end. */
static bool try_other_routes(struct subnet *subnet)
{
	bool tried = false;

	for (size_t i = 0; i < subnet->node_count; i++) {
		struct node *node = subnet->nodes[i];

		if (is_reached(node) || !node_is_switch(node))
			continue;
		FOR_EACH_NODE_PORT(port, node) {
			struct node_port *near = port->peer;

			if (near && is_reached(near->node) && port_leads_on(near)) {
				neighbor_event(near, ON_OTHER_ROUTE);
				identify_neighbor(near);
				tried = true;
			}
		}
	}
	return tried;
}

/* An adapter counts as reached if its switch port still has it as a peer. Returns whether all nodes
 * were reached. */
static bool settle_adapters(struct subnet *subnet)
{
	bool all_reached = true;

	for (size_t i = 0; i < subnet->node_count; i++) {
		struct node *node = subnet->nodes[i];
		bool reached = false;

		for (size_t e = 0; e < node->endport_count; e++)
			reached |= endport_is_reached(&node->endports[e]);
		node->reached_at = reached ? subnet->walk : 0;
		all_reached &= reached;
	}
	return all_reached;
}

bool walk_subnet(struct subnet *subnet)
{
	uint64_t timeouts = ledger_stats(subnet->ledger)->mad_timeouts;

	subnet->walk++;
	subnet->local = NULL;
	subnet->failed_nodes = 0;
	subnet->walk_is_abandoned = false;
	if (!local_node_answers(subnet, on_local_node))
		return false;
	while (!*subnet->stop && !subnet->walk_is_abandoned &&
	       (try_other_routes(subnet) || settle_claims(subnet)))
		engine_run(subnet->engine);
	drop_claims(subnet);
	choose_local_plane(subnet);
	if (subnet->walk_is_abandoned)
		return true;
	/* If the local adapter failed half way, the rest of the fabric is not to blame. */
	if (!settle_adapters(subnet) && ledger_stats(subnet->ledger)->mad_timeouts != timeouts)
		return local_node_answers(subnet, on_local_node_again);
	return true;
}

static void on_verified_lid(void *context, const struct reply *reply)
{
	if (reply->kind == REPLY_DATA)
		take_endport_info(context, reply->data);
}

void walk_verify(struct node_port *port)
{
	struct endport *endport = port->endport;

	inspections_port_changed(port);
	if (port->peer)
		neighbor_event(port_leads_on(port) ? port : port->peer, ON_DOUBT);
	if (endport->in_doubt)
		return;
	endport->in_doubt = true;
	subnet_submit(
		subnet_of(port),
		smp_to(endport, ATTR_PORT_INFO, node_is_switch(port->node) ? 0 : port->number),
		on_verified_lid, endport);
}
