/* The health rules: for each kind of alarm, when it holds and how it is put into words. */
#include "model/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

enum verdict {
	UNCHANGED, /* no evidence either way */
	FAULTY,
	SOUND,
	GONE, /* there is nothing left to judge */
};

/* What a rule looks at: the source, one of its chips, or a port of that chip. */
struct subject {
	struct ledger *ledger;
	const struct snapshot *others;
	struct chip_record *chip;
	struct port_record *port;
};

struct rule {
	enum alarm_kind kind;
	enum verdict (*judge)(const struct subject *subject);
	/* Writes text, and may name other places than the subject and its peer. */
	void (*describe)(const struct subject *subject, bool faulty, struct alarm *alarm);
};

#define SAY(alarm, ...) text_format((alarm)->text, sizeof((alarm)->text), __VA_ARGS__)

static void set_place(struct alarm_place *place, const struct chip_record *chip, unsigned port)
{
	place->guid = chip->identity.guid;
	place->port = port;
	chip_record_name(chip, place->name);
}

static void set_ends(struct alarm *alarm, const struct port_record *port)
{
	set_place(&alarm->at, port->chip, port->number);
	if (port->peer)
		set_place(&alarm->peer, port->peer->chip, port->peer->number);
}

/* Both ends see the same link, so either's reading will do. NULL if neither has one. */
static const struct link *link_of(const struct port_record *port)
{
	if (port->status.link_stamp.at)
		return &port->status.link;
	if (port->peer && port->peer->status.link_stamp.at)
		return &port->peer->status.link;
	return NULL;
}

/* A link is one alarm, at its switch end, or at the lower GUID between equals. */
static bool speaks_for_link(const struct port_record *port)
{
	if (!port->peer)
		return true;

	const struct chip_identity *near = &port->chip->identity;
	const struct chip_identity *far = &port->peer->chip->identity;

	if ((near->kind == CHIP_SWITCH) != (far->kind == CHIP_SWITCH))
		return near->kind == CHIP_SWITCH;
	return near->guid != far->guid ? near->guid < far->guid
				       : port->number <= port->peer->number;
}

/* A subnet's collector knows both ends of this host's links, so it is the one to report them. */
static bool left_to_fabric(const struct subject *subject)
{
	if (subject->ledger->kind != SOURCE_HOST || !subject->others)
		return false;

	const struct port *twin = snapshot_fabric_port(
		subject->others, subject->chip->identity.guid, subject->port->number);

	return twin && twin->peer;
}

static enum verdict judge_link(const struct subject *subject)
{
	const struct port_record *port = subject->port;
	const struct link *link = link_of(port);

	if (!port->status.was_up || port->identity.layer == LAYER_ETHERNET)
		return GONE;
	if (!link)
		return UNCHANGED;
	if (link_is_up(link))
		return SOUND;
	return speaks_for_link(port) && !left_to_fabric(subject) ? FAULTY : UNCHANGED;
}

static void describe_link(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct link *link = link_of(subject->port);
	char state[32] = "up";

	if (faulty)
		text_copy(state, sizeof(state),
			  link->phys_state == PHYS_DISABLED ? "down: the port is disabled"
							    : "down");
	else if (link->lanes && link->speed)
		snprintf(state, sizeof(state), "up at %uX %s", link->lanes,
			 speed_descs[link->speed].name);
	if (alarm->peer.guid)
		SAY(alarm, "The link between %s port %u and %s port %u is %s", alarm->at.name,
		    alarm->at.port, alarm->peer.name, alarm->peer.port, state);
	else
		SAY(alarm, "The link on %s port %u is %s", alarm->at.name, alarm->at.port, state);
}

/* A port of the chip whose peer is reachable, one with its link up if there is any. */
static const struct port_record *nearest_port(const struct chip_record *chip)
{
	const struct port_record *nearest = NULL;

	FOR_EACH_PORT(port, chip) {
		if (!port->peer || port->peer->chip->status.lost_at || port->peer->chip == chip)
			continue;
		if (link_is_up(&port->peer->status.link))
			return port;
		if (!nearest)
			nearest = port;
	}
	return nearest;
}

static enum verdict judge_reachability(const struct subject *subject)
{
	const struct chip_record *chip = subject->chip;

	if (!chip->status.lost_at)
		return SOUND;
	if (subject->ledger->kind == SOURCE_HOST)
		return FAULTY;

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
	set_place(&alarm->peer, port->peer->chip, port->peer->number);
	if (!faulty)
		SAY(alarm, "%s is reachable again; its port %u is joined to %s port %u",
		    alarm->at.name, port->number, alarm->peer.name, alarm->peer.port);
	else if (link_is_up(&port->peer->status.link))
		SAY(alarm,
		    "%s is unreachable although the link from its port %u to %s port %u is up. "
		    "Likely "
		    "cause: a wrong or missing M_Key, or the device hangs",
		    alarm->at.name, port->number, alarm->peer.name, alarm->peer.port);
	else
		SAY(alarm, "%s is unreachable, and the link from its port %u to %s port %u is down",
		    alarm->at.name, port->number, alarm->peer.name, alarm->peer.port);
}

static enum verdict judge_neighbor(const struct subject *subject)
{
	const struct port_record *port = subject->port;

	if (subject->chip->status.lost_at)
		return UNCHANGED;
	if (!link_is_up(&port->status.link))
		return GONE;
	if (!port->neighbor_silent)
		return SOUND;
	/* A neighbour that has a name is reported under it, as unreachable. */
	return port->peer && port->peer->chip->status.lost_at ? UNCHANGED : FAULTY;
}

static void describe_neighbor(const struct subject *subject UNUSED, bool faulty,
			      struct alarm *alarm)
{
	if (faulty)
		SAY(alarm,
		    "The link on %s port %u is up, but the device at its far end does not answer. "
		    "Likely cause: a wrong or missing M_Key",
		    alarm->at.name, alarm->at.port);
	else
		SAY(alarm, "The device on %s port %u answers", alarm->at.name, alarm->at.port);
}

static enum verdict judge_counter_agent(const struct subject *subject)
{
	if (subject->chip->status.lost_at)
		return UNCHANGED;
	return subject->chip->counters_silent ? FAULTY : SOUND;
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

static counter_set newly_saturated(const struct port_record *port)
{
	return port->status.saturated & ~port->found_saturated;
}

static enum verdict judge_saturation(const struct subject *subject)
{
	if (!newly_saturated(subject->port))
		return SOUND;
	return left_to_fabric(subject) ? UNCHANGED : FAULTY;
}

static void describe_saturation(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	char names[256] = "";

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (newly_saturated(subject->port) & COUNTER_BIT(c))
			text_format(names, sizeof(names), "%s%s%s", names, names[0] ? ", " : "",
				    counter_descs[c].name);
	if (faulty)
		SAY(alarm, "%s port %u has stopped counting %s: the hardware counter is full",
		    alarm->at.name, alarm->at.port, names);
	else
		SAY(alarm, "The counters of %s port %u are counting again", alarm->at.name,
		    alarm->at.port);
}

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

static enum verdict judge_found_saturated(const struct subject *subject)
{
	const struct port_record *example;

	return count_found_saturated(subject->ledger, &example) ? FAULTY : SOUND;
}

static void describe_found_saturated(const struct subject *subject, bool faulty UNUSED,
				     struct alarm *alarm)
{
	const struct port_record *example = NULL;
	size_t count = count_found_saturated(subject->ledger, &example);
	char name[NAME_SIZE];

	if (!example) {
		SAY(alarm, "None of the counters that were found full is full any longer");
		return;
	}
	chip_record_name(example->chip, name);
	SAY(alarm,
	    "Counters were found full, and so not counting, on %zu port%s, such as %s on %s port "
	    "%u",
	    count, count == 1 ? "" : "s",
	    counter_descs[__builtin_ctzll(example->found_saturated)].name, name, example->number);
}

static enum verdict judge_collector(const struct subject *subject)
{
	return subject->ledger->blocked[0] ? FAULTY : SOUND;
}

static void describe_collector(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	if (faulty)
		SAY(alarm, "Nothing is being collected: %s", subject->ledger->blocked);
	else
		SAY(alarm, "Collection is running");
}

static const struct rule source_rules[] = {
	{ ALARM_COLLECTOR_BLOCKED, judge_collector, describe_collector },
	{ ALARM_FOUND_SATURATED, judge_found_saturated, describe_found_saturated },
};

static const struct rule chip_rules[] = {
	{ ALARM_DEVICE_UNREACHABLE, judge_reachability, describe_reachability },
	{ ALARM_COUNTERS_UNAVAILABLE, judge_counter_agent, describe_counter_agent },
};

static const struct rule port_rules[] = {
	{ ALARM_LINK_DOWN, judge_link, describe_link },
	{ ALARM_NEIGHBOR_SILENT, judge_neighbor, describe_neighbor },
	{ ALARM_COUNTER_SATURATED, judge_saturation, describe_saturation },
};

static uint64_t alarm_id(const struct subject *subject, enum alarm_kind kind)
{
	char key[128];

	snprintf(key, sizeof(key), "%s/%s/" GUID_FORMAT "/%u", subject->ledger->name,
		 alarm_descs[kind].name, subject->chip ? subject->chip->identity.guid : 0,
		 subject->port ? subject->port->number : 0);
	return text_hash(key);
}

static void describe(const struct subject *subject, const struct rule *rule, bool faulty,
		     struct alarm *alarm)
{
	if (subject->port)
		set_ends(alarm, subject->port);
	else if (subject->chip)
		set_place(&alarm->at, subject->chip, 0);
	rule->describe(subject, faulty, alarm);
}

static void raise_alarm(const struct subject *subject, const struct rule *rule, msec_t now)
{
	struct ledger *ledger = subject->ledger;
	struct alarm *alarm = xcalloc(1, sizeof(*alarm));

	alarm->id = alarm_id(subject, rule->kind);
	alarm->kind = rule->kind;
	alarm->raised_at = now;
	memcpy(alarm->source, ledger->name, sizeof(alarm->source));
	describe(subject, rule, true, alarm);
	free(map_put(&ledger->active_alarms, alarm->id, alarm));
	*ARRAY_APPEND(ledger->events, ledger->event_count) = (struct event){ EVENT_RAISED, *alarm };
}

static void end_alarm(const struct subject *subject, const struct rule *rule, enum verdict verdict)
{
	struct ledger *ledger = subject->ledger;
	struct alarm *alarm = map_remove(&ledger->active_alarms, alarm_id(subject, rule->kind));

	if (!alarm)
		return;
	if (verdict == SOUND)
		describe(subject, rule, false, alarm);
	else
		SAY(alarm, "No longer applies: %s", alarm->text);
	*ARRAY_APPEND(ledger->events, ledger->event_count) =
		(struct event){ verdict == SOUND ? EVENT_CLEARED : EVENT_WITHDRAWN, *alarm };
	free(alarm);
}

static void apply(const struct subject *subject, const struct rule *rules, size_t count, msec_t now)
{
	alarm_set *active = subject->port   ? &subject->port->alarms
			    : subject->chip ? &subject->chip->alarms
					    : &subject->ledger->alarms;
	bool forgotten = subject->chip && subject->chip->forget;

	for (const struct rule *rule = rules; rule < rules + count; rule++) {
		enum verdict verdict = forgotten ? GONE : rule->judge(subject);
		alarm_set bit = (alarm_set)1 << rule->kind;

		if (verdict == FAULTY && !(*active & bit)) {
			raise_alarm(subject, rule, now);
			*active |= bit;
		} else if ((verdict == SOUND || verdict == GONE) && (*active & bit)) {
			end_alarm(subject, rule, verdict);
			*active &= ~bit;
		}
	}
}

static enum health worse(enum health a, enum health b)
{
	return a > b ? a : b;
}

static enum health health_of(alarm_set alarms)
{
	enum health health = HEALTH_OK;

	for (; alarms; alarms &= alarms - 1)
		health = worse(health, alarm_descs[__builtin_ctz(alarms)].severity);
	return health;
}

static void set_health(struct chip_record *chip)
{
	chip->status.health = health_of(chip->alarms);
	chip->status.health_rollup = chip->status.health;
	FOR_EACH_PORT(port, chip) {
		alarm_set alarms = port->alarms;

		/* Whichever end or source reports a lost link, this end has lost it too. */
		if (port->down_since && port->identity.layer != LAYER_ETHERNET)
			alarms |= (alarm_set)1 << ALARM_LINK_DOWN;
		port->status.health = health_of(alarms);
		chip->status.health_rollup = worse(chip->status.health_rollup, port->status.health);
	}
}

void ledger_judge(struct ledger *ledger, const struct snapshot *others, msec_t now)
{
	struct subject source = { .ledger = ledger, .others = others };

	apply(&source, source_rules, ARRAY_SIZE(source_rules), now);
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];
		struct subject subject = { ledger, others, chip, NULL };

		/* A collector that is blind has no news, good or bad. */
		if (ledger->blocked[0] && !chip->forget)
			continue;
		apply(&subject, chip_rules, ARRAY_SIZE(chip_rules), now);
		FOR_EACH_PORT(port, chip) {
			subject.port = port;
			apply(&subject, port_rules, ARRAY_SIZE(port_rules), now);
		}
		set_health(chip);
	}
}
