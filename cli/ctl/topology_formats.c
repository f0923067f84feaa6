/* The subnet for Slurm, for a spreadsheet and for Graphviz. The nodes are in the order of their
 * names. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/table.h"
#include "cli/ctl/topology.h"
#include "util/alloc.h"
#include "util/host_name.h"
#include "util/hostlist.h"
#include "util/text.h"

#define WORD_SIZE (SHORT_NAME_SIZE + 20)

/* Slurm's name for a switch, and what is below the switch. */
struct branch {
	char name[WORD_SIZE];
	const char **below;
	size_t count;
};

struct tree {
	const struct graph *graph;
	struct map branches; /* by GUID */
	struct map hosts;    /* their names, by a hash of those */
	size_t unnamed_count, high_count;
};

static bool is_plain(char letter)
{
	return isalnum((unsigned char)letter) || letter == '-' || letter == '_';
}

static uint64_t lower_hash(const char *name)
{
	char lower[CELL_SIZE];

	text_copy(lower, sizeof(lower), name);
	for (char *letter = lower; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return text_hash(lower);
}

/* Maps each name that several nodes have to one of them. The caller clears the map. */
static struct map shared_names(const struct graph *graph,
			       void (*name_of)(const struct node *, char *))
{
	struct map seen = { 0 }, shared = { 0 };
	char name[WORD_SIZE];

	for (size_t i = 0; i < graph->count; i++) {
		name_of(graph->nodes[i], name);
		if (map_put(&seen, lower_hash(name), graph->nodes[i]))
			map_put(&shared, lower_hash(name), graph->nodes[i]);
	}
	map_clear(&seen, NULL);
	return shared;
}

static void whole_name(const struct node *node, char *name)
{
	text_copy(name, WORD_SIZE, node->name);
}

/* Only characters that mean nothing to Slurm. */
static void switch_word(const struct node *node, char *name)
{
	char names[MOST_SHORT_NAMES][SHORT_NAME_SIZE];
	bool is_managed = !strncmp(node->name, "MF0;", 4) && short_names(node->name, names);

	text_copy(name, SHORT_NAME_SIZE, is_managed ? names[0] : node->name);
	for (; *name; name++)
		*name = is_plain(*name) ? *name : '_';
}

/* Slurm wants each host under one leaf, so a host goes where its first adapter is. */
static void place_host(struct tree *tree, const struct node *adapter)
{
	size_t length = strcspn(adapter->name, " .");
	bool is_named = length && !is_factory_name(adapter->name);

	for (size_t i = 0; i < length; i++)
		is_named &= is_plain(adapter->name[i]);
	tree->unnamed_count += !is_named;
	for (unsigned port = 1; is_named && port <= adapter->port_count; port++) {
		const struct node *leaf = far_node(tree->graph, adapter, port);
		uint64_t key = bytes_hash(adapter->name, length);

		if (!leaf || map_get(&tree->hosts, key))
			continue;
		tree->high_count += leaf->tier != 1;
		if (leaf->tier != 1)
			continue;

		struct branch *branch = map_get(&tree->branches, leaf->guid);
		char *host = xasprintf("%.*s", (int)length, adapter->name);

		map_put(&tree->hosts, key, host);
		*ARRAY_APPEND(branch->below, branch->count) = host;
	}
}

static void plant(struct tree *tree, const struct graph *graph)
{
	struct map shared = shared_names(graph, switch_word);

	*tree = (struct tree){ .graph = graph };
	for (size_t i = 0; i < graph->count; i++) {
		const struct node *node = graph->nodes[i];
		struct branch *branch = xcalloc(1, sizeof(*branch));

		switch_word(node, branch->name);
		if (map_get(&shared, lower_hash(branch->name)))
			text_format(branch->name, WORD_SIZE, "%s_%016" PRIx64 "_", branch->name,
				    node->guid);
		map_put(&tree->branches, node->guid, branch);
	}
	for (size_t i = 0; i < graph->count; i++)
		if (graph->nodes[i]->kind->letter == 'H')
			place_host(tree, graph->nodes[i]);
	map_clear(&shared, NULL);
	puts("# Written by ibmonctl from the links that are up.");
	if (tree->unnamed_count)
		printf("# Left out: %zu adapters that do not give their host's name.\n",
		       tree->unnamed_count);
	if (tree->high_count)
		printf("# Left out: %zu adapters that are not on a leaf.\n", tree->high_count);
}

static void free_branch(void *branch)
{
	free(((struct branch *)branch)->below);
	free(branch);
}

static void free_tree(struct tree *tree)
{
	map_clear(&tree->branches, free_branch);
	map_clear(&tree->hosts, free);
}

static void print_branch(const char *name_key, const char *list_key, struct branch *branch)
{
	size_t size = (branch->count + 1) * WORD_SIZE;
	char *list = xcalloc(size, 1);

	hostlist_format(list, size, branch->below, branch->count);
	printf("%s=%s %s=%s\n", name_key, branch->name, list_key, list);
	free(list);
}

/* A switch that has nothing below it is left out. */
void print_slurm_tree(const struct graph *graph)
{
	struct tree tree;
	bool has_tier = true;

	plant(&tree, graph);
	for (unsigned tier = 1; has_tier; tier++) {
		has_tier = false;
		for (size_t i = 0; i < graph->count; i++) {
			const struct node *node = graph->nodes[i];
			struct branch *branch = map_get(&tree.branches, node->guid);

			if (node->tier != tier || !branch->count)
				continue;
			has_tier = true;
			print_branch("SwitchName", tier == 1 ? "Nodes" : "Switches", branch);
			for (unsigned port = 1; port <= node->port_count; port++) {
				const struct node *far = far_node(graph, node, port);
				struct branch *above = far && far->tier == tier + 1
							       ? map_get(&tree.branches, far->guid)
							       : NULL;

				if (above)
					*ARRAY_APPEND(above->below, above->count) = branch->name;
			}
		}
	}
	free_tree(&tree);
}

/* Each leaf is a block. */
void print_slurm_blocks(const struct graph *graph)
{
	struct tree tree;
	size_t least = SIZE_MAX;

	plant(&tree, graph);
	for (size_t i = 0; i < graph->count; i++) {
		struct branch *branch = map_get(&tree.branches, graph->nodes[i]->guid);

		if (!branch->count)
			continue;
		print_branch("BlockName", "Nodes", branch);
		least = branch->count < least ? branch->count : least;
	}
	if (least != SIZE_MAX)
		printf("BlockSizes=%zu\n", least);
	free_tree(&tree);
}

/* Of a link's ends, the one nearer to the spines, or else the lower GUID. */
static const struct node *lower_end(const struct graph *graph, const struct node *node,
				    unsigned port)
{
	const struct node *far = far_node(graph, node, port);

	if (!far || far->tier != node->tier)
		return far && far->tier < node->tier ? far : NULL;
	return (far == node ? port <= node->ends[port].peer_port : node->guid < far->guid) ? far
											   : NULL;
}

/* A name that is not one device's alone would be refused when the plan is read. */
static json_t *plan_name(const struct map *shared, const struct node *node)
{
	return map_get(shared, lower_hash(node->name)) ? json_sprintf("0x%016" PRIx64, node->guid)
						       : json_string(node->name);
}

void print_plan(const struct graph *graph)
{
	static const struct column columns[] = {
		{ "Device", NULL, NULL, STYLE_TEXT }, { "Port", NULL, NULL, STYLE_NUMBER },
		{ "Peer", NULL, NULL, STYLE_TEXT },   { "Peer Port", NULL, NULL, STYLE_NUMBER },
		{ "Rate", NULL, NULL, STYLE_TEXT },   { 0 },
	};
	static const struct call as_csv = { .options[OPT_CSV] = "" };
	struct map shared = shared_names(graph, whole_name);

	line_print(&as_csv, columns, NULL, NULL);
	for (size_t i = 0; i < graph->count; i++) {
		const struct node *node = graph->nodes[i];

		for (unsigned port = 1; port <= node->port_count; port++) {
			const struct node *far = lower_end(graph, node, port);
			const struct end *end = &node->ends[port];

			if (!far)
				continue;

			json_t *row = json_pack(
				"{s:o, s:i, s:o, s:i, s:s}", "Device", plan_name(&shared, node),
				"Port", port, "Peer", plan_name(&shared, far), "Peer Port",
				end->peer_port, "Rate", strchr(end->rate, '?') ? "" : end->rate);

			line_print(&as_csv, columns, row, NULL);
			json_decref(row);
		}
	}
	map_clear(&shared, NULL);
}

void print_dot(const struct graph *graph)
{
	puts("graph fabric {\n\tnode [shape=box];");
	for (size_t i = 0; i < graph->count; i++) {
		const struct node *node = graph->nodes[i];

		printf("\t\"%016" PRIx64 "\" [label=\"", node->guid);
		for (const char *next = node->name; *next; next++)
			if (*next == '&')
				fputs("&amp;", stdout);
			else
				printf(strchr("\"\\", *next) ? "\\%c" : "%c", *next);
		printf("\"%s];\n", node->kind->letter == 'H' ? ", shape=ellipse" : "");
	}
	for (size_t i = 0; i < graph->count; i++) {
		const struct node *node = graph->nodes[i];

		for (unsigned port = 1; port <= node->port_count; port++)
			if (lower_end(graph, node, port))
				printf("\t\"%016" PRIx64 "\" -- \"%016" PRIx64
				       "\" [taillabel=%u, headlabel=%u];\n",
				       node->guid, node->ends[port].peer, port,
				       node->ends[port].peer_port);
	}
	puts("}");
}
