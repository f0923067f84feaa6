/* Follows routes through forwarding tables that are handed to it, in place of SMPs. */
#include <stdlib.h>

#include "collectors/fabric/tracer.h"
#include "tests/unit/network.h"
#include "tests/unit/unit.h"
#include "util/alloc.h"

static struct network network;
static struct subnet subnet;
static const struct net_port *goal;
static struct {
	const struct net_node *node;
	int exit;
} damage;

static struct net_node *net_node_of(uint64_t guid)
{
	return &network.nodes[(guid - network.nodes->identity.guid) / 16];
}

static int exit_of(struct node *node, uint16_t lid)
{
	const struct net_node *at = net_node_of(node->identity.guid);
	const struct net_port *port = network_exit(&network, at, goal);

	assert_int_equal(lid, goal->lid);
	if (at == damage.node)
		return damage.exit;
	return port ? (int)port->number : NO_EXIT;
}

static struct path trace(const struct net_port *from, const struct net_port *to)
{
	struct path path = { .from = { from->node->identity.guid, from->number },
			     .to = { to->node->identity.guid, to->number } };

	goal = to;
	tracer_follow(&subnet, &path, exit_of);
	return path;
}

/* test_sample_networks.py reads the line that this prints. */
TEST(every_pair_of_hosts)
{
	size_t by_switches[MAX_PATH_HOPS] = { 0 };
	size_t by_state[PATH_STATE_COUNT] = { 0 };
	size_t *uses = xcalloc(network.port_count, sizeof(*uses));
	size_t busiest = 0;

	for (size_t pair = 0; pair < network.host_count * network.host_count; pair++) {
		struct path path = trace(network.hosts[pair / network.host_count],
					 network.hosts[pair % network.host_count]);

		by_state[path.state]++;
		if (path.state == PATH_ARRIVES && path.hop_count)
			by_switches[path.hop_count - 1]++;
		for (size_t hop = 1; hop + 1 < path.hop_count; hop++) {
			size_t *count = &uses[net_node_of(path.hops[hop].guid)->ports +
					      path.hops[hop].number - network.ports];

			busiest = ++*count > busiest ? *count : busiest;
		}
	}
	free(uses);
	printf("paths by switches crossed: ");
	for (size_t switches = 0; switches < MAX_PATH_HOPS; switches++)
		if (by_switches[switches])
			printf("%zu: %zu; ", switches, by_switches[switches]);
	printf("no entry: %zu; wrong: %zu; busiest: %zu\n", by_state[PATH_NO_ENTRY],
	       by_state[PATH_WRONG_DEVICE], busiest);
	if (!getenv("IBMOND_TEST_NETWORK")) {
		assert_int_equal(by_switches[1], 96 * 11);
		assert_int_equal(by_switches[3], 96 * 84);
	}
}

TEST(a_damaged_table_ends_the_path_and_says_how)
{
	/* At the last leaf, whose ports 1 to 12 lead to hosts and 13 to 16 to spines. */
	static const struct {
		int exit;
		enum path_state state;
		size_t hops;
	} rows[] = {
		{ 12, PATH_ARRIVES, 4 },      { NO_EXIT, PATH_NO_ENTRY, 3 },
		{ 17, PATH_NO_ENTRY, 3 },     { UNREAD_EXIT, PATH_UNRESPONSIVE, 3 },
		{ 11, PATH_WRONG_DEVICE, 4 }, { 0, PATH_WRONG_DEVICE, 3 },
		{ 16, PATH_LOOP, 4 },         { 13, PATH_LOOP, 5 },
	};
	const struct net_port *last = network.hosts[network.host_count - 1];

	damage.node = last->peer->node;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		damage.exit = rows[i].exit;

		struct path path = trace(network.hosts[0], last);

		assert_int_equal(path.state, rows[i].state);
		assert_int_equal(path.hop_count, rows[i].hops);
	}
	damage.node = NULL;
}

TEST(one_request_is_under_way_at_a_time_and_ends_by_its_deadline)
{
	const struct path first = { .source = 1, .from = { 1, 1 }, .to = { 2, 1 } };
	const struct path other = { .source = 1, .from = { 1, 1 }, .to = { 2, 2 } };
	struct paths *paths = paths_new();
	uint64_t id = paths_ask(paths, &first, SECONDS(1), SECONDS(10));
	struct path path;

	assert_int_equal(paths_ask(paths, &first, SECONDS(2), SECONDS(10)), id);
	assert_int_equal(paths_ask(paths, &other, SECONDS(2), SECONDS(10)), 0);
	assert_false(paths_poll(paths, 2, SECONDS(3), &path));
	assert_true(paths_poll(paths, 1, SECONDS(3), &path));
	assert_int_equal(paths_ask(paths, &other, SECONDS(11), SECONDS(10)), id + 1);
	path.state = PATH_ARRIVES;
	paths_answer(paths, &path);
	assert_true(paths_read(paths, id, SECONDS(12), &path));
	assert_int_equal(path.state, PATH_NOT_TRACED);
	assert_false(paths_read(paths, id + 2, SECONDS(12), &path));
	paths_free(paths);
}

static struct node_port *node_port_of(const struct net_port *port)
{
	return node_port(subnet.nodes[port->node - network.nodes], port->number);
}

static int build_subnet(void **state UNUSED)
{
	network_load(&network);
	subnet.ledger = ledger_new(SOURCE_FABRIC, "IB", 1);
	for (size_t i = 0; i < network.node_count; i++)
		subnet_add_node(&subnet, &network.nodes[i].identity);
	for (const struct net_port *port = network.ports; port < network.ports + network.port_count;
	     port++) {
		if (!port->peer)
			continue;
		node_port_of(port)->link = port->link;
		node_port_of(port)->endport->info.lid = port->lid;
		subnet_join(node_port_of(port), node_port_of(port->peer));
	}
	return 0;
}

static int free_subnet(void **state UNUSED)
{
	for (size_t i = 0; i < subnet.node_count; i++) {
		free(subnet.nodes[i]->ports);
		free(subnet.nodes[i]->endports);
		free(subnet.nodes[i]);
	}
	free(subnet.nodes);
	map_clear(&subnet.nodes_by_guid, NULL);
	ledger_free(subnet.ledger);
	network_free(&network);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_pair_of_hosts),
		cmocka_unit_test(a_damaged_table_ends_the_path_and_says_how),
		cmocka_unit_test(one_request_is_under_way_at_a_time_and_ends_by_its_deadline),
	};

	if (getenv("IBMOND_TEST_NETWORK"))
		cmocka_set_test_filter("every_pair_of_hosts");
	return cmocka_run_group_tests(tests, build_subnet, free_subnet);
}
