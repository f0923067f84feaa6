/* Compares paths_mark() with the definition of a shortest path, on random graphs. */
#include "history/paths.h"
#include "tests/unit/dice.h"
#include "tests/unit/unit.h"

#define SWITCHES 9
#define ADAPTERS 6
#define CHIPS (SWITCHES + ADAPTERS)
#define PORTS_EACH 4
#define PORTS ((size_t)CHIPS * PORTS_EACH)
#define FAR 1000

struct subnet {
	struct chip chips[CHIPS];
	struct port ports[PORTS];
	uint64_t hosts[CHIPS];
	bool cut[PORTS];
	int hops[CHIPS][CHIPS]; /* between switches */
};

static size_t chip_of(const struct subnet *subnet, const struct port *port)
{
	return port->chip - subnet->chips;
}

static bool forwards(const struct subnet *subnet, const struct port *port)
{
	return port->peer && chip_of(subnet, port) < SWITCHES &&
	       chip_of(subnet, port->peer) < SWITCHES && !subnet->cut[port - subnet->ports] &&
	       !subnet->cut[port->peer - subnet->ports];
}

static void cable_at_random(struct subnet *subnet, uint64_t *dice)
{
	for (size_t c = 0; c < CHIPS; c++) {
		subnet->chips[c] = (struct chip){ .ports = &subnet->ports[c * PORTS_EACH],
						  .port_count = PORTS_EACH };
		subnet->chips[c].identity.kind = c < SWITCHES ? CHIP_SWITCH : CHIP_ADAPTER;
		subnet->hosts[c] = c < SWITCHES ? 0 : roll(dice, 4);
	}
	for (size_t p = 0; p < PORTS; p++) {
		subnet->ports[p] = (struct port){ .chip = &subnet->chips[p / PORTS_EACH] };
		subnet->cut[p] = !roll(dice, 20);
	}
	for (int tries = 0; tries < 30; tries++) {
		struct port *a = &subnet->ports[roll(dice, (uint64_t)SWITCHES * PORTS_EACH)];
		struct port *b = &subnet->ports[roll(dice, PORTS)];

		if (a != b && !a->peer && !b->peer) {
			a->peer = b;
			b->peer = a;
		}
	}
}

/* Floyd and Warshall's algorithm. */
static void count_hops(struct subnet *subnet)
{
	for (size_t a = 0; a < CHIPS; a++)
		for (size_t b = 0; b < CHIPS; b++)
			subnet->hops[a][b] = a == b ? 0 : FAR;
	for (const struct port *port = subnet->ports; port < subnet->ports + PORTS; port++)
		if (forwards(subnet, port) && port->chip != port->peer->chip)
			subnet->hops[chip_of(subnet, port)][chip_of(subnet, port->peer)] = 1;
	for (size_t via = 0; via < SWITCHES; via++)
		for (size_t a = 0; a < SWITCHES; a++)
			for (size_t b = 0; b < SWITCHES; b++)
				if (subnet->hops[a][via] + subnet->hops[via][b] <
				    subnet->hops[a][b])
					subnet->hops[a][b] =
						subnet->hops[a][via] + subnet->hops[via][b];
}

static bool is_on_a_shortest_path(const struct subnet *subnet, const struct port *link)
{
	const struct port *end = subnet->ports + PORTS;

	for (const struct port *from = subnet->ports; forwards(subnet, link) && from < end;
	     from++) {
		for (const struct port *to = subnet->ports; to < end; to++) {
			uint64_t sender = subnet->hosts[chip_of(subnet, from)];
			uint64_t receiver = subnet->hosts[chip_of(subnet, to)];

			if (!sender || !receiver || sender == receiver || !from->peer || !to->peer)
				continue;

			size_t first = chip_of(subnet, from->peer);
			size_t last = chip_of(subnet, to->peer);

			if (subnet->hops[first][chip_of(subnet, link)] + 1 +
				    subnet->hops[chip_of(subnet, link->peer)][last] ==
			    subnet->hops[first][last])
				return true;
		}
	}
	return false;
}

TEST(exactly_the_links_on_shortest_paths_between_different_hosts_are_marked)
{
	uint64_t dice = 1;
	size_t marked = 0;

	for (int round = 0; round < 500; round++) {
		struct subnet subnet;
		struct topology topology = { .chips = subnet.chips,
					     .chip_count = CHIPS,
					     .ports = subnet.ports,
					     .port_count = PORTS };
		bool used[PORTS] = { 0 };

		cable_at_random(&subnet, &dice);
		count_hops(&subnet);
		paths_mark(&topology, subnet.hosts, subnet.cut, used);
		for (size_t p = 0; p < PORTS; p++) {
			assert_int_equal(used[p], is_on_a_shortest_path(&subnet, &subnet.ports[p]));
			marked += used[p];
		}
	}
	assert_true(marked > 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			exactly_the_links_on_shortest_paths_between_different_hosts_are_marked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
