/* topology, and its default format: as ibnetdiscover writes it and ibsim reads it. */
#include "cli/ctl/topology.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/client.h"
#include "util/alloc.h"
#include "util/map.h"
#include "util/text.h"

static const struct node_kind node_kinds[] = {
	{ "Switch", "Switch", "switchguid", 'S' },
	{ "Adapter", "Ca", "caguid", 'H' },
	{ "Router", "Rt", "rtguid", 'R' },
};

#define SWITCH (&node_kinds[0])

static void take_port(struct node *node, const json_t *port)
{
	unsigned long number = strtoul(text_at(port, "Id"), NULL, 10);

	if (!number || number > node->port_count)
		return;

	struct end *end = &node->ends[number];

	end->guid = guid_at(port, "InfiniBand/AssociatedPortGUIDs/0");
	end->lid = integer_at(port, OEM "LID");
	end->lmc = integer_at(port, OEM "LMC");
	if (!text_is(port, OEM "Condition", "Up") && !text_is(port, OEM "Condition", "Starting"))
		return;
	end->peer = guid_at(port, OEM "Peer/NodeGUID");
	end->peer_port = integer_at(port, OEM "Peer/PortNumber");
	text_format(end->rate, sizeof(end->rate), "%dx%s", (int)integer_at(port, "ActiveWidth"),
		    value_at(port, OEM "Speed") ? text_at(port, OEM "Speed") : "???");
}

static int load_node(struct call *call, struct graph *graph, const char *uri)
{
	json_t *resource = client_get(call, "%s?$expand=.($levels=2)", uri);
	uint64_t guid = guid_at(resource, OEM "NodeGUID");

	if (!guid || !text_is(resource, OEM "Reachability", "Reachable") ||
	    map_get(&graph->by_guid, guid)) {
		graph->unreachable_count += text_is(resource, OEM "Reachability", "Unreachable");
		json_decref(resource);
		return resource ? 0 : -1;
	}

	struct node *node = xcalloc(1, sizeof(*node));
	json_t *port;
	size_t i;

	*node = (struct node){ .kind = SWITCH,
			       .guid = guid,
			       .system_guid = guid_at(resource, OEM "SystemImageGUID"),
			       .vendor = strtoul(text_at(resource, OEM "VendorId"), NULL, 16),
			       .device = strtoul(text_at(resource, OEM "DeviceId"), NULL, 16),
			       .port_count = (uint8_t)integer_at(resource, OEM "PortCount") };
	for (i = 0; i < ARRAY_SIZE(node_kinds); i++)
		if (text_is(resource, OEM "NodeType", node_kinds[i].type))
			node->kind = &node_kinds[i];
	/* The format has no escapes. */
	text_copy(node->description, sizeof(node->description),
		  text_at(resource, OEM "NodeDescription"));
	for (char *quote = node->description; (quote = strchr(quote, '"'));)
		*quote = '\'';
	node->name = xstrdup(text_at(resource, "Name"));
	node->tier = integer_at(resource, OEM "Tier");
	node->ends = xcalloc(node->port_count + 1, sizeof(*node->ends));
	json_array_foreach(value_at(resource, "Ports/Members"), i, port)
		take_port(node, port);
	*ARRAY_APPEND(graph->nodes, graph->count) = node;
	map_put(&graph->by_guid, guid, node);
	json_decref(resource);
	return 0;
}

static int load_nodes(struct call *call, struct graph *graph, struct listing listing,
		      const char *link)
{
	json_t *members = client_list(call, listing);
	int rc = members ? 0 : -1;

	for (size_t i = 0; !rc && i < json_array_size(members); i++)
		rc = load_node(call, graph, text_at(json_array_get(members, i), link));
	json_decref(members);
	return rc;
}

const struct node *far_node(const struct graph *graph, const struct node *node, unsigned number)
{
	const struct end *end = &node->ends[number];
	const struct node *far = end->peer ? map_get(&graph->by_guid, end->peer) : NULL;

	return far && end->peer_port <= far->port_count &&
			       far->ends[end->peer_port].peer == node->guid &&
			       far->ends[end->peer_port].peer_port == number
		       ? far
		       : NULL;
}

static void print_link(const struct node *node, unsigned number, const struct node *far)
{
	const struct end *end = &node->ends[number];
	const struct end *far_end = &far->ends[end->peer_port];

	printf("[%u]", number);
	if (node->kind != SWITCH)
		printf("(%" PRIx64 ") ", end->guid);
	printf("\t\"%c-%016" PRIx64 "\"[%u]", far->kind->letter, far->guid, end->peer_port);
	if (far->kind != SWITCH)
		printf("%s(%" PRIx64 ") ", node->kind == SWITCH ? "" : " ", far_end->guid);
	fputs("\t\t# ", stdout);
	if (node->kind != SWITCH)
		printf("lid %u lmc %u ", end->lid, end->lmc);
	printf("\"%s\" lid %u %s\n", far->description, far_end->lid, end->rate);
}

static void print_node(const struct graph *graph, const struct node *node)
{
	const struct end *first = &node->ends[node->port_count > 0];

	printf("\nvendid=0x%lx\ndevid=0x%lx\n", node->vendor, node->device);
	if (node->system_guid)
		printf("sysimgguid=0x%" PRIx64 "\n", node->system_guid);
	printf("%s=0x%" PRIx64, node->kind->guid_key, node->guid);
	if (node->kind == SWITCH)
		printf("(%" PRIx64 ")", first->guid);
	printf("\n%s\t%u \"%c-%016" PRIx64 "\"\t\t# \"%s\"", node->kind->word, node->port_count,
	       node->kind->letter, node->guid, node->description);
	/* Whether port 0 is enhanced is in SwitchInfo, which ibmond does not read. */
	if (node->kind == SWITCH)
		printf(" port 0 lid %u lmc %u", first->lid, first->lmc);
	putchar('\n');
	for (unsigned number = 1; number <= node->port_count; number++)
		if (far_node(graph, node, number))
			print_link(node, number, far_node(graph, node, number));
}

/* The first is the default. */
static const struct format {
	const char *name;
	void (*print)(const struct graph *graph);
} formats[] = {
	{ "ibnetdiscover", NULL },
	{ "slurm", print_slurm_tree },
	{ "slurm-block", print_slurm_blocks },
	{ "csv", print_plan },
	{ "dot", print_dot },
};

static int by_name(const void *a, const void *b)
{
	const struct node *first = *(struct node *const *)a, *second = *(struct node *const *)b;
	int order = strverscmp(first->name, second->name);

	return order ? order : COMPARE(first->guid, second->guid);
}

static void print_graph(struct graph *graph, const json_t *fabric, const struct format *format)
{
	if (format->print) {
		if (graph->unreachable_count)
			fprintf(stderr, "ibmonctl: unreachable devices are left out: %zu\n",
				graph->unreachable_count);
		array_sort(graph->nodes, graph->count, sizeof(*graph->nodes), by_name);
		format->print(graph);
		return;
	}
	printf("#\n# Topology file: written by ibmonctl from the sweep of %s at %s\n#\n",
	       text_at(fabric, "Id"), text_at(fabric, OEM "Collector/LastSweepTime"));
	for (size_t i = 0; i < graph->count; i++)
		print_node(graph, graph->nodes[i]);
}

static int print_fabric(struct call *call, const json_t *fabric, const struct format *format)
{
	const char *uri = text_at(fabric, URI);
	struct graph graph = { 0 };

	if (!json_is_true(value_at(fabric, OEM "Collector/Collecting")))
		return call_fail(call, "there is no current sweep of %s; see ibmonctl doctor",
				 text_at(fabric, "Id"));

	int rc = load_nodes(call, &graph, (struct listing){ uri, .child = "Switches" }, URI);

	if (!rc)
		rc = load_nodes(call, &graph, (struct listing){ uri, "Endpoints", .levels = 1 },
				"ConnectedEntities/0/EntityLink/" URI);
	if (!rc)
		print_graph(&graph, fabric, format);
	for (size_t i = 0; i < graph.count; i++) {
		free(graph.nodes[i]->name);
		free(graph.nodes[i]->ends);
		free(graph.nodes[i]);
	}
	free(graph.nodes);
	map_clear(&graph.by_guid, NULL);
	return rc;
}

int run_topology(struct call *call)
{
	const struct format *format = formats;

	while (call->options[OPT_FORMAT] && strcmp(format->name, call->options[OPT_FORMAT]) != 0)
		if (++format == formats + ARRAY_SIZE(formats))
			return call_misuse(
				call,
				"--format takes ibnetdiscover, slurm, slurm-block, csv or dot");

	json_t *fabrics = client_list(call, (struct listing){ ROOT "/Fabrics", .levels = 1 });
	const char *wanted = call->options[OPT_FABRIC];
	const json_t *chosen = NULL;
	char names[300] = "";
	json_t *fabric;
	size_t i;
	int rc = -1;

	json_array_foreach(fabrics, i, fabric) {
		text_format(names, sizeof(names), "%s%s%s", names, i ? ", " : "",
			    text_at(fabric, "Id"));
		if (wanted ? text_is(fabric, "Id", wanted) : json_array_size(fabrics) == 1)
			chosen = fabric;
	}
	if (chosen)
		rc = print_fabric(call, chosen, format);
	else if (names[0])
		rc = call_misuse(call, "give --fabric one of: %s", names);
	else if (fabrics)
		rc = call_fail(call, "this ibmond sweeps no subnet; see enabled under [fabric]");
	json_decref(fabrics);
	return rc;
}
