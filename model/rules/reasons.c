#include "model/rules/reasons.h"

/* Causes that one end reports for whatever happens at the other rank lowest. */
static unsigned rank_of(enum cause cause)
{
	switch (cause) {
	case CAUSE_UNKNOWN:
		return 0;
	case CAUSE_NO_PARTNER:
	case CAUSE_PEER:
		return 1;
	case CAUSE_SIGNAL:
		return 2;
	default:
		return 3;
	}
}

const struct link_obstacle *port_record_obstacle(const struct port_record *port, msec_t now)
{
	const struct link_obstacle *obstacle = &port->status.slow->obstacle;

	return !port->chip->status.lost_at &&
			       stamp_is_fresh(obstacle->stamp,
					      port->chip->ledger->stats.sweep_duration, now)
		       ? obstacle
		       : NULL;
}

static void say_at(struct alarm *alarm, const char *heading, bool is_far, const char *words)
{
	const struct alarm_place *place = is_far ? &alarm->peer : &alarm->at;

	if (place->guid)
		SAY(alarm, "%s. %s at %s: %s", alarm->text, heading, place->name, words);
	else
		SAY(alarm, "%s. %s at the far end: %s", alarm->text, heading, words);
}

void say_why_it_dropped(const struct subject *subject, struct alarm *alarm)
{
	const struct port_record *ends[] = { subject->port, subject->port->peer };
	struct reason best = { CAUSE_UNKNOWN };

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		const struct link_drop *drop = port_record_last_drop(ends[i]);

		if (drop && rank_of(drop_reason(drop).cause) > rank_of(best.cause)) {
			best = drop_reason(drop);
			best.is_far ^= i;
		}
	}
	if (best.cause != CAUSE_UNKNOWN)
		say_at(alarm, "Last drop", best.is_far, best.words);
}

void say_why_it_is_down(const struct subject *subject, struct alarm *alarm)
{
	const struct port_record *ends[] = { subject->port, subject->port->peer };
	struct reason best = { CAUSE_UNKNOWN };

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++) {
		const struct link_obstacle *obstacle = port_record_obstacle(ends[i], subject->now);

		if (obstacle && rank_of(obstacle_reason(obstacle).cause) > rank_of(best.cause)) {
			best = obstacle_reason(obstacle);
			best.is_far = i;
		}
	}
	if (best.cause != CAUSE_UNKNOWN)
		say_at(alarm, "Now", best.is_far, best.words);
}

void suspect_link_of(const struct subject *subject, enum alarm_kind kind)
{
	enum alarm_category category = alarm_descs[kind].category;

	if (subject->port && kind != ALARM_CONGESTION && kind != ALARM_COUNTER_SATURATED &&
	    (category == CATEGORY_ERRORS || category == CATEGORY_CABLES ||
	     kind == ALARM_LINK_FLAPPING || kind == ALARM_LINK_DEGRADED))
		port_record_suspect(subject->port, subject->now);
}

/* A spare cable, a host that is switched off and a port that was closed are no faults. */
static bool is_fault(enum cause cause)
{
	return cause != CAUSE_NONE && cause != CAUSE_COMMAND && cause != CAUSE_UNPLUGGED &&
	       cause != CAUSE_NO_PARTNER;
}

/* For a port that has never had a link. One that has gets link_down. */
static enum verdict judge_obstacle(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct port_record *port = subject->port;
	const struct cable *cable = port->status.slow->cable;
	const struct link_obstacle *obstacle = port_record_obstacle(port, subject->now);

	if (link_is_up(&port->status.link))
		return SOUND;
	if (ledger_port_was_up(port) || cable->state == CAGE_EMPTY)
		return GONE;
	/* A module that the firmware refuses has its own alarm. */
	if (!obstacle || obstacle_reason(obstacle).cause == CAUSE_UNKNOWN || cable->fault ||
	    is_left_to_fabric(subject))
		return UNCHANGED;
	return is_fault(obstacle_reason(obstacle).cause) ? FAULTY : GONE;
}

static void describe_obstacle(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	if (faulty)
		SAY(alarm, "%s %s has a cable, but gets no link: %s", PORT_OF(alarm->at),
		    obstacle_reason(&subject->port->status.slow->obstacle).words);
	else
		SAY(alarm, "%s %s has a link", PORT_OF(alarm->at));
}

const struct rule obstacle_rules[] = {
	{ ALARM_LINK_BLOCKED, judge_obstacle, describe_obstacle },
	{ 0 },
};
