#include "collectors/fabric/probes.h"

#include "collectors/fabric/neighbor.h"
#include "collectors/fabric/requests.h"

static void start_probes(struct subnet *subnet);

static void submit_probe(struct subnet *subnet, struct request request,
			 void (*done)(void *context, const struct reply *reply), void *context)
{
	request.background = true;
	subnet_submit(subnet, request, done, context);
}

static void begin_probe(struct background_job *job, struct backoff *backoff)
{
	backoff->trying = true;
	job->running++;
}

static void end_probe(struct subnet *subnet, struct background_job *job, struct backoff *backoff,
		      bool failed)
{
	backoff->trying = false;
	job->running--;
	/* A sweep may have ended the back-off meanwhile. */
	if (failed && backoff->failures)
		backoff_failed(backoff, subnet);
	start_probes(subnet);
}

static void on_unresponsive_neighbor(void *context, const struct reply *reply)
{
	struct node_port *port = context;
	struct subnet *subnet = port->node->subnet;

	if (reply->kind == REPLY_DATA)
		neighbor_event(port, ON_DOUBT);
	port->neighbor_backoff.retry_at = subnet->sweep + 1;
	end_probe(subnet, &subnet->neighbor_probes, &port->neighbor_backoff,
		  reply->kind != REPLY_DATA);
}

static void on_class_port_info(void *context, const struct reply *reply)
{
	struct endport *endport = context;
	struct subnet *subnet = endport->node->subnet;

	endport->is_probed_by_lid = false;
	subnet->probes_by_lid--;
	/* The count of failures is reset only when the agent returns counters again. */
	if (reply->kind != REPLY_NONE) {
		endport->counters_suspended = false;
		endport->has_plan = false;
	}
	end_probe(subnet, &subnet->agent_probes, &endport->counters_backoff,
		  reply->kind == REPLY_NONE);
}

static void probe_counter_agent(struct endport *endport)
{
	endport->alive = true;
	endport->is_probed_by_lid = true;
	endport->node->subnet->probes_by_lid++;
	submit_probe(endport->node->subnet, perf_to(endport, ATTR_CLASS_PORT_INFO, 0),
		     on_class_port_info, endport);
}

/* Counter queries go by LID and can fail through routing alone, so this probe goes by directed
 * route. The adapter counts as dead only after two timeouts, since the walk between them shows that
 * the cables on the route are sound. */
static void on_adapter_port_info(void *context, const struct reply *reply)
{
	struct endport *endport = context;
	struct subnet *subnet = endport->node->subnet;
	struct node_port *near = endport->first_port->peer;
	struct endport_info info = { 0 };
	bool is_first_timeout = reply->kind == REPLY_NONE && !endport->missed_probe;

	endport->missed_probe = is_first_timeout;
	if (reply->kind == REPLY_DATA)
		endport_info_decode(reply->data, &info);
	if (info.lid == endport->info.lid) {
		probe_counter_agent(endport);
		start_probes(subnet);
		return;
	}
	if (near && !is_first_timeout)
		neighbor_event(near,
			       reply->kind == REPLY_NONE ? ON_ADAPTER_DEAD : ON_ADAPTER_CHANGED);
	endport->alive = false;
	endport->counters_backoff.retry_at = subnet->sweep + 1;
	end_probe(subnet, &subnet->agent_probes, &endport->counters_backoff, false);
}

static void probe_endport(struct endport *endport)
{
	struct subnet *subnet = endport->node->subnet;
	struct request request = smp_to(endport, ATTR_PORT_INFO, endport->first_port->number);

	begin_probe(&subnet->agent_probes, &endport->counters_backoff);
	/* The walk asks every switch, and the local port, at every sweep. */
	if (node_is_switch(endport->node) || endport_is_local(endport)) {
		probe_counter_agent(endport);
		return;
	}
	/* The switch that the route belongs to may be dropped before this is answered. */
	endport->node->route = *request.query.route;
	request.query.route = &endport->node->route;
	submit_probe(subnet, request, on_adapter_port_info, endport);
}

/* This and the next function start the node's next probe that is due, if it has one. */
static bool probe_a_neighbor(struct node *node)
{
	struct subnet *subnet = node->subnet;

	FOR_EACH_NODE_PORT(port, node) {
		if (backoff_is_due(&port->neighbor_backoff, subnet) && !port->peer) {
			begin_probe(&subnet->neighbor_probes, &port->neighbor_backoff);
			submit_probe(subnet, smp_through(port, ATTR_NODE_INFO),
				     on_unresponsive_neighbor, port);
			return true;
		}
	}
	return false;
}

static bool probe_an_agent(struct node *node)
{
	for (size_t e = 0; e < node->endport_count; e++) {
		struct endport *endport = &node->endports[e];

		if (endport->counters_suspended &&
		    backoff_is_due(&endport->counters_backoff, node->subnet) &&
		    counters_are_readable(endport)) {
			probe_endport(endport);
			return true;
		}
	}
	return false;
}

static unsigned smp_probes(const struct subnet *subnet)
{
	return subnet->neighbor_probes.running + subnet->agent_probes.running -
	       subnet->probes_by_lid;
}

static void advance(struct subnet *subnet, struct background_job *job,
		    bool (*probe)(struct node *node))
{
	if (!probe(subnet->nodes[job->next_node % subnet->node_count])) {
		job->next_node = (job->next_node + 1) % subnet->node_count;
		job->nodes_left--;
	}
}

/* Agents go first, and may fill the windows: an alarm or a port's counters wait for each of them.
 * Unresponsive neighbours have been reported already. Half of each window stays free of probes that
 * could last into the next sweep. */
static void start_probes(struct subnet *subnet)
{
	const struct engine_settings *engine = &subnet->settings->engine;
	bool has_time = clock_now() + engine_request_time(engine) < subnet->next_sweep_at;
	unsigned half_the_smps = (engine->smp_window + 1) / 2;
	unsigned most_smps = has_time ? engine->smp_window : half_the_smps;
	unsigned most_by_lid = has_time ? engine->gmp_window : (engine->gmp_window + 1) / 2;

	while (subnet->agent_probes.nodes_left && smp_probes(subnet) < most_smps &&
	       subnet->probes_by_lid < most_by_lid)
		advance(subnet, &subnet->agent_probes, probe_an_agent);
	while (subnet->neighbor_probes.nodes_left && smp_probes(subnet) < half_the_smps)
		advance(subnet, &subnet->neighbor_probes, probe_a_neighbor);
}

void probes_start(struct subnet *subnet, msec_t next_sweep_at)
{
	subnet->next_sweep_at = next_sweep_at;
	subnet->agent_probes.nodes_left = subnet->neighbor_probes.nodes_left = subnet->node_count;
	start_probes(subnet);
}

void probes_drop_node(struct node *node)
{
	struct subnet *subnet = node->subnet;

	FOR_EACH_NODE_PORT(port, node)
		subnet->neighbor_probes.running -= port->neighbor_backoff.trying;
	for (size_t e = 0; e < node->endport_count; e++) {
		subnet->agent_probes.running -= node->endports[e].counters_backoff.trying;
		subnet->probes_by_lid -= node->endports[e].is_probed_by_lid;
	}
}
