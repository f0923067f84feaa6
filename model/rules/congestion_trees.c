/* A port waits when the input buffer at the far end is full. A host's buffer fills because the host
 * is slow. A switch's fills because one of its outputs waits, or is full. A full output does not
 * wait itself, so only the waiting inputs of its switch show that it is a bottleneck. */
#include "model/rules/congestion_trees.h"

#include <stdlib.h>

#include "util/alloc.h"

/* Parts of a link's data rate. */
#define FULL 0.9
#define STILL_FULL 0.8

/* A port that waits for more than this percentage is attributed to a root that is full or waits as
 * much, if it can be. Hosts that wait a little are common, and explain nothing. */
#define HEAVY 25

/* The full ports of a switch that do not wait, in bits per second. */
struct full_traffic {
	double in, out;
};

static bool is_switch(const struct port_record *port)
{
	return port && port->chip->identity.kind == CHIP_SWITCH;
}

static bool was_just_read(const struct port_record *port)
{
	return port->counted_in == port->chip->ledger->stats.sweeps;
}

double port_record_wait_share(const struct port_record *port)
{
	return port->has_wait_share && was_just_read(port) ? port->wait_share : NAN;
}

static double sent(const struct port_record *port)
{
	return was_just_read(port) ? fmax(port->status.rates[DIRECTION_TX].bits_per_second, 0) : 0;
}

static bool is_loaded_to(const struct port_status *status, double part)
{
	double load = status->rates[DIRECTION_TX].bits_per_second;

	return load > 0 && status->link.lanes && status->link.speed &&
	       load + fmax(status->lost_bits_per_second, 0) >=
		       part * (double)link_data_rate(status->link.lanes, status->link.speed);
}

bool port_record_is_full(const struct port_record *port, bool was_full)
{
	return was_just_read(port) && is_loaded_to(&port->status, was_full ? STILL_FULL : FULL);
}

bool port_record_was_full_when_last_read(const struct port_record *port)
{
	return is_switch(port) && !was_just_read(port) && is_loaded_to(&port->status, STILL_FULL);
}

static bool is_full(const struct egress *egress)
{
	return !egress->waits && egress->port->peer &&
	       port_record_is_full(egress->port, egress->has_alarm);
}

/* The port that sends into this one, if it waits. */
static struct egress *held_input(const struct forest *forest, const struct port_record *port)
{
	struct egress *input = port->peer ? forest_egress(forest, port->peer) : NULL;

	return input && input->waits ? input : NULL;
}

static bool is_heavy(const struct egress *egress)
{
	return !egress->waits || egress->port->wait_share > HEAVY ||
	       (is_switch(egress->port->peer) && port_record_is_full(egress->port, false));
}

static void enlist(struct forest *forest, struct egress *egress, uint32_t tree)
{
	egress->tree = tree;
	*ARRAY_APPEND(forest->members, forest->member_count) = egress;
}

/* *tree is 0 until its first root is added. */
static void add_root(struct forest *forest, struct egress *egress, enum congestion_cause cause,
		     uint32_t *tree)
{
	if (!*tree)
		*tree = ++forest->tree_count;
	egress->is_root = true;
	egress->cause = cause;
	enlist(forest, egress, *tree);
}

static struct full_traffic *full_traffic_at(const struct forest *forest,
					    const struct port_record *port)
{
	return &forest->full[port->chip->topo - forest->ledger->topology->chips];
}

static void sum_full_traffic(struct forest *forest)
{
	const struct topology *topology = forest->ledger->topology;

	forest->full = xcalloc(topology->chip_count, sizeof(*forest->full));
	for (const struct egress *egress = forest->ports;
	     egress < forest->ports + topology->port_count; egress++) {
		if (is_full(egress)) {
			full_traffic_at(forest, egress->port)->out += sent(egress->port);
			full_traffic_at(forest, egress->port->peer)->in += sent(egress->port);
		}
	}
}

/* A port is also full when one stream passes through at the link's rate, which harms nobody. Such a
 * stream fills every link from its host on, while the flows of a bottleneck come together at the
 * bottleneck and part again. */
enum output {
	OUTPUT_OTHER, /* not full */
	OUTPUT_DEGRADED,
	OUTPUT_EITHER,  /* a stream or a bottleneck, as every full port to a host is */
	OUTPUT_GOES_ON, /* the next switch sends as much through full ports */
	OUTPUT_PARTS,   /* the next switch has no full output */
	OUTPUT_KINDS
};

static enum output output_kind(const struct forest *forest, const struct port_record *port)
{
	if (!is_full(forest_egress(forest, port)))
		return OUTPUT_OTHER;
	if (port->status.degraded)
		return OUTPUT_DEGRADED;
	if (!is_switch(port->peer))
		return OUTPUT_EITHER;

	const struct full_traffic *next = full_traffic_at(forest, port->peer);

	if (next->out < sent(port) / 2)
		return OUTPUT_PARTS;
	return next->out > next->in - sent(port) / 2 ? OUTPUT_GOES_ON : OUTPUT_EITHER;
}

static bool may_be_stream(const struct forest *forest, const struct port_record *input)
{
	return input && is_full(forest_egress(forest, input)) && !input->status.degraded &&
	       (!is_switch(input) || full_traffic_at(forest, input)->in > sent(input) / 2);
}

/* What passes through a switch, in bits per second. */
struct balance {
	double unexplained; /* in through waiting ports, less what leaves by known causes */
	double streams;
	double half_a_port; /* of the least loaded full output; the tolerance of each comparison */
	double load[OUTPUT_KINDS];
	unsigned count[OUTPUT_KINDS];
	bool has_held_input, has_known_cause;
};

/* On a faster link, a stream does not fill the port. */
static bool may_hold_stream(const struct forest *forest, const struct port_record *port,
			    double stream)
{
	return port && !forest_egress(forest, port)->waits &&
	       !is_full(forest_egress(forest, port)) && sent(port) >= FULL * stream;
}

static struct balance balance_of(const struct forest *forest, const struct chip_record *chip)
{
	struct balance balance = { .half_a_port = INFINITY };

	FOR_EACH_PORT(port, chip) {
		enum output kind = output_kind(forest, port);

		if (held_input(forest, port)) {
			balance.has_held_input = true;
			balance.unexplained += sent(port->peer);
		} else if (may_be_stream(forest, port->peer)) {
			balance.streams += sent(port->peer);
		}
		if (forest_egress(forest, port)->waits || kind == OUTPUT_DEGRADED) {
			balance.has_known_cause = true;
			balance.unexplained -= sent(port);
		} else if (kind != OUTPUT_OTHER) {
			balance.count[kind]++;
			balance.load[kind] += sent(port);
			balance.half_a_port = fmin(balance.half_a_port, sent(port) / 2);
		}
	}

	double stream = 2 * balance.half_a_port;

	FOR_EACH_PORT(port, chip) {
		if (may_hold_stream(forest, port->peer, stream))
			balance.streams += stream;
		if (may_hold_stream(forest, port, stream))
			balance.streams -= stream;
	}
	balance.streams = fmax(balance.streams, 0);
	return balance;
}

#define KIND(output) (1U << OUTPUT_##output)

/* Sets of enum output. */
struct blame {
	unsigned roots;
	unsigned suspects; /* some of these are roots, and the counters do not say which */
};

/* Which full outputs hold back the inputs of a switch. A bottleneck is filled from waiting inputs,
 * and each stream that enters accounts for one full output. */
static struct blame blame_outputs(struct balance balance)
{
	unsigned kinds = KIND(EITHER) | KIND(PARTS);
	unsigned count = balance.count[OUTPUT_EITHER] + balance.count[OUTPUT_PARTS];
	double load = balance.load[OUTPUT_EITHER] + balance.load[OUTPUT_PARTS];
	double slack = balance.half_a_port;

	if (!balance.has_held_input)
		return (struct blame){ 0 };
	if (count && balance.load[OUTPUT_GOES_ON] < balance.streams + slack) {
		balance.streams -= balance.load[OUTPUT_GOES_ON];
	} else {
		kinds |= KIND(GOES_ON);
		count += balance.count[OUTPUT_GOES_ON];
		load += balance.load[OUTPUT_GOES_ON];
	}
	if (!count || (balance.has_known_cause &&
		       (balance.unexplained < slack || load - balance.streams < slack)))
		return (struct blame){ .roots = KIND(DEGRADED) };
	if (count == 1 || (balance.unexplained > load - slack && balance.streams < slack))
		return (struct blame){ .roots = KIND(DEGRADED) | kinds };
	if (balance.count[OUTPUT_PARTS] &&
	    balance.unexplained > balance.load[OUTPUT_PARTS] - slack &&
	    load - balance.load[OUTPUT_PARTS] < balance.streams + slack)
		return (struct blame){ .roots = KIND(DEGRADED) | KIND(PARTS) };
	return (struct blame){ KIND(DEGRADED), kinds };
}

static enum congestion_cause cause_of_full(const struct port_record *port)
{
	if (port->status.degraded)
		return ROOT_DEGRADED_LINK;
	return is_switch(port->peer) ? ROOT_FULL_LINK : ROOT_MANY_SENDERS;
}

/* Of ports that could each carry a tree's alarm, the one that has it keeps it. */
static struct egress *steadier(struct egress *best, struct egress *other)
{
	if (!best || best->has_alarm != other->has_alarm)
		return best && best->has_alarm ? best : other;
	return other->port->wait_share > best->port->wait_share ? other : best;
}

/* A full port that waits a little is a victim if the next switch has a cause, and otherwise a root.
 */
static bool is_barely_held(const struct egress *egress)
{
	return is_switch(egress->port) && egress->port->wait_share <= NOTABLE_WAIT &&
	       port_record_is_full(egress->port, egress->has_alarm);
}

static bool is_congested(const struct egress *egress)
{
	return egress->waits || egress->is_root;
}

/* The inputs that no output of the switch explains have one cause, so they become one tree. No
 * packet leaves by the port that it came in by. */
static void root_unexplained(struct forest *forest, const struct chip_record *chip)
{
	struct egress *inputs[MAX_PORTS];
	struct egress *root = NULL;
	unsigned congested = 0;
	size_t count = 0;

	FOR_EACH_PORT(port, chip)
		congested += is_congested(forest_egress(forest, port));
	FOR_EACH_PORT(port, chip) {
		struct egress *input = held_input(forest, port);

		if (!input || congested > is_congested(forest_egress(forest, port)) ||
		    count == MAX_PORTS)
			continue;
		inputs[count++] = input;
		if (is_barely_held(input))
			add_root(forest, input, cause_of_full(input->port), &(uint32_t){ 0 });
		else
			root = steadier(root, input);
	}
	if (root)
		add_root(forest, root, ROOT_UNKNOWN, &(uint32_t){ 0 });
	for (size_t i = 0; root && i < count; i++)
		if (!inputs[i]->tree)
			enlist(forest, inputs[i], root->tree);
}

static void root_switch(struct forest *forest, const struct chip_record *chip)
{
	struct balance balance = balance_of(forest, chip);
	struct blame blame = blame_outputs(balance);
	struct egress *suspect = NULL;
	unsigned suspects = 0;
	uint32_t trees[2] = { 0 }; /* by is_heavy() */

	FOR_EACH_PORT(port, chip) {
		struct egress *output = forest_egress(forest, port);
		unsigned kind = 1U << output_kind(forest, port);

		if (output->waits && port->peer && !is_switch(port->peer))
			add_root(forest, output, ROOT_SLOW_RECEIVER, &trees[is_heavy(output)]);
		else if (blame.roots & kind)
			add_root(forest, output, cause_of_full(port), &trees[true]);
		else if ((blame.suspects & kind) && (!suspects++ || output->has_alarm))
			suspect = output;
	}
	if (suspect) {
		add_root(forest, suspect, ROOT_UNKNOWN, &trees[true]);
		suspect->full_ports = suspects;
	}
	if (balance.has_held_input)
		root_unexplained(forest, chip);
}

static void find_roots(struct forest *forest, const struct chip_record *chip)
{
	if (chip->identity.kind == CHIP_SWITCH)
		root_switch(forest, chip);
	FOR_EACH_PORT(port, chip) {
		struct egress *egress = forest_egress(forest, port);

		if (egress->waits && !egress->tree && !is_switch(port->peer))
			add_root(forest, egress, port->peer ? ROOT_SLOW_RECEIVER : ROOT_UNKNOWN,
				 &(uint32_t){ 0 });
	}
}

/* A search upstream, breadth first. forest->members is its queue. */
struct search {
	struct forest *forest;
	const struct port_record **entered; /* by chip: the output that it was first reached by */
	size_t next;
	bool heavy_only;
};

static void claim_input(struct search *search, const struct port_record *port, uint32_t tree)
{
	struct egress *input = held_input(search->forest, port);

	if (input && !input->tree && (!search->heavy_only || is_heavy(input)))
		enlist(search->forest, input, tree);
}

static void search_on(struct search *search)
{
	struct forest *forest = search->forest;

	while (search->next < forest->member_count) {
		const struct egress *output = forest->members[search->next++];
		const struct chip_record *chip = output->port->chip;
		const struct port_record **first =
			&search->entered[chip->topo - forest->ledger->topology->chips];

		if (!is_switch(output->port) || (search->heavy_only && !is_heavy(output)))
			continue;
		/* The first output has left only one input unclaimed: its own far end. */
		if (*first) {
			claim_input(search, *first, output->tree);
			continue;
		}
		*first = output->port;
		FOR_EACH_PORT(port, chip)
			if (port != output->port)
				claim_input(search, port, output->tree);
	}
}

static struct search search_new(struct forest *forest, size_t from, bool heavy_only)
{
	return (struct search){ forest,
				xcalloc(forest->ledger->topology->chip_count, sizeof(void *)), from,
				heavy_only };
}

static void claim_victims(struct forest *forest, bool heavy_only)
{
	struct search search = search_new(forest, 0, heavy_only);

	search_on(&search);
	free(search.entered);
}

/* A port that reaches no root always has one of these. */
static struct egress *waited_for(const struct forest *forest, const struct egress *egress)
{
	const struct port_record *entry = egress->port->peer;
	struct egress *next = NULL;

	FOR_EACH_PORT(port, entry->chip)
		if (port != entry && forest_egress(forest, port)->waits)
			next = steadier(next, forest_egress(forest, port));
	return next;
}

/* Finds the cycle that start leads to by Floyd's method. */
static void root_loop(struct forest *forest, const struct egress *start)
{
	struct egress *slow = waited_for(forest, start);
	struct egress *root = NULL;
	uint32_t tree = 0;

	for (struct egress *fast = waited_for(forest, slow); fast != slow;
	     fast = waited_for(forest, waited_for(forest, fast)))
		slow = waited_for(forest, slow);
	for (; !slow->is_in_loop; slow = waited_for(forest, slow)) {
		slow->is_in_loop = true;
		root = steadier(root, slow);
	}
	add_root(forest, root ? root : slow, ROOT_CREDIT_LOOP, &tree);
}

/* The ports that are left wait in cycles. Without routes, a cycle also appears among the victims of
 * another, so only those that lead to no other count. A trial search from each port in turn gives
 * the order: nothing that a later start can claim is such a cycle. */
static void root_loops(struct forest *forest)
{
	size_t settled = forest->member_count;
	struct search search = search_new(forest, settled, false);
	struct egress **starts = NULL;
	size_t count = 0;

	for (size_t i = 0; i < forest->ledger->topology->port_count; i++) {
		if (!forest->ports[i].waits || forest->ports[i].tree)
			continue;
		*ARRAY_APPEND(starts, count) = &forest->ports[i];
		enlist(forest, &forest->ports[i], UINT32_MAX);
		search_on(&search);
	}
	while (forest->member_count > settled)
		forest->members[--forest->member_count]->tree = 0;
	free(search.entered);
	search = search_new(forest, settled, false);
	while (count--) {
		if (!starts[count]->tree)
			root_loop(forest, starts[count]);
		search_on(&search);
	}
	free(search.entered);
	free(starts);
}

void forest_grow(struct forest *forest)
{
	sum_full_traffic(forest);
	for (size_t i = 0; i < forest->ledger->chip_count; i++)
		find_roots(forest, forest->ledger->chips[i]);
	free(forest->full);
	claim_victims(forest, true);
	claim_victims(forest, false);
	root_loops(forest);
}
