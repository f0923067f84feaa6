/* Moves packets over a network, one time slot after another, with InfiniBand's flow control: a port
 * sends only while the buffer at the far end has room. It knows nothing of ibmond's rules. */
#ifndef IBMOND_TESTS_TRAFFIC_PACKETS_H
#define IBMOND_TESTS_TRAFFIC_PACKETS_H

#include "tests/unit/network.h"

#define MOST_FLOWS 128
#define LONGEST_ROUTE 12

struct flow {
	struct net_port *route[LONGEST_ROUTE]; /* the ports that it leaves by */
	size_t length;
	double offered; /* as a part of its first link's rate */
};

/* Of one port, as parts of the time. */
struct port_traffic {
	double intake; /* the caller may set this for a host that takes less than its link's rate */
	double sending, waiting;
	double backlog; /* at least half a buffer of packets was queued for it in its switch */
};

/* False if the tables lead nowhere. */
bool flow_route(struct flow *flow, const struct network *network, struct net_port *from,
		const struct net_port *to);

/* traffic is parallel to network->ports. */
void run_flows(const struct network *network, const struct flow *flows, size_t count,
	       struct port_traffic *traffic);

#endif
