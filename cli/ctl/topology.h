/* A subnet's reachable devices and the links that are up. topology.c loads them, and
 * topology_formats.c prints them for other tools. */
#ifndef IBMOND_CLI_CTL_TOPOLOGY_H
#define IBMOND_CLI_CTL_TOPOLOGY_H

#include "cli/ctl/call.h"
#include "util/map.h"

#define DESCRIPTION_SIZE 65

struct node_kind {
	const char *type, *word, *guid_key;
	char letter;
};

struct node {
	const struct node_kind *kind;
	uint64_t guid, system_guid;
	unsigned long vendor, device;
	char description[DESCRIPTION_SIZE];
	char *name;
	unsigned tier; /* 0 unless it is a switch that leads to hosts */
	unsigned port_count;
	struct end {
		uint64_t guid;
		uint64_t peer; /* 0 unless the link is up */
		unsigned peer_port, lid, lmc;
		char rate[16];
	} * ends; /* by port number */
};

struct graph {
	struct node **nodes;
	size_t count;
	size_t unreachable_count; /* of the devices that are left out */
	struct map by_guid;
};

/* NULL unless both ends agree on the link, as they may have been read from different sweeps. */
const struct node *far_node(const struct graph *graph, const struct node *node, unsigned number);

void print_slurm_tree(const struct graph *graph);
void print_slurm_blocks(const struct graph *graph);
void print_plan(const struct graph *graph);
void print_dot(const struct graph *graph);

#endif
