/* A subnet as plain arrays, with routes, for tests that need a large one. */
#ifndef IBMOND_TESTS_NETWORK_H
#define IBMOND_TESTS_NETWORK_H

#include "model/objects/topology.h"

#define NETWORK_LIDS 1024 /* in a forwarding table */

struct net_port {
	struct net_node *node;
	struct net_port *peer; /* or NULL */
	unsigned number, lid;
	struct link link;
};

struct net_node {
	struct chip_identity identity;
	struct net_port *ports; /* from 1 */
	uint8_t *exits;         /* a real forwarding table, or NULL */
	uint8_t *distances;     /* from each node to this one, once a route has needed them */
};

struct network {
	struct net_node *nodes;
	size_t node_count;
	struct net_port *ports; /* of all nodes */
	size_t port_count;
	struct net_port **hosts; /* the cabled ports of adapters */
	size_t host_count;
};

/* The file that the variable IBMOND_TEST_NETWORK names, which test_sample_networks.py writes. If it
 * is unset, a fat tree of 4 spines and 8 leaves with 12 hosts each. */
void network_load(struct network *network);
void network_free(struct network *network);

/* The port by which a switch sends to a host: that of its table if it has one, and otherwise one of
 * those on a shortest path. NULL if there is none. */
struct net_port *network_exit(const struct network *network, const struct net_node *node,
			      const struct net_port *host);

#endif
