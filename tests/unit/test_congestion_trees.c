/* Plants one to three bottlenecks among ordinary traffic, lets traffic/packets.c work out the
 * counters, and compares the alarms with what was planted. */
#include <stdlib.h>

#include "model/commit.h"
#include "tests/unit/dice.h"
#include "tests/unit/traffic/packets.h"
#include "tests/unit/unit.h"
#include "util/alloc.h"
#include "util/shared.h"

#define INTERVAL MINUTES(5)
#define TICK 7
#define BYTES_PER_TICK 8
#define MOST_ROOTS 3
#define TRIES 20000

struct scene {
	uint64_t dice;
	struct flow flows[MOST_FLOWS];
	size_t flow_count;
	struct planted {
		struct net_port *port;
		enum congestion_cause cause;
		uint8_t lanes; /* that its link had */
	} roots[MOST_ROOTS];
	size_t root_count;
	struct port_traffic *traffic;
	bool *is_taken; /* by port: a host has one role */
};

static struct network network;
static struct ledger *ledger;
static struct chip_record **records;
static struct counter_sample *samples;
static msec_t now = DAYS(1);

static size_t index_of(const struct net_port *port)
{
	return port - network.ports;
}

static struct net_port *any_host(struct scene *scene)
{
	return network.hosts[roll(&scene->dice, network.host_count)];
}

static bool crosses(const struct flow *flow, const struct net_port *port)
{
	for (size_t hop = 0; hop < flow->length; hop++)
		if (flow->route[hop] == port)
			return true;
	return false;
}

/* Adds a flow between free hosts. to and through may be NULL. Returns NULL if it finds none. */
static const struct flow *add_flow(struct scene *scene, const struct net_port *to,
				   const struct net_port *through, double offered)
{
	struct flow *flow = &scene->flows[scene->flow_count];

	for (unsigned attempt = 0; attempt < TRIES; attempt++) {
		struct net_port *from = any_host(scene);
		const struct net_port *goal = to ? to : any_host(scene);

		if (from == goal || scene->is_taken[index_of(from)] ||
		    (!to && scene->is_taken[index_of(goal->peer)]) ||
		    !flow_route(flow, &network, from, goal) || (through && !crosses(flow, through)))
			continue;
		scene->is_taken[index_of(from)] = scene->is_taken[index_of(goal->peer)] = true;
		flow->offered = offered;
		scene->flow_count++;
		return flow;
	}
	return NULL;
}

static void set_lanes(struct net_port *port, unsigned lanes)
{
	port->link.lanes = port->peer->link.lanes = lanes;
}

static bool plant(struct scene *scene)
{
	static const enum congestion_cause causes[] = { ROOT_SLOW_RECEIVER, ROOT_MANY_SENDERS,
							ROOT_FULL_LINK, ROOT_DEGRADED_LINK };
	enum congestion_cause cause = PICK(&scene->dice, causes);
	bool is_at_host = cause == ROOT_SLOW_RECEIVER || cause == ROOT_MANY_SENDERS;
	bool is_weak = cause == ROOT_SLOW_RECEIVER || cause == ROOT_DEGRADED_LINK;
	size_t more = is_weak ? roll(&scene->dice, 4) : 3 + roll(&scene->dice, 4);
	const struct flow *first = add_flow(scene, NULL, NULL, 1);

	if (!first || (!is_at_host && first->length < 3))
		return false;

	struct net_port *port =
		first->route[is_at_host ? first->length - 1
					: 1 + roll(&scene->dice, first->length - 2)];

	for (size_t i = 0; i < scene->root_count; i++)
		if (scene->roots[i].port == port || scene->roots[i].port == port->peer)
			return false;
	scene->roots[scene->root_count++] = (struct planted){ port, cause, port->link.lanes };
	if (cause == ROOT_SLOW_RECEIVER)
		scene->traffic[index_of(port->peer)].intake =
			(double)(5 + roll(&scene->dice, 36)) / 100;
	if (cause == ROOT_DEGRADED_LINK)
		set_lanes(port, 1);
	while (more--)
		if (!add_flow(scene, is_at_host ? port->peer : NULL, port, 1))
			return false;
	return true;
}

static const struct planted *planted_at(const struct scene *scene, const struct net_port *port)
{
	for (size_t i = 0; i < scene->root_count; i++)
		if (scene->roots[i].port == port)
			return &scene->roots[i];
	return NULL;
}

/* Random flows can form a bottleneck of their own, and one bottleneck can starve another. The
 * queues inside the switches, which no counter shows, tell whether the planted ones are the only
 * ones. A bottleneck that waits for another is no root. */
static bool came_out_as_planted(const struct scene *scene)
{
	for (const struct net_port *port = network.ports; port < network.ports + network.port_count;
	     port++) {
		const struct port_traffic *traffic = &scene->traffic[index_of(port)];
		const struct planted *planted = planted_at(scene, port);
		bool is_bottleneck = planted && planted->cause == ROOT_SLOW_RECEIVER
					     ? traffic->waiting > traffic->sending
					     : traffic->backlog > 0.5 &&
						       traffic->waiting < (planted ? 0.01 : 0.05);

		if (is_bottleneck != (planted != NULL))
			return false;
	}
	return true;
}

static bool build_scene(struct scene *scene, size_t roots, size_t streams)
{
	while (scene->root_count < roots)
		if (!plant(scene))
			return false;
	for (size_t i = 0; i < 30 && i < network.host_count / 5; i++)
		add_flow(scene, NULL, NULL, (double)(2 + roll(&scene->dice, 20)) / 100);
	while (streams--)
		add_flow(scene, NULL, NULL, 1);
	run_flows(&network, scene->flows, scene->flow_count, scene->traffic);
	return came_out_as_planted(scene);
}

static struct port_record *record_of(const struct net_port *port)
{
	return ledger_port(records[port->node - network.nodes], port->number);
}

/* traffic may be NULL. The caller releases the view. */
static const struct view *sweep(const struct port_traffic *traffic)
{
	struct stamp stamp = { now += INTERVAL, INTERVAL };

	for (size_t i = 0; i < network.node_count; i++)
		ledger_chip_seen(records[i], now);
	for (size_t i = 0; i < network.port_count; i++) {
		const struct net_port *port = &network.ports[i];
		double bytes = (double)link_data_rate(port->link.lanes, port->link.speed) / 8 *
			       INTERVAL / 1000;

		if (!port->peer)
			continue;
		if (traffic) {
			samples[i].raw[COUNTER_TX_OCTETS] +=
				(uint64_t)(traffic[i].sending * bytes / 4);
			samples[i].raw[COUNTER_TX_WAIT] +=
				(uint64_t)(traffic[i].waiting * bytes / BYTES_PER_TICK);
		}
		samples[i].known = samples[i].wide = WAITING_COUNTERS;
		ledger_port_link(record_of(port), &port->link, stamp);
		ledger_port_counters(record_of(port), COUNTERS_MAIN, &samples[i], stamp);
	}
	return ledger_commit(ledger, NULL, now);
}

static bool is_at(const struct alarm_place *place, const struct net_port *port)
{
	return place->guid == port->node->identity.guid && place->port == port->number;
}

static size_t count_alarms(const struct view *view, const struct net_port *port)
{
	size_t count = 0;

	for (const struct alarm *alarm = view->alarms; alarm < view->alarms + view->alarm_count;
	     alarm++)
		count += alarm->kind == ALARM_CONGESTION &&
			 (!port || is_at(&alarm->at, port) || is_at(&alarm->peer, port));
	return count;
}

static bool is_found(const struct view *view, const struct planted *planted)
{
	for (size_t i = 0; i < view->congestion->root_count; i++) {
		const struct congestion_root *root = &view->congestion->roots[i];

		if (root->at.end.guid == planted->port->node->identity.guid &&
		    root->at.end.number == planted->port->number)
			return root->cause == planted->cause &&
			       count_alarms(view, planted->port) == 1;
	}
	return false;
}

/* Beside a port that is full and harmless, counters may show only which switch has the root. The
 * verdict must say so. */
static bool is_suspected(const struct scene *scene, const struct view *view,
			 const struct planted *planted)
{
	const struct net_node *node = planted->port->node;
	bool has_decoy = false;

	for (const struct net_port *port = node->ports;
	     port <= node->ports + node->identity.port_count; port++)
		has_decoy |=
			!planted_at(scene, port) && scene->traffic[index_of(port)].sending > 0.85;
	for (size_t i = 0; has_decoy && i < view->congestion->root_count; i++)
		if (view->congestion->roots[i].at.end.guid == node->identity.guid &&
		    view->congestion->roots[i].full_ports)
			return true;
	return false;
}

static void print_port(const struct scene *scene, const struct net_port *port)
{
	const struct port_traffic *traffic = &scene->traffic[index_of(port)];

	printf(" %s/%u(%.0f,%.0f)", port->node->identity.description, port->number,
	       100 * traffic->sending, 100 * traffic->waiting);
}

static void print_scene(const struct scene *scene, const struct view *view)
{
	for (size_t i = 0; i < scene->root_count; i++) {
		printf("planted, cause %d:", scene->roots[i].cause);
		print_port(scene, scene->roots[i].port);
		puts(is_found(view, &scene->roots[i]) ? "" : " is not found");
	}
	for (size_t i = 0; i < view->alarm_count; i++)
		if (view->alarms[i].kind == ALARM_CONGESTION)
			puts(view->alarms[i].text);
	for (const struct flow *flow = scene->flows; flow < scene->flows + scene->flow_count;
	     flow++) {
		printf("flow of %.2f (sending, waiting):", flow->offered);
		for (size_t hop = 0; hop < flow->length; hop++)
			print_port(scene, flow->route[hop]);
		putchar('\n');
	}
}

static bool is_judged_right(const struct scene *scene, unsigned *suspected)
{
	shared_unref(sweep(NULL));
	shared_unref(sweep(scene->traffic));

	const struct view *view = sweep(scene->traffic);
	bool is_right = count_alarms(view, NULL) == scene->root_count;

	for (size_t i = 0; i < scene->root_count; i++) {
		if (is_found(view, &scene->roots[i]))
			continue;
		is_right &= is_suspected(scene, view, &scene->roots[i]);
		*suspected += is_suspected(scene, view, &scene->roots[i]);
	}
	if (!is_right)
		print_scene(scene, view);
	shared_unref(view);
	return is_right;
}

static unsigned wanted_scenes(void)
{
	const char *text = getenv("IBMOND_TEST_SCENES");

	return text ? strtoul(text, NULL, 10) : 24;
}

/* A stream fills its links, and holds up nobody. Returns the number of scenes judged wrong. */
static unsigned judge_scenes(size_t streams)
{
	unsigned wrong = 0;
	unsigned suspected = 0;
	uint64_t seed = 0;

	for (unsigned judged = 0; judged < wanted_scenes(); seed++) {
		struct scene scene = { .dice = seed,
				       .traffic =
					       xcalloc(network.port_count, sizeof(*scene.traffic)),
				       .is_taken = xcalloc(network.port_count, sizeof(bool)) };

		assert_true(seed < 1000ULL * wanted_scenes());
		if (build_scene(&scene, 1 + judged % MOST_ROOTS, streams)) {
			judged++;
			if (!is_judged_right(&scene, &suspected))
				printf("wrong scene %u: seed %" PRIu64 "\n\n", ++wrong, seed);
		}
		for (size_t i = 0; i < scene.root_count; i++)
			set_lanes(scene.roots[i].port, scene.roots[i].lanes);
		free(scene.traffic);
		free(scene.is_taken);
	}
	printf("%u of %u scenes wrong, from %" PRIu64
	       " seeds; %u roots known by their switch only\n",
	       wrong, wanted_scenes(), seed, suspected);
	return wrong;
}

TEST(the_alarms_are_at_the_planted_roots_and_nowhere_else)
{
	assert_int_equal(judge_scenes(0), 0);
}

/* Counters cannot always tell a stream from a bottleneck; docs/congestion.md has the figures. */
TEST(streams_at_the_full_rate_seldom_mislead)
{
	assert_in_range(judge_scenes(2), 0, wanted_scenes() / 10);
}

/* No traffic gives such counters, but a sweep can. Where no host link waits, most ports wait in
 * cycles. */
TEST(whatever_the_counters_say_each_waiting_port_is_in_one_tree)
{
	struct port_traffic *traffic = xcalloc(network.port_count, sizeof(*traffic));

	for (uint64_t seed = 0; seed < wanted_scenes(); seed++) {
		uint64_t dice = seed;
		size_t waiting = 0;
		size_t placed = 0;

		for (size_t i = 0; i < network.port_count; i++) {
			const struct net_port *peer = network.ports[i].peer;
			bool waits = peer && one_in(&dice, 1 + seed / 2 % 4) &&
				     (seed % 2 || peer->node->identity.kind == CHIP_SWITCH);

			traffic[i].sending = 0.1;
			traffic[i].waiting = waits ? (double)(2 + roll(&dice, 70)) / 100 : 0;
			waiting += waits;
		}

		const struct view *view = sweep(traffic);

		for (size_t i = 0; i < view->congestion->tree_count; i++)
			placed += view->congestion->trees[i].root_count +
				  view->congestion->trees[i].victim_count;
		assert_int_equal(placed, waiting);
		shared_unref(view);
	}
	free(traffic);
}

static int enter_network(void **state UNUSED)
{
	network_load(&network);
	ledger = ledger_new(SOURCE_FABRIC, "IB", 1);
	ledger_configure(ledger, &(struct ledger_settings){ .interval = INTERVAL });
	records = xcalloc(network.node_count, sizeof(*records));
	samples = xcalloc(network.port_count, sizeof(*samples));
	for (size_t i = 0; i < network.node_count; i++) {
		records[i] = ledger_hold_chip(ledger, &network.nodes[i].identity);
		ledger_chip_wait_tick(records[i], TICK);
	}
	for (const struct net_port *port = network.ports; port < network.ports + network.port_count;
	     port++) {
		uint16_t widths = 1 << 1 | 1 << port->link.lanes;
		uint16_t speeds = 1 << port->link.speed;

		if (!port->peer)
			continue;
		ledger_port_identity(
			record_of(port),
			&(struct port_identity){ .layer = LAYER_INFINIBAND,
						 .ability = { widths, widths, speeds, speeds } });
		ledger_connect(record_of(port), record_of(port->peer));
	}
	shared_unref(sweep(NULL));
	return 0;
}

static int free_network(void **state UNUSED)
{
	ledger_free(ledger);
	network_free(&network);
	free(records);
	free(samples);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_alarms_are_at_the_planted_roots_and_nowhere_else),
		cmocka_unit_test(streams_at_the_full_rate_seldom_mislead),
		cmocka_unit_test(whatever_the_counters_say_each_waiting_port_is_in_one_tree),
	};

	return cmocka_run_group_tests(tests, enter_network, free_network);
}
