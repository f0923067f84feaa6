/* Rules about a port and its link. */
#include "model/rules/hosts.h"
#include "model/rules/reasons.h"

/* After a restart, it can take this long until every counter has been read once. */
#define COUNTERS_REREAD MINUTES(10)

const struct link *link_of(const struct port_record *port)
{
	if (port->status.link_stamp.at)
		return &port->status.link;
	if (port->peer && port->peer->status.link_stamp.at)
		return &port->peer->status.link;
	return NULL;
}

bool is_left_to_fabric(const struct subject *subject)
{
	if (subject->ledger->kind != SOURCE_HOST || !subject->others)
		return false;

	const struct port *twin = snapshot_fabric_port(
		subject->others, subject->chip->identity.guid, subject->port->number);

	return twin && twin->peer;
}

bool port_record_speaks_for_link(const struct port_record *port)
{
	const struct chip_identity *near = &port->chip->identity;
	const struct chip_identity *far = &port->peer->chip->identity;

	if ((near->kind == CHIP_SWITCH) != (far->kind == CHIP_SWITCH))
		return near->kind == CHIP_SWITCH;
	return near->guid != far->guid ? near->guid < far->guid
				       : port->number <= port->peer->number;
}

static bool speaks_for_link(const struct subject *subject)
{
	return subject->port->peer ? port_record_speaks_for_link(subject->port)
				   : !is_left_to_fabric(subject);
}

enum verdict for_whole_link(const struct subject *subject, enum verdict verdict)
{
	return verdict == FAULTY && !subject_has_alarm(subject) && !speaks_for_link(subject)
		       ? UNCHANGED
		       : verdict;
}

static enum verdict judge_link(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct port_record *port = subject->port;
	const struct link *link = link_of(port);

	if (!port->status.was_up)
		return GONE;
	if (!link)
		return UNCHANGED;
	if (link_is_up(link))
		return SOUND;
	if (has_just_returned(subject))
		return UNCHANGED;
	/* A lost switch has one alarm that covers all its links. */
	if (chip_record_is_lost_switch(port->chip) ||
	    (port->peer && chip_record_is_lost_switch(port->peer->chip)))
		return UNCHANGED;
	return for_whole_link(subject, FAULTY);
}

static void describe_link(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct link *link = link_of(subject->port);

	if (faulty)
		say_of_link(alarm, "is down%s",
			    link->phys_state == PHYS_DISABLED ? ": the port is disabled" : "");
	else if (link->lanes && link->speed)
		say_of_link(alarm, "is up at %uX %s", link->lanes, speed_names[link->speed]);
	else
		say_of_link(alarm, "is up");
	say_why_it_dropped(subject, alarm);
	if (faulty)
		say_why_it_is_down(subject, alarm);
}

static enum verdict judge_activation(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct link *link = link_of(subject->port);

	if (!link)
		return UNCHANGED;
	if (!link_is_up(link))
		return GONE;
	if (link->state == PORT_STATE_ACTIVE)
		return SOUND;
	/* Without a master no link is activated, and that has its own alarm. */
	if (subject->ledger->kind == SOURCE_FABRIC &&
	    !ledger_has_master(subject->ledger, subject->now))
		return UNCHANGED;
	return for_whole_link(subject, FAULTY);
}

static void describe_activation(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	say_of_link(alarm, faulty ? "is up, but stuck in state %s" : "is %s",
		    port_state_names[link_of(subject->port)->state]);
}

static enum verdict judge_neighbor(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct port_record *port = subject->port;

	if (subject->chip->status.lost_at)
		return UNCHANGED;
	if (!link_is_up(&port->status.link) || port->duplicate_guid)
		return GONE;
	if (!port->neighbor_unresponsive)
		return SOUND;
	/* A neighbour that was identified earlier gets device_unreachable instead. */
	return port->peer && port->peer->chip->status.lost_at ? UNCHANGED : FAULTY;
}

static void describe_neighbor(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	if (faulty && subject->port->neighbor_excess)
		SAY(alarm, "The device on %s %s is ignored: the limit is %s", PORT_OF(alarm->at),
		    subject->port->neighbor_excess);
	else if (faulty)
		SAY(alarm,
		    "The link on %s %s is up, but the device at its far end does not answer. "
		    "Likely cause: a wrong or missing M_Key",
		    PORT_OF(alarm->at));
	else
		SAY(alarm, "The device on %s %s answers", PORT_OF(alarm->at));
}

static enum verdict judge_duplicate(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	return subject->chip->status.lost_at ? UNCHANGED
					     : verdict_of(subject->port->duplicate_guid);
}

static void describe_duplicate(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	uint64_t guid = subject->port->duplicate_guid;
	const struct chip_record *owner = map_get(&subject->ledger->chips_by_guid, guid);

	if (faulty)
		SAY(alarm,
		    "The device on %s %s has the GUID of %s, " GUID_FORMAT ", and is ignored",
		    PORT_OF(alarm->at), owner ? owner->topo->name : "another", guid);
	else
		SAY(alarm, "%s %s no longer leads to a device with another's GUID",
		    PORT_OF(alarm->at));
}

static counter_set newly_saturated(const struct port_record *port)
{
	return port_record_alarmingly_full(port) & ~port->found_saturated;
}

static enum verdict judge_saturation(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct port_record *port = subject->port;

	/* Keep a restored alarm while any counter is full or not yet read. After a restart, a full
	 * counter looks as if it had always been full, which would clear the alarm. */
	if (subject->condition && subject->condition->restored_at &&
	    (port_record_alarmingly_full(port) ||
	     ((port->ever_read & ~port->status.known) &&
	      rests_on_lost_history(subject, COUNTERS_REREAD))))
		return UNCHANGED;
	if (!newly_saturated(port))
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
	{ ALARM_LINK_STUCK, judge_activation, describe_activation },
	{ ALARM_NEIGHBOR_SILENT, judge_neighbor, describe_neighbor },
	{ ALARM_DUPLICATE_GUID, judge_duplicate, describe_duplicate },
	{ ALARM_COUNTER_SATURATED, judge_saturation, describe_saturation },
	{ 0 },
};
