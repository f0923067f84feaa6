/* A port is asked as soon as the walk has found it unchanged, and otherwise after the walk. A
 * performance agent is addressed by LID and its reply has no GUID, so readings are held until the
 * LID is known to belong to that port. */
#include "collectors/fabric/counters.h"

#include <stdlib.h>
#include <string.h>

#include "collectors/fabric/details.h"
#include "collectors/fabric/requests.h"
#include "util/alloc.h"
#include "util/log.h"

/* Routes by LID break for a moment whenever the subnet manager reroutes. */
#define FAILURES_TO_REPORT 3

/* Limits the queued requests, for each slot of the window. This many keep the window full even if
 * they all go to 64-port switches that take two at a time. */
#define QUEUED_PER_WINDOW_PLACE 64

/* A port's counters, held until the walk has confirmed its LID. */
struct reading {
	struct counter_sample sample;
	msec_t at;
	uint8_t replies_missing;
	bool asked;
};

struct counter_round {
	struct reading *of_known_nodes, *of_other_nodes; /* one for each port */
	bool walk_has_ended;
	size_t next_node; /* to be asked */
	size_t queued;    /* requests that have not ended */
};

static void ask_more_nodes(struct subnet *subnet);

typedef void endport_fn(struct endport *endport);

static void for_each_endport(struct subnet *subnet, endport_fn *action)
{
	for (size_t i = 0; i < subnet->node_count; i++)
		for (size_t e = 0; e < subnet->nodes[i]->endport_count; e++)
			action(&subnet->nodes[i]->endports[e]);
}

static void ask(struct endport *endport, uint16_t attribute, unsigned port,
		void (*done)(void *context, const struct reply *reply), void *context)
{
	endport->node->subnet->counters->queued++;
	subnet_submit(endport->node->subnet, perf_to(endport, attribute, port), done, context);
}

static void end_request(struct subnet *subnet)
{
	subnet->counters->queued--;
	ask_more_nodes(subnet);
}

static void on_counters(void *context, const struct reply *reply)
{
	struct node_port *port = context;
	struct endport *endport = port->endport;
	bool wide = reply->attribute == PERF_PORT_COUNTERS_EXTENDED;

	endport->was_ignored |= reply->kind != REPLY_DATA && reply->was_sent;
	if (reply->kind != REPLY_NONE)
		endport->timeouts = 0;
	else if (endport->timeouts < TIMEOUTS_TO_GIVE_UP)
		endport->timeouts++;
	if (reply->kind == REPLY_DATA) {
		counters_decode(reply->attribute, reply->data,
				wide ? endport->plan.wide : endport->plan.narrow,
				&port->reading->sample);
		/* Rates are worked out from this, so it is the time of the traffic counters. */
		if (wide || !port->reading->at)
			port->reading->at = reply->at;
		port->reading->replies_missing--;
		endport->answered = true;
		endport->has_wide |= wide;
	} else if (reply->kind == REPLY_REFUSED && wide && !endport->has_wide) {
		endport->refused_wide = true;
	}
	end_request(endport->node->subnet);
}

static void on_narrow_errors(void *context, const struct reply *reply)
{
	struct node_port *port = context;

	if (reply->kind == REPLY_DATA)
		details_take_narrow_errors(port, reply);
	end_request(port->node->subnet);
}

static void ask_port(struct node_port *port)
{
	struct endport *endport = port->endport;

	if (!port->counters_due || port->reading->asked || endport->timeouts >= TIMEOUTS_TO_GIVE_UP)
		return;
	port->reading->asked = true;
	port->reading->replies_missing = (endport->plan.narrow != 0) + (endport->plan.wide != 0);
	/* Without the narrow form, the first totals could be 0 and then jump. */
	if (!endport->has_answered && details_narrow_errors(endport))
		ask(endport, PERF_PORT_COUNTERS, port->number, on_narrow_errors, port);
	if (endport->plan.narrow)
		ask(endport, PERF_PORT_COUNTERS, port->number, on_counters, port);
	if (endport->plan.wide)
		ask(endport, PERF_PORT_COUNTERS_EXTENDED, port->number, on_counters, port);
}

static void ask_ports(struct endport *endport)
{
	for (struct node_port *port = endport->first_port; port <= endport->last_port; port++)
		ask_port(port);
}

static void on_class_port_info(void *context, const struct reply *reply)
{
	struct endport *endport = context;

	endport->was_ignored |= reply->kind == REPLY_NONE && reply->was_sent;
	if (reply->kind != REPLY_NONE) {
		endport->plan = counter_plan_decode(reply->data);
		endport->has_plan = true;
		ask_ports(endport);
	}
	end_request(endport->node->subnet);
}

static void forget_readings(struct endport *endport)
{
	endport->answered = false;
	memset(endport->first_port->reading, 0,
	       (endport->last_port - endport->first_port + 1) * sizeof(struct reading));
}

static void ask_endport(struct endport *endport)
{
	endport->asked = counters_may_be_asked(endport);
	/* The walk may have lost this endport after it was asked early. */
	if (!endport->asked)
		forget_readings(endport);
	else if (endport->has_plan)
		ask_ports(endport);
	else
		ask(endport, ATTR_CLASS_PORT_INFO, 0, on_class_port_info, endport);
}

static bool has_room(const struct subnet *subnet)
{
	return subnet->counters->queued <
	       (size_t)QUEUED_PER_WINDOW_PLACE * subnet->settings->engine.gmp_window;
}

static void ask_more_nodes(struct subnet *subnet)
{
	struct counter_round *round = subnet->counters;

	while (round->walk_has_ended && round->next_node < subnet->node_count && has_room(subnet)) {
		struct node *node = subnet->nodes[round->next_node++];

		for (size_t e = 0; e < node->endport_count; e++)
			ask_endport(&node->endports[e]);
	}
}

/* Allocates the missing readings in one block, so that free() returns it to the system. */
static struct reading *give_readings(struct subnet *subnet)
{
	size_t count = 0;

	for (size_t i = 0; i < subnet->node_count; i++)
		if (!subnet->nodes[i]->ports->reading)
			count += subnet->nodes[i]->identity.port_count;

	/* Not calloc(): a fresh page that is read before it is written faults twice. */
	struct reading *block =
		memset(xreallocarray(NULL, count, sizeof(*block)), 0, count * sizeof(*block));
	struct reading *next = block;

	for (size_t i = 0; i < subnet->node_count; i++) {
		struct node *node = subnet->nodes[i];

		FOR_EACH_NODE_PORT(port, node)
			if (!port->reading)
				port->reading = next++;
	}
	return block;
}

static void begin_endport(struct endport *endport)
{
	endport->answered = false;
	endport->refused_wide = false;
	endport->timeouts = 0;
	for (struct node_port *port = endport->first_port; port <= endport->last_port; port++)
		port->reading = NULL;
}

void counters_begin(struct subnet *subnet, bool early)
{
	counters_end(subnet);
	subnet->counters = xcalloc(1, sizeof(*subnet->counters));
	for_each_endport(subnet, begin_endport);
	if (early)
		subnet->counters->of_known_nodes = give_readings(subnet);
}

void counters_ask_early(struct node_port *port)
{
	const struct endport *endport = port->endport;
	const struct subnet *subnet = port->node->subnet;
	bool lid_holds = node_is_switch(port->node) ? endport->verified_at == subnet->walk
						    : !endport->in_doubt;

	if (port->reading && endport->has_plan && lid_holds && !subnet->addresses_moved &&
	    !subnet->must_walk_again && has_room(subnet) && counters_may_be_asked(endport))
		ask_port(port);
}

void counters_read(struct subnet *subnet)
{
	subnet->counters->of_other_nodes = give_readings(subnet);
	subnet->counters->walk_has_ended = true;
	ask_more_nodes(subnet);
	engine_run(subnet->engine);
}

void counters_end(struct subnet *subnet)
{
	if (!subnet->counters)
		return;
	free(subnet->counters->of_known_nodes);
	free(subnet->counters->of_other_nodes);
	free(subnet->counters);
	subnet->counters = NULL;
}

static bool has_sample(const struct node_port *port)
{
	return port->reading->at && !port->reading->replies_missing;
}

bool counters_are_suspect(const struct node_port *port)
{
	return has_sample(port) &&
	       !ledger_port_continues(port->record, &port->reading->sample, port->reading->at);
}

static msec_t period_of(const struct node_port *port)
{
	return port_period(port, port->node->subnet->settings->discovery_interval);
}

static void enter_sample(const struct node_port *port)
{
	const char *impossible =
		ledger_port_counters(port->record, COUNTERS_MAIN, &port->reading->sample,
				     (struct stamp){ port->reading->at, period_of(port) });

	if (impossible)
		log_warning("fabric",
			    GUID_FORMAT
			    " port %u: ignoring a value of %s that its link could not have carried",
			    port->node->identity.guid, port->number, impossible);
}

static void enter_endport(struct endport *endport)
{
	struct subnet *subnet = endport->node->subnet;
	bool asked_any = !endport->has_plan;

	for (struct node_port *port = endport->first_port; port <= endport->last_port; port++) {
		asked_any |= port->counters_due;
		if (endport->in_doubt)
			port->reading->at = 0;
		port->counters_due &= !has_sample(port);
		if (has_sample(port))
			enter_sample(port);
	}
	if (endport->answered) {
		endport->counters_backoff.failures = 0;
		endport->has_answered = true;
		endport->was_ignored = false;
	} else if (endport->asked && asked_any && !endport->refused_wide) {
		if (!endport->counters_backoff.failures)
			endport->alive = endport->verified_at == subnet->walk;
		backoff_failed(&endport->counters_backoff, subnet);
		endport->counters_suspended = true;
	}
	/* It advertises wide counters, but no port of it gives them. */
	if (endport->refused_wide && !endport->has_wide)
		endport->plan = counter_plan_decode(NULL);
}

static bool is_worth_reporting(const struct endport *endport)
{
	unsigned failures = endport->counters_backoff.failures;
	/* Report at once an agent that has failed since start-up: --once has only one sweep. */
	bool from_the_start = endport->found_at_start && !endport->has_answered;

	return endport->alive && endport_is_reached(endport) &&
	       failures >= (from_the_start ? 1 : FAILURES_TO_REPORT);
}

static enum agent_state agent_state_of(const struct endport *endport)
{
	if (!endport->counters_backoff.failures || !counters_are_readable(endport))
		return AGENT_ANSWERS;
	if (endport->missed_probe)
		return AGENT_MISSES_SMPS;
	if (!endport->was_ignored && endport->counters_backoff.failures == 1)
		return AGENT_SKIPPED;
	/* The walk asks every switch at every sweep. */
	return endport->alive || node_is_switch(endport->node) ? AGENT_ANSWERS_ONLY_SMPS
							       : AGENT_UNPROBED;
}

void counters_enter(struct subnet *subnet)
{
	for_each_endport(subnet, enter_endport);
	for (size_t i = 0; i < subnet->node_count; i++) {
		struct node *node = subnet->nodes[i];
		bool unresponsive = false;
		enum agent_state state = AGENT_ANSWERS;

		for (size_t e = 0; e < node->endport_count; e++) {
			unresponsive |= is_worth_reporting(&node->endports[e]);
			if (state == AGENT_ANSWERS)
				state = agent_state_of(&node->endports[e]);
		}
		ledger_chip_agent_state(node->record, state);
		ledger_chip_counters_unresponsive(node->record, unresponsive);
	}
}

static counter_set about_to_fill(const struct node_port *port)
{
	const struct link *link = &port->link;

	/* Twice the interval, since the next sweep may be late. */
	return ledger_port_narrow_filling(port->record) |
	       counters_about_to_fill(&port->reading->sample,
				      link_is_up(link) ? link_data_rate(link->lanes, link->speed)
						       : 0,
				      2 * period_of(port));
}

static void on_cleared(void *context, const struct reply *reply)
{
	struct node_port *port = context;

	/* Without a reply, the next reading shows whether the clear worked, as for another tool's
	 * clear. */
	if (reply->kind == REPLY_DATA)
		ledger_port_cleared(port->record, about_to_fill(port));
}

static void clear_next_port(struct endport *endport, struct node_port *port);

/* Counts between the last reading and the clear are lost, so read once more just before clearing.
 */
static void on_last_reading(void *context, const struct reply *reply)
{
	struct node_port *port = context;
	struct request clear = perf_to(port->endport, PERF_PORT_COUNTERS, port->number);

	if (reply->kind != REPLY_DATA)
		return;
	counters_decode(reply->attribute, reply->data, port->endport->plan.narrow,
			&port->reading->sample);

	ledger_port_top_up(port->record, &port->reading->sample);
	details_enter_narrow_errors(port, reply);
	for (counter_set left = about_to_fill(port); left; left &= left - 1)
		clear.query.clear_bits |= 1U << counter_descs[__builtin_ctzll(left)].clear_bit;
	if (clear.query.clear_bits)
		subnet_submit(port->node->subnet, clear, on_cleared, port);
	clear_next_port(port->endport, port + 1);
}

/* One port at a time, or each clear would queue behind the readings of all the others. */
static void clear_next_port(struct endport *endport, struct node_port *port)
{
	while (port <= endport->last_port && !(has_sample(port) && about_to_fill(port)))
		port++;
	if (port <= endport->last_port)
		subnet_submit(endport->node->subnet,
			      perf_to(endport, PERF_PORT_COUNTERS, port->number), on_last_reading,
			      port);
}

static void clear_endport(struct endport *endport)
{
	clear_next_port(endport, endport->first_port);
}

void counters_clear(struct subnet *subnet)
{
	for_each_endport(subnet, clear_endport);
	engine_run(subnet->engine);
}
