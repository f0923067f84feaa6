/* Every sweep walks outward from the local port by directed route, reading PortInfo at one end of
 * each link. Routes use only links that were just seen up, so a dead spine causes no timeouts
 * behind it. The same walk does discovery: it sends NodeInfo to the far end of a link that is new,
 * has changed, or is due for a routine check. neighbor.h has the states that a link goes through.
 */
#include "collectors/fabric/walk.h"

#include "collectors/fabric/neighbor.h"
#include "collectors/fabric/requests.h"
#include "collectors/fabric/walk_steps.h"

#define FAILED_NODES_TO_ABANDON 3

void walk_note_failure(struct node *node)
{
	struct subnet *subnet = node->subnet;

	subnet->failed_nodes += !node->failed_at || node->failed_at + 1 < subnet->walk;
	node->failed_at = subnet->walk;
	if (subnet->failed_nodes >= FAILED_NODES_TO_ABANDON && subnet->may_abandon_walk) {
		subnet->must_walk_again = subnet->walk_is_abandoned = true;
		engine_abandon_run(subnet->engine);
	}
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

	struct node_port *port = walk_admit(subnet, &info);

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
		walk_visit(plane, is_due_for_reread(node));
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
				walk_identify_neighbor(near);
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
	       (try_other_routes(subnet) || walk_settle_claims(subnet)))
		engine_run(subnet->engine);
	walk_drop_claims(subnet);
	choose_local_plane(subnet);
	if (subnet->walk_is_abandoned)
		return true;
	/* If the local adapter failed half way, the rest of the fabric is not to blame. */
	if (!settle_adapters(subnet) && ledger_stats(subnet->ledger)->mad_timeouts != timeouts)
		return local_node_answers(subnet, on_local_node_again);
	return true;
}
