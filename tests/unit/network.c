#include "tests/unit/network.h"

#include <stdlib.h>

#include "tests/unit/unit.h"
#include "util/alloc.h"
#include "util/text.h"

#define MOST_NODES 8192
#define MOST_PORTS 65536
#define FIRST_GUID 0x0002c90300000000
#define FAR 255

static void add_node(struct network *network, enum chip_kind kind, unsigned ports)
{
	assert_true(network->node_count < MOST_NODES && network->port_count + ports < MOST_PORTS);

	struct net_node *node = &network->nodes[network->node_count++];

	node->identity = (struct chip_identity){ .guid = FIRST_GUID + 16 * network->node_count,
						 .vendor_id = 0x2c9,
						 .kind = kind,
						 .port_count = ports };
	node->identity.system_guid = node->identity.guid;
	text_format(node->identity.description, DESCRIPTION_SIZE, "n%zu", network->node_count - 1);
	node->ports = &network->ports[network->port_count];
	network->port_count += ports + 1;
	for (unsigned number = 0; number <= ports; number++)
		node->ports[number] = (struct net_port){ .node = node, .number = number };
}

static void add_link(struct network *network, struct net_port *a, struct net_port *b,
		     unsigned lanes, enum link_speed speed)
{
	struct net_port *ends[] = { a, b };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		ends[i]->peer = ends[!i];
		ends[i]->link =
			(struct link){ PORT_STATE_ACTIVE, PHYS_LINK_UP, lanes, speed, 1, 4096 };
		if (ends[i]->node->identity.kind == CHIP_ADAPTER)
			*ARRAY_APPEND(network->hosts, network->host_count) = ends[i];
	}
}

static void build_fat_tree(struct network *network)
{
	const unsigned spines = 4;
	const unsigned leaves = 8;
	const unsigned hosts = 12;
	struct net_node *nodes = network->nodes;

	for (unsigned i = 0; i < spines + leaves; i++)
		add_node(network, CHIP_SWITCH, hosts + spines);
	for (unsigned leaf = 0; leaf < leaves; leaf++) {
		struct net_port *ports = nodes[spines + leaf].ports;

		for (unsigned spine = 0; spine < spines; spine++)
			add_link(network, &ports[hosts + 1 + spine], &nodes[spine].ports[leaf + 1],
				 4, SPEED_HDR);
		for (unsigned host = 1; host <= hosts; host++) {
			add_node(network, CHIP_ADAPTER, 1);
			add_link(network, &ports[host], &nodes[network->node_count - 1].ports[1], 4,
				 SPEED_HDR);
			ports[host].peer->lid = network->host_count;
		}
	}
}

/* A line is a letter and numbers. Nodes count from 0, in the order of their lines. */
static void read_line(struct network *network, char *line)
{
	struct net_node *nodes = network->nodes;
	char *next = line + 1;
	unsigned n[6];

	for (size_t i = 0; i < ARRAY_SIZE(n); i++)
		n[i] = strtoul(next, &next, 10);
	if (line[0] == 'N') /* kind, ports */
		add_node(network, n[0], n[1]);
	if (line[0] == 'C') /* node, port, node, port, lanes, speed */
		add_link(network, &nodes[n[0]].ports[n[1]], &nodes[n[2]].ports[n[3]], n[4], n[5]);
	if (line[0] == 'L') /* node, port, LID */
		nodes[n[0]].ports[n[1]].lid = n[2];
	if (line[0] == 'E') { /* node, LID, exit */
		assert_true(n[1] < NETWORK_LIDS);
		if (!nodes[n[0]].exits)
			nodes[n[0]].exits = memset(xcalloc(NETWORK_LIDS, 1), FAR, NETWORK_LIDS);
		nodes[n[0]].exits[n[1]] = n[2];
	}
}

void network_load(struct network *network)
{
	const char *path = getenv("IBMOND_TEST_NETWORK");
	char line[128];

	*network = (struct network){ .nodes = xcalloc(MOST_NODES, sizeof(*network->nodes)),
				     .ports = xcalloc(MOST_PORTS, sizeof(*network->ports)) };
	if (!path) {
		build_fat_tree(network);
		return;
	}

	FILE *file = fopen(path, "r");

	assert_non_null(file);
	while (fgets(line, sizeof(line), file))
		read_line(network, line);
	fclose(file);
}

void network_free(struct network *network)
{
	for (size_t i = 0; i < network->node_count; i++) {
		free(network->nodes[i].exits);
		free(network->nodes[i].distances);
	}
	free(network->nodes);
	free(network->ports);
	free(network->hosts);
}

static uint8_t *distances_to(const struct network *network, struct net_node *goal)
{
	uint8_t *distances = memset(xcalloc(network->node_count, 1), FAR, network->node_count);
	struct net_node **queue = xcalloc(network->node_count, sizeof(*queue));
	size_t count = 0;

	distances[goal - network->nodes] = 0;
	queue[count++] = goal;
	for (size_t i = 0; i < count; i++) {
		for (unsigned number = 1; number <= queue[i]->identity.port_count; number++) {
			const struct net_port *peer = queue[i]->ports[number].peer;

			if (!peer || peer->node->identity.kind != CHIP_SWITCH ||
			    distances[peer->node - network->nodes] != FAR)
				continue;
			distances[peer->node - network->nodes] =
				distances[queue[i] - network->nodes] + 1;
			queue[count++] = peer->node;
		}
	}
	free(queue);
	return distances;
}

struct net_port *network_exit(const struct network *network, const struct net_node *node,
			      const struct net_port *host)
{
	struct net_node *leaf = host->peer->node;
	struct net_port *choices[MAX_PORTS];
	size_t count = 0;

	if (node->exits)
		return node->exits[host->lid] == FAR ? NULL : &node->ports[node->exits[host->lid]];
	if (node == leaf)
		return host->peer;
	if (!leaf->distances)
		leaf->distances = distances_to(network, leaf);
	for (unsigned number = 1; number <= node->identity.port_count; number++) {
		const struct net_port *peer = node->ports[number].peer;

		if (peer && leaf->distances[peer->node - network->nodes] <
				    leaf->distances[node - network->nodes])
			choices[count++] = &node->ports[number];
	}
	return count ? choices[(host->node - network->nodes) % count] : NULL;
}
