/* These attributes are optional and no capability bit announces them, so each is tried and a
 * refusal is remembered. Each agent gets one request at a time. Readings are entered after the next
 * sweep has confirmed the LIDs.
 *
 * A round also reads Tick, once, and the narrow form of an adapter's error counters: ConnectX-7
 * counts symbol errors only there, though it advertises the 64-bit form. Where registers give
 * no FEC counters, it reads the standard ones. */
#include "collectors/fabric/details.h"

#include <stdlib.h>

#include "collectors/fabric/requests.h"
#include "model/ledger/phy.h"
#include "util/alloc.h"

#define MAX_READERS 16
/* Each sweep is followed by about an eighth of the ports, or more if detail_interval needs that.
 * This spreads the load on the fabric, and limits the memory for waiting readings. */
#define SWEEPS_TO_SPREAD_OVER 8
#define FEW_PORTS 256

static const uint16_t attributes[] = {
	PERF_RCV_ERROR_DETAILS, PERF_XMIT_DISCARD_DETAILS, PERF_VL_PACKETS,
	PERF_VL_DATA,           PERF_VL_FLOW_ERRORS,       PERF_VL_XMIT_WAIT,
	PERF_SAMPLES_CONTROL,   PERF_PORT_COUNTERS,        PERF_EXTENDED_SPEEDS,
};

struct detail_progress {
	msec_t due;
	struct node_port *port; /* being read; NULL between rounds */
	uint8_t attribute;      /* being read, as an index into attributes[] */
	uint16_t refused;       /* these three have a bit for each attribute */
	uint16_t ignored;
	uint16_t answered;
	bool is_reading; /* it has a request outstanding */
	bool has_tick;
};

struct detail_sample {
	struct counter_sample counters;
	struct lane_sample lanes;
	msec_t at; /* of the first reply for those two; 0 if there was none */
	struct counter_sample narrow_errors;
	msec_t narrow_at;
	struct phy_sample *phy; /* or NULL */
	msec_t phy_at;
	uint8_t tick;
	bool has_tick;
	bool complete;
};

static void start_readers(struct subnet *subnet);
static void on_details(void *context, const struct reply *reply);

static void stop_reading(struct endport *endport)
{
	endport->details->is_reading = false;
	endport->node->subnet->details.running--;
}

counter_set details_narrow_errors(const struct endport *endport)
{
	return node_is_switch(endport->node) ? 0 : endport->plan.wide_errors;
}

static bool is_wanted(const struct node_port *port, uint16_t attribute)
{
	const struct endport *endport = port->endport;
	const struct counter_plan *plan = &endport->plan;

	if (attribute == PERF_EXTENDED_SPEEDS)
		return port->link.speed >= SPEED_FDR &&
		       !ledger_port_has_phy_registers(port->record);
	if (attribute == PERF_SAMPLES_CONTROL)
		return !endport->details->has_tick &&
		       ((plan->narrow | plan->wide) & COUNTER_BIT(COUNTER_TX_WAIT));
	return attribute != PERF_PORT_COUNTERS || details_narrow_errors(endport);
}

static void take_reply(struct node_port *port, const struct reply *reply)
{
	if (!port->details)
		port->details = xcalloc(1, sizeof(*port->details));

	struct detail_sample *sample = port->details;

	if (reply->attribute == PERF_SAMPLES_CONTROL) {
		sample->has_tick = wait_tick_decode(reply->data, &sample->tick);
		port->endport->details->has_tick = true;
	} else if (reply->attribute == PERF_EXTENDED_SPEEDS) {
		sample->phy = xreallocarray(sample->phy, 1, sizeof(*sample->phy));
		extended_speeds_decode(reply->data, sample->phy);
		sample->phy_at = reply->at;
	} else if (reply->attribute == PERF_PORT_COUNTERS) {
		counters_decode(reply->attribute, reply->data, details_narrow_errors(port->endport),
				&sample->narrow_errors);
		sample->narrow_at = reply->at;
	} else {
		counters_decode(reply->attribute, reply->data, ALL_COUNTERS, &sample->counters);
		lane_counters_decode(reply->attribute, reply->data, &sample->lanes);
		if (!sample->at)
			sample->at = reply->at;
	}
}

void details_take_narrow_errors(struct node_port *port, const struct reply *reply)
{
	take_reply(port, reply);
	port->details->complete = true;
}

/* Sends the endport's next request, skipping refused attributes and ports without a peer. */
static void go_on(struct endport *endport)
{
	struct detail_progress *at = endport->details;

	for (; at->port <= endport->last_port; at->port++, at->attribute = 0) {
		for (; at->port->peer && at->attribute < ARRAY_SIZE(attributes); at->attribute++) {
			if ((at->refused & 1U << at->attribute) ||
			    !is_wanted(at->port, attributes[at->attribute]))
				continue;

			struct request request =
				perf_to(endport, attributes[at->attribute], at->port->number);

			request.background = true;
			subnet_submit(endport->node->subnet, request, on_details, endport);
			return;
		}
		if (at->port->details)
			at->port->details->complete = true;
	}
	at->port = NULL;
	stop_reading(endport);
}

static void on_details(void *context, const struct reply *reply)
{
	struct endport *endport = context;
	struct detail_progress *at = endport->details;
	struct node_port *port = at->port;
	unsigned bit = 1U << at->attribute++;

	if (reply->kind == REPLY_DATA) {
		take_reply(port, reply);
		at->answered |= bit;
	} else if (!(at->answered & bit) && (reply->kind == REPLY_REFUSED || (at->ignored & bit))) {
		/* Some agents ignore an attribute that they lack. The second timeout counts as a
		 * refusal. */
		at->refused |= bit;
	} else if (reply->kind == REPLY_NONE) {
		at->ignored |= bit;
	}

	/* A running walk may not have reached the endport yet. Then resume after that sweep. */
	if (counters_may_be_asked(endport))
		go_on(endport);
	else
		stop_reading(endport);
	start_readers(endport->node->subnet);
}

/* Resumes the endport's round, or begins one if that is due. */
static void start_reader(struct endport *endport, msec_t now)
{
	if (!endport->details)
		endport->details = xcalloc(1, sizeof(*endport->details));

	struct subnet *subnet = endport->node->subnet;
	struct detail_progress *at = endport->details;
	size_t *allowance = &subnet->ports_to_detail;

	if (!endport->answered || at->is_reading || (!at->port && at->due > now))
		return;
	if (!at->port) {
		at->port = endport->first_port;
		at->attribute = 0;
		at->due = now + subnet->settings->detail_interval;
	}

	size_t ports = endport->last_port - at->port + 1;

	*allowance -= ports < *allowance ? ports : *allowance;
	at->is_reading = true;
	subnet->details.running++;
	go_on(endport);
}

static void start_readers(struct subnet *subnet)
{
	struct background_job *job = &subnet->details;
	msec_t now = clock_now();

	for (; job->nodes_left && subnet->ports_to_detail && job->running < MAX_READERS;
	     job->nodes_left--) {
		struct node *node = subnet->nodes[job->next_node++ % subnet->node_count];

		for (size_t e = 0; e < node->endport_count; e++)
			start_reader(&node->endports[e], now);
	}
}

void details_start(struct subnet *subnet, bool all_at_once)
{
	msec_t sweeps = subnet->settings->detail_interval / subnet->settings->interval / 2;

	if (sweeps > SWEEPS_TO_SPREAD_OVER)
		sweeps = SWEEPS_TO_SPREAD_OVER;
	subnet->ports_to_detail =
		FEW_PORTS + subnet_port_count(subnet) / (all_at_once || !sweeps ? 1 : sweeps);
	subnet->details.nodes_left = subnet->node_count;
	start_readers(subnet);
}

static struct stamp stamp_of(const struct node_port *port, msec_t at)
{
	const struct fabric_settings *settings = port->node->subnet->settings;

	return (struct stamp){ at, settings->detail_interval + settings->interval };
}

void details_enter_narrow_errors(struct node_port *port, const struct reply *reply)
{
	struct counter_sample sample = { 0 };

	counters_decode(reply->attribute, reply->data, details_narrow_errors(port->endport),
			&sample);
	if (sample.known)
		ledger_port_narrow_errors(port->record, &sample, stamp_of(port, reply->at));
}

static void enter_port(struct node_port *port)
{
	const struct detail_sample *sample = port->details;

	if (sample->has_tick)
		ledger_chip_wait_tick(port->node->record, sample->tick);
	if (sample->narrow_at)
		ledger_port_narrow_errors(port->record, &sample->narrow_errors,
					  stamp_of(port, sample->narrow_at));
	if (sample->phy)
		ledger_port_phy(port->record, sample->phy, stamp_of(port, sample->phy_at));
	if (!sample->at)
		return;
	ledger_port_counters(port->record, COUNTERS_DETAIL, &sample->counters,
			     stamp_of(port, sample->at));
	ledger_port_lanes(port->record, &sample->lanes);
}

static void drop_sample(struct node_port *port)
{
	if (port->details)
		free(port->details->phy);
	free(port->details);
	port->details = NULL;
}

static void read_again(struct detail_progress *progress)
{
	if (!progress)
		return;
	progress->due = 0;
	progress->has_tick = false;
}

void details_enter(struct subnet *subnet, bool trusted)
{
	for (size_t i = 0; i < subnet->node_count; i++) {
		struct node *node = subnet->nodes[i];

		FOR_EACH_NODE_PORT(port, node) {
			bool is_its_own = trusted && !port->endport->in_doubt;

			if (!port->details || (is_its_own && !port->details->complete))
				continue;
			if (is_its_own)
				enter_port(port);
			else
				read_again(port->endport->details);
			drop_sample(port);
		}
	}
}

void details_drop_node(struct node *node)
{
	FOR_EACH_NODE_PORT(port, node)
		drop_sample(port);
	for (size_t e = 0; e < node->endport_count; e++) {
		struct detail_progress *progress = node->endports[e].details;

		node->subnet->details.running -= progress && progress->is_reading;
		free(progress);
	}
}
