#include "model/rules/congestion.h"

#include "model/rules/congestion_trees.h"

static bool was_waiting_when_last_read(const struct port_record *port, double limit)
{
	return isnan(port_record_wait_share(port)) && port->wait_share > limit;
}

/* Only the inputs of its switch show whether a full port is still a bottleneck. */
static bool has_unreadable_input(const struct port_record *end, double limit)
{
	if (!port_record_is_full(end, true))
		return false;
	FOR_EACH_PORT(port, end->chip)
		if (port->peer && link_is_up(&port->status.link) &&
		    was_waiting_when_last_read(port->peer, limit) &&
		    !(port->peer->status.saturated & WAITING_COUNTERS))
			return true;
	return false;
}

/* Whether the next switch has stopped giving readings while it has an alarm, which then covers the
 * ports that wait for that switch. */
static bool is_covered_downstream(const struct ledger *ledger, const struct congestion_root *root)
{
	const struct port_record *entry = congestion_port(ledger, root->at.end)->peer;

	if (root->cause != ROOT_UNKNOWN || !entry || !isnan(port_record_wait_share(entry)))
		return false;
	FOR_EACH_PORT(port, entry->chip)
		if (port != entry && link_has_congestion_alarm(port) && !congestion_root_of(port))
			return true;
	return false;
}

/* For an alarm whose link is no root now. An end that was congested and gives no reading has not
 * recovered, whatever the other end shows. A full counter will give none until it is cleared, so
 * then the alarm is withdrawn. So is that of a link that has become a victim. */
static enum verdict judge_former_root(const struct subject *subject)
{
	const struct port_record *ends[] = { subject->port, subject->port->peer };
	double limit = RECOVERY * subject_policy(subject, ALARM_CONGESTION).threshold;
	bool has_reading = false;
	bool lacks_evidence = false;

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		const struct port_record *end = ends[i];

		if (was_waiting_when_last_read(end, limit))
			return end->status.saturated & WAITING_COUNTERS ? GONE : UNCHANGED;
		if (port_record_wait_share(end) > limit)
			return GONE;
		has_reading |= !isnan(port_record_wait_share(end));
		lacks_evidence |= has_unreadable_input(end, limit) ||
				  port_record_was_full_when_last_read(end) ||
				  (isnan(end->wait_share) &&
				   (end->ever_read & ~end->status.known & WAITING_COUNTERS));
	}
	return has_reading && !lacks_evidence ? SOUND : UNCHANGED;
}

enum verdict judge_congestion(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct congestion_root *root = congestion_root_of(subject->port);

	if (!root && !subject->condition)
		return SOUND;

	const struct link *link = link_of(subject->port);

	if (!link || !link_is_up(link))
		return link ? GONE : UNCHANGED;
	if (!root)
		return judge_former_root(subject);
	if (!subject_has_alarm(subject) && is_covered_downstream(subject->ledger, root))
		return UNCHANGED;
	return for_whole_link(subject, FAULTY);
}

msec_t congestion_since(const struct subject *subject)
{
	const struct congestion_root *root = congestion_root_of(subject->port);

	return root ? root->since : subject->now;
}

static bool is_on_link(const struct subject *subject, const struct port_record *port)
{
	return port == subject->port || port == subject->port->peer;
}

static void say_waiting(const struct subject *subject, const struct port_record *port,
			struct alarm *alarm)
{
	struct alarm_place place;
	bool is_an_end = is_on_link(subject, port);

	alarm_place_set(&place, port->chip, port);
	SAY(alarm,
	    "%s%s%s%s waits for %.0f%% of the time that it has data to send, against a limit of "
	    "%g%%",
	    alarm->text, place.name, is_an_end ? "" : " ", is_an_end ? "" : place.port_name,
	    alarm->value, alarm->limit);
}

static void say_cause(const struct port_record *port, const struct congestion_root *root,
		      struct alarm *alarm)
{
	/* The name of the device that the root sends to goes between the two. */
	static const char *const words[ROOT_CAUSE_COUNT][2] = {
		[ROOT_SLOW_RECEIVER] = { "", " is a slow receiver" },
		[ROOT_MANY_SENDERS] = { "its senders together send more to ",
					" than the link carries" },
		[ROOT_FULL_LINK] = { "the link is full towards ", "" },
		[ROOT_DEGRADED_LINK] = { "the link is degraded, and full towards ", "" },
		[ROOT_CREDIT_LOOP] = { "ports wait for each other in a cycle through ",
				       ", which may be a credit loop" },
	};
	struct alarm_place far;

	if (!port->peer)
		return;
	alarm_place_set(&far, port->peer->chip, port->peer);
	if (root->cause != ROOT_UNKNOWN)
		SAY(alarm, "%s%s%s%s; ", alarm->text, words[root->cause][0], far.name,
		    words[root->cause][1]);
	else if (root->full_ports)
		SAY(alarm, "%sthe root may be any of %u full ports of %s; ", alarm->text,
		    root->full_ports, port->chip->topo->name);
}

static void say_victims(const struct congestion_root *root, struct alarm *alarm)
{
	const struct congestion_tree *tree = root->tree;
	bool has_loss = root->lost_bits_per_second > 0;

	if (tree->victim_count)
		SAY(alarm, "%s. The root has %zu victim%s", alarm->text, tree->victim_count,
		    tree->victim_count == 1 ? "" : "s");
	if (has_loss)
		SAY(alarm, "%s, and %s %s%.*f Gb/s", alarm->text,
		    tree->victim_count ? "costs" : "loses",
		    root->loss_is_partial ? "at least " : "", root->lost_bits_per_second < 1e11,
		    root->lost_bits_per_second / 1e9);
	if (tree->hosts)
		SAY(alarm, "%s. Hosts that wait: %s", alarm->text, tree->hosts);
}

static void describe_root(const struct subject *subject, const struct congestion_root *root,
			  struct alarm *alarm)
{
	const struct port_record *port = congestion_port(subject->ledger, root->at.end);
	struct alarm_place place;

	alarm->value = root->worst.wait_percent;
	alarm->limit = root->limit;
	alarm_place_set(&place, port->chip, port);
	if (is_on_link(subject, port))
		say_of_link(alarm, "is congested: ");
	else
		say_of_link(alarm,
			    "was the root of congestion that has moved to %s %s: ", PORT_OF(place));
	say_cause(port, root, alarm);
	say_waiting(subject, congestion_port(subject->ledger, root->worst.end), alarm);
	say_victims(root, alarm);
}

void describe_congestion(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct congestion_root *root = faulty ? congestion_root_of(subject->port) : NULL;
	const struct port_record *end = subject->port;

	text_copy(alarm->item_name, sizeof(alarm->item_name), "TXWait");
	if (root) {
		describe_root(subject, root, alarm);
		return;
	}
	if (end->peer && (isnan(port_record_wait_share(end)) ||
			  port_record_wait_share(end->peer) > port_record_wait_share(end)))
		end = end->peer;
	alarm->value = port_record_wait_share(end);
	alarm->limit = subject_policy(subject, ALARM_CONGESTION).threshold;
	say_of_link(alarm, "is no longer congested: ");
	say_waiting(subject, end, alarm);
}
