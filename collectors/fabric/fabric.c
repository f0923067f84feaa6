/* The steps of a sweep in their order, and opening and closing the local port. */
#include "collectors/fabric/fabric.h"

#include <stdlib.h>

#include "collectors/fabric/counters.h"
#include "collectors/fabric/details.h"
#include "collectors/fabric/inspections.h"
#include "collectors/fabric/manager.h"
#include "collectors/fabric/partition.h"
#include "collectors/fabric/probes.h"
#include "collectors/fabric/tracer.h"
#include "collectors/fabric/walk.h"
#include "util/alloc.h"
#include "util/log.h"
#include "util/text.h"

/* If LIDs are still changing after this many passes, the sweep enters no counters. */
#define MAX_PASSES 3
/* However short the interval, a sweep waits out this many counter queries in each slot of the
 * window. */
#define LEAST_PATIENCE 5

static struct subnet *subnet_from(struct collector *collector)
{
	return (struct subnet *)collector;
}

static void release_node(struct node *node)
{
	probes_drop_node(node);
	details_drop_node(node);
	inspections_drop_node(node);
}

static void close_port(struct subnet *subnet)
{
	if (!subnet->channel)
		return;
	subnet_drop_nodes(subnet, true, release_node);
	counters_end(subnet);
	engine_cancel(subnet->engine, &subnet->local_target);
	manager_cancel(subnet);
	engine_free(subnet->engine);
	channel_close(subnet->channel);
	subnet->local = NULL;
	subnet->engine = NULL;
	subnet->channel = NULL;
}

static int open_port(struct subnet *subnet, struct error *error)
{
	struct source_stats *stats = ledger_stats(subnet->ledger);

	subnet->channel = channel_open(&subnet->port_choice, error);
	if (!subnet->channel)
		return -1;

	const struct local_port *port = channel_port(subnet->channel);

	text_copy(stats->device, sizeof(stats->device), port->device);
	stats->port = port->number;
	subnet->local_planes = channel_plane_count(subnet->channel);
	/* Another port may be on another subnet, so after a failure only this one will do. */
	subnet->port_choice.device = stats->device;
	subnet->port_choice.port = port->number;
	subnet->engine =
		engine_new(subnet->channel, &subnet->settings->engine, stats, subnet->stop);
	subnet->opened_at = subnet->sweep;
	return 0;
}

static void refresh_keys(struct subnet *subnet)
{
	struct error problem;
	bool changed = keys_refresh(subnet->keys, &problem);

	if (problem.text[0])
		log_warning("fabric", "%s; devices that need these keys will not answer",
			    problem.text);
	if (changed)
		inspections_distrust(subnet);
	/* The new keys may be the right ones, so end every back-off. */
	for (size_t i = 0; changed && i < subnet->node_count; i++) {
		struct node *node = subnet->nodes[i];

		FOR_EACH_NODE_PORT(port, node) {
			port->neighbor_backoff.retry_at = 0;
			port->endport->counters_backoff.retry_at = 0;
		}
	}
}

static int walk(struct subnet *subnet, bool is_first, bool is_last, struct error *error)
{
	const struct local_port *port = channel_port(subnet->channel);

	subnet->reread_all = subnet->addresses_moved;
	subnet->addresses_moved = false;
	subnet->must_walk_again = false;
	subnet->may_abandon_walk = !is_last;
	/* While the fabric is changing, counters wait until the walk has ended. */
	counters_begin(subnet, is_first && !subnet->reread_all);
	if (subnet->reread_all)
		inspections_distrust(subnet);
	if (partition_read_own(subnet, error) < 0)
		return -1;
	if (!walk_subnet(subnet))
		return error_set(error,
				 "%s port %u does not answer. Likely cause: a wrong or missing "
				 "M_Key, or the adapter has gone",
				 port->device, port->number);
	if (*subnet->stop)
		return 0;
	if (subnet->walk_is_abandoned) {
		subnet->addresses_moved |= subnet->reread_all;
		return 0;
	}
	subnet_drop_nodes(subnet, false, release_node);
	/* A walk that reread every address has found all that moved. */
	if (subnet->reread_all)
		subnet->addresses_moved = false;
	return 0;
}

static bool is_cut_off(const struct subnet *subnet)
{
	return !node_is_switch(subnet->local->node) &&
	       subnet->local->first_port->link.state == PORT_STATE_DOWN;
}

/* Counters that do not continue the last ones may be another port's, which has taken the LID. */
static void verify_counters(struct subnet *subnet)
{
	for (size_t i = 0; i < subnet->node_count; i++)
		FOR_EACH_NODE_PORT(port, subnet->nodes[i])
			if (counters_are_suspect(port))
				walk_verify(port);
	engine_run(subnet->engine);
}

/* How long a sweep may wait for counter queries that time out. Agents that are left unasked are
 * probed between sweeps. The first sweep asks them all, since --once has no other. */
static msec_t patience_of(const struct subnet *subnet)
{
	msec_t least = LEAST_PATIENCE * engine_request_time(&subnet->settings->engine);
	msec_t share = subnet->settings->interval / 2;

	return subnet->sweep == subnet->opened_at ? 0 : share > least ? share : least;
}

static int read_subnet(struct subnet *subnet, struct error *error)
{
	engine_begin_sweep(subnet->engine, patience_of(subnet));
	for (unsigned pass = 0; pass < MAX_PASSES; pass++) {
		if (walk(subnet, !pass, false, error) < 0)
			return -1;
		/* A switch or a cable that fails during a walk would look like other faults. */
		for (unsigned again = 0;
		     again < MAX_PASSES && subnet->must_walk_again && !*subnet->stop; again++)
			if (walk(subnet, false, again + 1 == MAX_PASSES, error) < 0)
				return -1;
		if (*subnet->stop || is_cut_off(subnet))
			break;
		if (!subnet->addresses_moved) {
			partition_read_others(subnet);
			counters_read(subnet);
			verify_counters(subnet);
		}
		if (*subnet->stop)
			break;
		details_enter(subnet, !subnet->addresses_moved);
		if (!subnet->addresses_moved) {
			counters_enter(subnet);
			if (subnet->settings->engine.may_clear)
				counters_clear(subnet);
			break;
		}
	}
	counters_end(subnet);
	return 0;
}

static void sweep(struct collector *collector, bool thorough)
{
	struct subnet *subnet = subnet_from(collector);
	msec_t began_at = clock_now();
	struct error error;

	subnet->sweep++;
	/* Slow work that is under way may finish, but no more begins. */
	subnet->agent_probes.nodes_left = 0;
	subnet->neighbor_probes.nodes_left = 0;
	subnet->details.nodes_left = 0;
	subnet->inspections.nodes_left = subnet->explanations.nodes_left = 0;
	refresh_keys(subnet);
	if ((!subnet->channel && open_port(subnet, &error) < 0) ||
	    read_subnet(subnet, &error) < 0) {
		ledger_set_blocked(subnet->ledger, error.text);
		close_port(subnet);
		return;
	}
	ledger_set_blocked(subnet->ledger, NULL);
	if (*subnet->stop)
		return;
	if (is_cut_off(subnet)) {
		ledger_set_local_port_down(subnet->local->first_port->record);
		return;
	}
	if (subnet->names_are_due)
		walk_reread_names(subnet);
	subnet->names_are_due = false;
	if (subnet->sweep == subnet->opened_at) {
		manager_ask(subnet, false);
		engine_run(subnet->engine);
	}
	inspections_explain_drops(subnet, began_at);
	if (thorough) {
		details_start(subnet, true);
		inspections_start(subnet);
		engine_run_until(subnet->engine, INT64_MAX);
		details_enter(subnet, true);
	}

	msec_t now = clock_now();

	for (size_t i = 0; i < subnet->node_count; i++)
		ledger_chip_seen(subnet->nodes[i]->record, now);
}

static void work_until(struct collector *collector, msec_t deadline)
{
	struct subnet *subnet = subnet_from(collector);

	if (!subnet->local)
		return;
	tracer_step(subnet);
	manager_ask(subnet, true);
	probes_start(subnet, deadline);
	inspections_start(subnet);
	details_start(subnet, false);
	engine_run_until(subnet->engine, deadline);
}

static void destroy(struct collector *collector)
{
	struct subnet *subnet = subnet_from(collector);

	close_port(subnet);
	keys_free(subnet->keys);
	map_clear(&subnet->nodes_by_guid, NULL);
	free(subnet->nodes);
	free(subnet);
}

void fabric_collector_reread_names(struct collector *collector)
{
	subnet_from(collector)->names_are_due = true;
}

struct collector *fabric_collector_new(const struct fabric_settings *settings,
				       struct ledger *ledger, const stop_flag *stop)
{
	struct subnet *subnet = xcalloc(1, sizeof(*subnet));

	subnet->collector = (struct collector){ sweep, work_until, destroy };
	subnet->settings = settings;
	subnet->port_choice = settings->channel;
	subnet->ledger = ledger;
	subnet->stop = stop;
	subnet->keys = keys_new(settings->key_dir);
	return &subnet->collector;
}
