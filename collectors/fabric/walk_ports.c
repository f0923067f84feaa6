/* Reads a reached node's name, addresses and links, and goes on along the links that are up. */
#include "collectors/fabric/walk_steps.h"

#include <string.h>

#include "collectors/fabric/counters.h"
#include "collectors/fabric/inspections.h"
#include "collectors/fabric/neighbor.h"
#include "collectors/fabric/requests.h"
#include "collectors/fabric/walk.h"

#define MLNX_TIMEOUTS_TO_STOP_ASKING 3

void walk_ask_port_info(struct endport *endport, unsigned number,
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

void walk_enter_link(struct node_port *port, const struct link *link, msec_t at)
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
			walk_identify_neighbor(port);
	} else if (neighbor_is_in_doubt(port) ||
		   (is_rereading(port->node) && far->unanswered_at != walk) ||
		   (!is_reached(far) && far->asked_at != walk)) {
		walk_identify_neighbor(port);
	}
}

static bool same_link(const struct link *a, const struct link *b)
{
	return a->state == b->state && a->lanes == b->lanes && a->speed == b->speed;
}

void walk_take_link(struct node_port *port, const struct link *link, msec_t at)
{
	struct node_port *peer = port->peer;
	bool changed = !same_link(&port->link, link);

	enter_identity(port);
	walk_enter_link(port, link, at);
	if (!link_is_up(link)) {
		subnet_of(port)->must_walk_again |=
			peer && node_is_switch(peer->node) && node_is_switch(port->node);
		subnet_part(port);
		neighbor_event(port, ON_LINK_DOWN);
		/* The walk skipped the peer because this end was read. It may have a new link by
		 * now. */
		if (peer && is_reached(peer->node) && node_is_switch(peer->node))
			walk_read_port(peer);
		return;
	}
	if (peer && peer->read_at != subnet_of(port)->walk)
		walk_enter_link(peer, link, at);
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
		walk_identify_neighbor(port);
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
	walk_take_link(port, &port->fresh_link, reply->at);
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
		walk_note_failure(port->node);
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
		walk_take_link(port, &link, reply->at);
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
	walk_take_link(port, &link, reply->at);
}

void walk_read_port(struct node_port *port)
{
	struct subnet *subnet = subnet_of(port);

	if (port->read_at == subnet->walk)
		return;
	port->read_at = subnet->walk;
	walk_ask_port_info(port->endport, port->number, on_port_info, port);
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
		walk_note_failure(endport->node);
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
			walk_read_port(port);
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

void walk_visit(struct endport *endport, bool reread)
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
		walk_ask_port_info(endport, 0, on_switch_port_0, endport);
	else
		walk_read_port(endport->first_port);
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

void walk_reread_names(struct subnet *subnet)
{
	for (size_t i = 0; i < subnet->node_count; i++) {
		struct node *node = subnet->nodes[i];

		for (size_t e = 0; !is_rereading(node) && e < node->endport_count; e++) {
			struct endport *endport = &node->endports[e];

			/* One with suspended counters may be dead. */
			if (!endport_is_reached(endport) || endport->counters_suspended)
				continue;
			subnet_submit(subnet, smp_to(endport, ATTR_NODE_DESCRIPTION, 0),
				      on_description, node);
			break;
		}
	}
	engine_run(subnet->engine);
}
