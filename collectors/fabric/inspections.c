#include "collectors/fabric/inspections.h"

#include "collectors/fabric/recorder.h"
#include "collectors/fabric/requests.h"

#define MAX_INSPECTORS 32
/* These have room of their own, since a pass over a switch's cables can take many sweeps. */
#define MAX_EXPLAINERS 16
#define LEAST_WAIT_FOR_REASONS 50 /* milliseconds */

static void start_inspectors(struct subnet *subnet);

static struct endport *reachable_endport(struct node *node, unsigned port)
{
	for (size_t e = 0; e < node->endport_count; e++) {
		struct endport *endport = &node->endports[e];

		if ((!port || endport == node_port(node, port)->endport) &&
		    counters_may_be_asked(endport) && !endport->in_doubt)
			return endport;
	}
	return NULL;
}

static bool address(void *owner, unsigned port, struct mad_query *query, struct route *route,
		    uint16_t *lid)
{
	struct node *node = owner;
	struct endport *endport = reachable_endport(node, port);

	if (!endport)
		return false;

	struct mad_query directed = smp_to(endport, 0, 0).query;

	*route = *directed.route;
	*lid = endport->info.lid;
	query->last_exit = directed.last_exit;
	query->key = keys_for(node->subnet->keys, query->class, endport->guid);
	return true;
}

static void finished(void *owner)
{
	struct subnet *subnet = ((struct node *)owner)->subnet;

	subnet->inspections.running--;
	start_inspectors(subnet);
}

void inspections_add_node(struct node *node)
{
	struct subnet *subnet = node->subnet;
	struct inspector_config config = {
		.engine = subnet->engine,
		.target = &node->target,
		.settings = &subnet->settings->inspection,
		.sweep_interval = subnet->settings->interval,
		.chip = node->record,
		.is_switch = node_is_switch(node),
		.turn = subnet->node_count,
		.port_count = node->identity.port_count,
		.address = address,
		.finished = finished,
		.owner = node,
	};

	if (config.settings->enabled && inspector_knows_vendor(node->identity.vendor_id) &&
	    !chip_is_aggregation_node(&node->identity))
		node->inspector = inspector_new(&config);
}

void inspections_drop_node(struct node *node)
{
	node->subnet->inspections.running -= node->inspector && inspector_is_busy(node->inspector);
	inspector_free(node->inspector);
}

void inspections_port_changed(const struct node_port *port)
{
	if (port->node->inspector)
		inspector_port_changed(port->node->inspector, port->number, port->record,
				       link_is_up(&port->link));
}

void inspections_distrust(struct subnet *subnet)
{
	for (size_t i = 0; i < subnet->node_count; i++)
		if (subnet->nodes[i]->inspector)
			inspector_distrust(subnet->nodes[i]->inspector);
}

static void start_inspectors(struct subnet *subnet)
{
	struct background_job *job = &subnet->inspections;
	struct background_job *first = &subnet->explanations;
	msec_t now = clock_now();

	for (; first->nodes_left && job->running < MAX_INSPECTORS + MAX_EXPLAINERS;
	     first->nodes_left--) {
		struct node *node = subnet->nodes[first->next_node++ % subnet->node_count];

		if (node->inspector && reachable_endport(node, 0))
			job->running += inspector_explain_drops(node->inspector, now);
	}
	for (; job->nodes_left && job->running < MAX_INSPECTORS; job->nodes_left--) {
		struct node *node = subnet->nodes[job->next_node++ % subnet->node_count];

		if (node->inspector && reachable_endport(node, 0))
			job->running += inspector_start(node->inspector, now);
	}
}

void inspections_explain_drops(struct subnet *subnet, msec_t sweep_began_at)
{
	unsigned running = subnet->inspections.running;

	subnet->explanations.nodes_left = subnet->node_count;
	start_inspectors(subnet);
	if (subnet->inspections.running == running)
		return;

	msec_t now = clock_now();
	msec_t tenth = (now - sweep_began_at) / 10;

	engine_run_until(subnet->engine,
			 now + (tenth > LEAST_WAIT_FOR_REASONS ? tenth : LEAST_WAIT_FOR_REASONS));
}

void inspections_start(struct subnet *subnet)
{
	recorder_step(subnet);
	subnet->inspections.nodes_left = subnet->node_count;
	start_inspectors(subnet);
}
