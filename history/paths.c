#include "history/paths.h"

#include <stdlib.h>

#include "util/alloc.h"

#define UNREACHED UINT32_MAX
#define SEVERAL_HOSTS UINT64_MAX

struct edge {
	uint32_t port; /* its index in the topology */
	uint32_t to;   /* the node at the far end */
};

/* One for each chip. Only switches have edges, since nothing else forwards. */
struct node {
	uint32_t first_edge, end_edge;
	uint32_t distance;
	bool is_on_path;
	uint64_t host; /* the one that is cabled to this switch, SEVERAL_HOSTS, or 0 */
};

struct graph {
	struct node *nodes;
	struct edge *edges;
	uint32_t *queue;
};

static void add_switch(struct graph *graph, const struct topology *topology, size_t index,
		       const uint64_t *hosts, const bool *cut, uint32_t *edge_count)
{
	const struct chip *chip = &topology->chips[index];
	struct node *node = &graph->nodes[index];

	*node = (struct node){ .first_edge = *edge_count, .distance = UNREACHED };
	for (const struct port *port = chip->ports; port < chip->ports + chip->port_count; port++) {
		if (!port->peer)
			continue;

		size_t far = port->peer->chip - topology->chips;

		if (hosts[far])
			node->host = !node->host || node->host == hosts[far] ? hosts[far]
									     : SEVERAL_HOSTS;
		if (port->peer->chip->identity.kind == CHIP_SWITCH &&
		    !(cut && (cut[port - topology->ports] || cut[port->peer - topology->ports])))
			graph->edges[(*edge_count)++] =
				(struct edge){ port - topology->ports, far };
	}
	node->end_edge = *edge_count;
}

/* Fills the queue with the nodes that start reaches, nearest first, and returns their count. */
static size_t measure_from(const struct graph *graph, uint32_t start)
{
	size_t count = 1;

	graph->queue[0] = start;
	graph->nodes[start].distance = 0;
	for (size_t i = 0; i < count; i++) {
		const struct node *node = &graph->nodes[graph->queue[i]];

		for (uint32_t e = node->first_edge; e < node->end_edge; e++) {
			struct node *next = &graph->nodes[graph->edges[e].to];

			if (next->distance != UNREACHED)
				continue;
			next->distance = node->distance + 1;
			graph->queue[count++] = graph->edges[e].to;
		}
	}
	return count;
}

/* Walks back from the other hosts' switches, farthest first, and resets each node behind it. */
static void mark_from(const struct graph *graph, uint32_t start, bool *used)
{
	uint64_t own = graph->nodes[start].host;

	for (size_t i = measure_from(graph, start); i-- > 0;) {
		struct node *node = &graph->nodes[graph->queue[i]];
		bool has_other_host = node->host && (node->host != own || own == SEVERAL_HOSTS);

		for (uint32_t e = node->first_edge;
		     i && (has_other_host || node->is_on_path) && e < node->end_edge; e++) {
			struct node *nearer = &graph->nodes[graph->edges[e].to];

			if (nearer->distance == node->distance - 1)
				used[graph->edges[e].port] = nearer->is_on_path = true;
		}
		node->distance = UNREACHED;
		node->is_on_path = false;
	}
}

/* A search marks the ends that face its start. The search from the other host marks the rest. */
void paths_mark(const struct topology *topology, const uint64_t *hosts, const bool *cut, bool *used)
{
	struct graph graph = { xcalloc(topology->chip_count + 1, sizeof(*graph.nodes)),
			       xcalloc(topology->port_count + 1, sizeof(*graph.edges)),
			       xcalloc(topology->chip_count + 1, sizeof(*graph.queue)) };
	uint32_t edge_count = 0;

	for (size_t i = 0; i < topology->chip_count; i++)
		if (topology->chips[i].identity.kind == CHIP_SWITCH)
			add_switch(&graph, topology, i, hosts, cut, &edge_count);
	for (size_t i = 0; i < topology->chip_count; i++)
		if (graph.nodes[i].host)
			mark_from(&graph, i, used);
	free(graph.nodes);
	free(graph.edges);
	free(graph.queue);
}
