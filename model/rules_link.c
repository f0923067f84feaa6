/* Rules about a port and its link. */
#include "model/rule.h"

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
static bool speaks_for_link(const struct subject *subject)
{
	const struct port_record *port = subject->port;

	if (!port->peer)
		return !is_left_to_fabric(subject);

	const struct chip_identity *near = &port->chip->identity;
	const struct chip_identity *far = &port->peer->chip->identity;

	if ((near->kind == CHIP_SWITCH) != (far->kind == CHIP_SWITCH))
		return near->kind == CHIP_SWITCH;
	return near->guid != far->guid ? near->guid < far->guid
				       : port->number <= port->peer->number;
}

static void say_of_link(struct alarm *alarm, const char *state)
{
	if (alarm->peer.guid)
		SAY(alarm, "The link between %s %s and %s %s %s", PORT_OF(alarm->at),
		    PORT_OF(alarm->peer), state);
	else
		SAY(alarm, "The link on %s %s %s", PORT_OF(alarm->at), state);
}

static enum verdict judge_link(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct port_record *port = subject->port;
	const struct link *link = link_of(port);

	if (!port->status.was_up || port->identity.layer == LAYER_ETHERNET)
		return GONE;
	if (!link)
		return UNCHANGED;
	if (link_is_up(link))
		return SOUND;
	return speaks_for_link(subject) ? FAULTY : UNCHANGED;
}

static void describe_link(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct link *link = link_of(subject->port);
	char state[48] = "is up";

	if (faulty)
		text_copy(state, sizeof(state),
			  link->phys_state == PHYS_DISABLED ? "is down: the port is disabled"
							    : "is down");
	else if (link->lanes && link->speed)
		text_format(state, sizeof(state), "is up at %uX %s", link->lanes,
			    speed_descs[link->speed].name);
	say_of_link(alarm, state);
}

/* The best that both ends support and are allowed; 0 where that is not known. Of this host's own
 * ports, only the near end is. */
static struct link best_link(const struct port_record *port)
{
	const struct link_ability *near = &port->identity.ability;
	const struct link_ability *far = port->peer ? &port->peer->identity.ability : near;

	if (!port->peer && port->chip->ledger->kind != SOURCE_HOST)
		return (struct link){ 0 };
	return (struct link){
		.lanes = link_set_best(near->widths_supported & near->widths_enabled &
				       far->widths_supported & far->widths_enabled),
		.speed = link_set_best(near->speeds_supported & near->speeds_enabled &
				       far->speeds_supported & far->speeds_enabled),
	};
}

bool port_record_is_degraded(const struct port_record *port)
{
	const struct link *link = link_of(port);

	if (!link || !link_is_up(link))
		return false;

	struct link best = best_link(port);

	return (link->lanes && link->lanes < best.lanes) ||
	       (link->speed && link->speed < best.speed);
}

static enum verdict judge_degradation(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct link *link = link_of(subject->port);

	if (!link)
		return UNCHANGED;
	if (!link_is_up(link))
		return GONE;
	if (!subject->port->status.degraded)
		return SOUND;
	return speaks_for_link(subject) ? FAULTY : UNCHANGED;
}

static void describe_degradation(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct link *link = link_of(subject->port);
	struct link best = best_link(subject->port);
	char state[80];

	text_format(state, sizeof(state), "runs at %uX %s", link->lanes,
		    speed_descs[link->speed].name);
	if (faulty)
		text_format(state, sizeof(state), "%s instead of %uX %s", state,
			    best.lanes ? best.lanes : link->lanes,
			    speed_descs[best.speed ? best.speed : link->speed].name);
	say_of_link(alarm, state);
}

static enum verdict judge_neighbor(const struct subject *subject, enum alarm_kind kind UNUSED)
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
		    "The link on %s %s is up, but the device at its far end does not answer. "
		    "Likely cause: a wrong or missing M_Key",
		    PORT_OF(alarm->at));
	else
		SAY(alarm, "The device on %s %s answers", PORT_OF(alarm->at));
}

static counter_set newly_saturated(const struct port_record *port)
{
	return port->status.saturated & ~port->found_saturated;
}

static enum verdict judge_saturation(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	if (!newly_saturated(subject->port))
		return SOUND;
	return is_left_to_fabric(subject) ? UNCHANGED : FAULTY;
}

static void describe_saturation(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	char names[256] = "";

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (newly_saturated(subject->port) & COUNTER_BIT(c))
			text_format(names, sizeof(names), "%s%s%s", names, names[0] ? ", " : "",
				    counter_descs[c].name);
	if (faulty)
		SAY(alarm, "%s %s has stopped counting %s: the hardware counter is full",
		    PORT_OF(alarm->at), names);
	else
		SAY(alarm, "The counters of %s %s are counting again", PORT_OF(alarm->at));
}

const struct rule link_rules[] = {
	{ ALARM_LINK_DOWN, judge_link, describe_link },
	{ ALARM_LINK_DEGRADED, judge_degradation, describe_degradation },
	{ ALARM_NEIGHBOR_SILENT, judge_neighbor, describe_neighbor },
	{ ALARM_COUNTER_SATURATED, judge_saturation, describe_saturation },
	{ 0 },
};
