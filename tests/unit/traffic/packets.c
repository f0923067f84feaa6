#include "tests/unit/traffic/packets.h"

#include <math.h>
#include <stdlib.h>

#include "util/alloc.h"

#define BUFFER 12 /* packets, at each input */
#define WARM_UP 1500
#define MEASURED 1000

/* The packets of one flow that are ready to leave by one port. */
struct queue {
	double packets;
	struct sender *came_by; /* NULL at the flow's source */
	struct queue *onward;   /* NULL at the last link */
	double arrivals;        /* in each slot, at the source */
};

struct sender {
	const struct net_port *port;
	struct port_traffic *traffic;
	struct queue *queues[MOST_FLOWS];
	size_t queue_count, turn;
	double pace, due; /* packets in a slot; and how many may go now */
	double intake;    /* packets in a slot that a host at the far end takes; or 0 */
	double buffered;  /* at the far end */
};

bool flow_route(struct flow *flow, const struct network *network, struct net_port *from,
		const struct net_port *to)
{
	flow->length = 0;
	for (struct net_port *port = from; port && port->peer && flow->length < LONGEST_ROUTE;
	     port = network_exit(network, port->peer->node, to)) {
		flow->route[flow->length++] = port;
		if (port->peer->node->identity.kind != CHIP_SWITCH)
			return port->peer == to;
	}
	return false;
}

static double rate_of(const struct net_port *port)
{
	return (double)link_data_rate(port->link.lanes, port->link.speed);
}

/* Takes the queues in turn. */
static void send_one(struct sender *sender, double weight)
{
	for (size_t i = 1; i <= sender->queue_count; i++) {
		struct queue *queue = sender->queues[(sender->turn + i) % sender->queue_count];

		if (queue->packets < 1)
			continue;
		if (sender->buffered + 1 > BUFFER) {
			sender->traffic->waiting += weight / sender->pace;
			return;
		}
		sender->traffic->sending += weight / sender->pace;
		sender->turn += i;
		sender->buffered++;
		queue->packets--;
		if (queue->came_by)
			queue->came_by->buffered--;
		if (queue->onward)
			queue->onward->packets++;
		return;
	}
}

static void pass_slot(struct sender *sender, double weight)
{
	double queued = 0;

	for (size_t i = 0; i < sender->queue_count; i++) {
		sender->queues[i]->packets += sender->queues[i]->arrivals;
		queued += sender->queues[i]->came_by ? sender->queues[i]->packets : 0;
	}
	if (queued >= BUFFER / 2.0)
		sender->traffic->backlog += weight;
	sender->buffered = fmax(sender->buffered - sender->intake, 0);
	sender->due += sender->pace;
	if (sender->due >= 1) {
		sender->due--;
		send_one(sender, weight);
	}
}

static struct sender *sender_of(struct sender *senders, size_t *count, const struct net_port *port)
{
	struct sender *sender = senders;

	while (sender < senders + *count && sender->port != port)
		sender++;
	*count += sender == senders + *count;
	sender->port = port;
	return sender;
}

void run_flows(const struct network *network, const struct flow *flows, size_t count,
	       struct port_traffic *traffic)
{
	struct sender *senders = xcalloc(count * LONGEST_ROUTE, sizeof(*senders));
	struct queue *queues = xcalloc(count * LONGEST_ROUTE, sizeof(*queues));
	size_t sender_count = 0;
	double fastest = 0;

	for (const struct flow *flow = flows; flow < flows + count; flow++)
		for (size_t hop = 0; hop < flow->length; hop++)
			fastest = fmax(fastest, rate_of(flow->route[hop]));
	for (size_t f = 0; f < count; f++) {
		struct sender *last = NULL;

		for (size_t hop = 0; hop < flows[f].length; hop++) {
			const struct net_port *port = flows[f].route[hop];
			struct sender *sender = sender_of(senders, &sender_count, port);
			struct queue *queue = &queues[f * LONGEST_ROUTE + hop];
			double intake = traffic[port->peer - network->ports].intake;

			sender->traffic = &traffic[port - network->ports];
			sender->pace = rate_of(port) / fastest;
			sender->queues[sender->queue_count++] = queue;
			queue->came_by = last;
			queue->arrivals = hop ? 0 : flows[f].offered * sender->pace;
			if (hop + 1 < flows[f].length)
				queue->onward = queue + 1;
			else
				sender->intake = (intake > 0 ? intake : 1) * sender->pace;
			last = sender;
		}
	}
	for (unsigned slot = 0; slot < WARM_UP + MEASURED; slot++)
		for (size_t i = 0; i < sender_count; i++)
			pass_slot(&senders[i], slot < WARM_UP ? 0 : 1.0 / MEASURED);
	free(queues);
	free(senders);
}
