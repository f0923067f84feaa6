/* Rules about a chip, and about a source as a whole. */
#include "model/rule.h"

/* The port by which the chip is, or was last, reached: its peer is reachable and, if there is a
 * choice, a switch whose link is up. */
static const struct port_record *nearest_port(const struct chip_record *chip)
{
	const struct port_record *nearest = NULL;
	int best = -1;

	FOR_EACH_PORT(port, chip) {
		if (!port->peer || port->peer->chip->status.lost_at || port->peer->chip == chip)
			continue;

		int merit = 2 * link_is_up(&port->peer->status.link) +
			    (port->peer->chip->identity.kind == CHIP_SWITCH);

		if (merit > best) {
			best = merit;
			nearest = port;
		}
	}
	return nearest;
}

static enum verdict judge_reachability(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct chip_record *chip = subject->chip;

	if (!chip->status.lost_at || subject->ledger->kind == SOURCE_HOST)
		return verdict_of(chip->status.lost_at);

	const struct port_record *port = nearest_port(chip);

	/* Nothing is known of what lies behind a lost switch, and an adapter whose link is down has
	 * been reported by that. */
	if (!port || (chip->identity.kind == CHIP_ADAPTER && !link_is_up(&port->peer->status.link)))
		return UNCHANGED;
	return FAULTY;
}

static void describe_reachability(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct port_record *port = nearest_port(subject->chip);

	if (!port) {
		SAY(alarm, faulty ? "%s has vanished from this host" : "%s is back",
		    alarm->at.name);
		return;
	}
	alarm_place_set(&alarm->peer, port->peer->chip, port->peer);
	if (!faulty)
		SAY(alarm, "%s is reachable again; its %s is joined to %s %s", alarm->at.name,
		    port->shape->name, PORT_OF(alarm->peer));
	else if (link_is_up(&port->peer->status.link))
		SAY(alarm,
		    "%s is unreachable although the link from its %s to %s %s is up. Likely cause: "
		    "a wrong or missing M_Key, or the device hangs",
		    alarm->at.name, port->shape->name, PORT_OF(alarm->peer));
	else
		SAY(alarm, "%s is unreachable, and the link from its %s to %s %s is down",
		    alarm->at.name, port->shape->name, PORT_OF(alarm->peer));
}

static enum verdict judge_counter_agent(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	return subject->chip->status.lost_at ? UNCHANGED
					     : verdict_of(subject->chip->counters_silent);
}

static void describe_counter_agent(const struct subject *subject UNUSED, bool faulty,
				   struct alarm *alarm)
{
	if (faulty)
		SAY(alarm,
		    "%s answers subnet management packets but not counter queries. Likely cause: "
		    "this "
		    "host is not a full member of its partition (P_Key), a PM_Key is missing, or "
		    "there "
		    "is no route to its LID",
		    alarm->at.name);
	else
		SAY(alarm, "%s answers counter queries", alarm->at.name);
}

const struct rule chip_rules[] = {
	{ ALARM_DEVICE_UNREACHABLE, judge_reachability, describe_reachability },
	{ ALARM_COUNTERS_UNAVAILABLE, judge_counter_agent, describe_counter_agent },
	{ 0 },
};

static size_t count_found_saturated(const struct ledger *ledger, const struct port_record **example)
{
	size_t count = 0;

	for (size_t i = 0; i < ledger->chip_count; i++) {
		FOR_EACH_PORT(port, ledger->chips[i]) {
			if (port->found_saturated && !ledger->chips[i]->forget && count++ == 0)
				*example = port;
		}
	}
	return count;
}

static enum verdict judge_found_saturated(const struct subject *subject,
					  enum alarm_kind kind UNUSED)
{
	const struct port_record *example;

	return verdict_of(count_found_saturated(subject->ledger, &example));
}

static void describe_found_saturated(const struct subject *subject, bool faulty UNUSED,
				     struct alarm *alarm)
{
	const struct port_record *example = NULL;
	size_t count = count_found_saturated(subject->ledger, &example);
	struct alarm_place place;

	if (!example) {
		SAY(alarm, "None of the counters that were found full is full any longer");
		return;
	}
	alarm_place_set(&place, example->chip, example);
	SAY(alarm,
	    "Counters were found full, and so not counting, on %zu port%s, such as %s on %s %s",
	    count, count == 1 ? "" : "s",
	    counter_descs[__builtin_ctzll(example->found_saturated)].name, PORT_OF(place));
}

static enum verdict judge_collector(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	return verdict_of(subject->ledger->blocked[0]);
}

static void describe_collector(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	if (faulty)
		SAY(alarm, "Nothing is being collected: %s", subject->ledger->blocked);
	else
		SAY(alarm, "Collection is running");
}

const struct rule source_rules[] = {
	{ ALARM_COLLECTOR_BLOCKED, judge_collector, describe_collector },
	{ ALARM_FOUND_SATURATED, judge_found_saturated, describe_found_saturated },
	{ 0 },
};
