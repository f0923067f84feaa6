/* Rules that compare a link's far end with its earlier one, and with the cabling plan. */
#include "model/rules/hosts.h"

#include <string.h>

#include "model/rules/succession.h"
#include "util/host_name.h"

static const struct planned_link *plan_for(const struct port_record *port)
{
	return cabling_plan_at(port->chip->ledger->plan, port->chip->identity.guid, port->number);
}

static bool leads_to(const struct port_record *port, struct link_end end)
{
	return port->peer && port->peer->chip->identity.guid == end.guid &&
	       port->peer->number == end.number;
}

static bool is_joined(const struct port_record *port)
{
	const struct link *link = link_of(port);

	return port->peer && link && link_is_up(link);
}

static bool is_miswired(const struct port_record *port)
{
	return plan_for(port) && !leads_to(port, plan_for(port)->far);
}

static bool has_moved(const struct port_record *port)
{
	return port->usual_peer.guid && !leads_to(port, port->usual_peer);
}

static enum verdict judge_peer(const struct subject *subject, enum alarm_kind kind)
{
	struct port_record *port = subject->port;

	if (!port->peer || port->just_accepted)
		return GONE;
	if (!has_moved(port) && !has_moved(port->peer))
		return SOUND;
	if (link_awaits_replace(port))
		return GONE;
	/* Accept the new peer if a plan covers the link, since link_miswired then applies, or once
	 * the alarm has been active for its window. */
	if (plan_for(port) || plan_for(port->peer) ||
	    (subject->condition &&
	     subject->now - subject->condition->alarm.raised_at >=
		     subject_policy(subject, kind).window &&
	     subject->condition->hold_elapsed)) {
		port_record_accept_peer(port);
		return GONE;
	}
	return for_whole_link(subject, FAULTY);
}

static void describe_peer(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	bool near = has_moved(subject->port) || !faulty;
	const struct port_record *moved = near ? subject->port : subject->port->peer;
	const struct chip_record *usual =
		map_get(&subject->ledger->chips_by_guid, moved->usual_peer.guid);

	if (!faulty)
		say_of_link(alarm, "is cabled as it used to be");
	else
		say_of_link(alarm, "is new: %s used to lead to %s port %u",
			    near ? alarm->at.name : alarm->peer.name,
			    usual ? usual->topo->name : "another device's",
			    moved->usual_peer.number);
}

static enum verdict judge_wiring(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct port_record *port = subject->port;

	if (!subject->ledger->plan || !port->peer)
		return GONE;
	if (!is_joined(port))
		return link_of(port) ? GONE : UNCHANGED;
	return for_whole_link(subject, verdict_of(is_miswired(port) || is_miswired(port->peer)));
}

static void describe_wiring(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	bool near = is_miswired(subject->port);
	const struct planned_link *plan = plan_for(near ? subject->port : subject->port->peer);

	if (!faulty || !plan)
		say_of_link(alarm, "is as expected");
	else
		say_of_link(alarm, "is miswired: %s should lead to %s %s",
			    near ? alarm->at.name : alarm->peer.name, plan->far_name,
			    planned_port_name(plan, (char[PORT_NAME_SIZE]){ "" }));
}

static enum verdict judge_presence(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	const struct port_record *port = subject->port;
	const struct planned_link *plan = plan_for(port);

	if (!plan)
		return GONE;
	if (!port->status.link_stamp.at)
		return UNCHANGED;
	if (link_is_up(&port->status.link))
		return leads_to(port, plan->far) ? SOUND : port->peer ? GONE : UNCHANGED;

	const struct chip_record *far_chip =
		map_get(&subject->ledger->chips_by_guid, plan->far.guid);
	const struct port_record *far =
		far_chip ? chip_record_port(far_chip, plan->far.number) : NULL;

	/* A link that was lost is link_down, and a cable in the wrong socket is link_miswired. */
	if (port->status.was_up || port->chip->predecessor || (far && is_joined(far)))
		return subject->condition && !port->status.was_up ? GONE : UNCHANGED;
	/* If both ends miss the link, the end with the lower GUID carries the alarm. */
	if (far && far->status.link_stamp.at && !far->status.was_up &&
	    (far_chip->identity.guid != port->chip->identity.guid
		     ? far_chip->identity.guid < port->chip->identity.guid
		     : far->number < port->number))
		return UNCHANGED;
	return FAULTY;
}

/* The name that the planned far end has, or would have, in the subnet. */
static const char *far_name(const struct ledger *ledger, const struct planned_link *plan)
{
	const struct chip_record *chip = map_get(&ledger->chips_by_guid, plan->far.guid);
	const char *mapped =
		ledger->settings.names ? map_get(ledger->settings.names, plan->far.guid) : NULL;

	return chip ? chip->topo->name : mapped ? mapped : plan->far_name;
}

static void describe_presence(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct planned_link *plan = plan_for(subject->port);

	if (faulty && plan) {
		alarm->peer =
			(struct alarm_place){ .guid = plan->far.guid,
					      .port = plan->far.number,
					      .chip_kind = plan->far_is_switch ? CHIP_SWITCH
									       : CHIP_ADAPTER };
		text_copy(alarm->peer.name, NAME_SIZE, far_name(subject->ledger, plan));
		planned_port_name(plan, alarm->peer.port_name);
	}
	say_of_link(alarm, "%s", faulty ? "is expected, but is not there" : "is there");
}

const struct rule cabling_rules[] = {
	{ ALARM_PEER_CHANGED, judge_peer, describe_peer },
	{ ALARM_LINK_MISWIRED, judge_wiring, describe_wiring },
	{ ALARM_LINK_MISSING, judge_presence, describe_presence },
	{ 0 },
};

static enum verdict judge_rows(const struct subject *subject, enum alarm_kind kind UNUSED)
{
	return subject->ledger->plan ? verdict_of(subject->ledger->plan->refusal_count) : GONE;
}

static void describe_rows(const struct subject *subject, bool faulty, struct alarm *alarm)
{
	const struct cabling_plan *plan = subject->ledger->plan;

	alarm->value = (double)plan->refusal_count;
	if (faulty)
		SAY(alarm, "The cabling plan of %s has %zu row%s that cannot be used, such as %s",
		    subject->ledger->name, plan->refusal_count, plan->refusal_count == 1 ? "" : "s",
		    plan->refusals[0]);
	else
		SAY(alarm, "Every row of the cabling plan of %s can be used",
		    subject->ledger->name);
}

const struct rule plan_rules[] = {
	{ ALARM_PLAN_REFUSED, judge_rows, describe_rows },
	{ 0 },
};

struct map hosts_missing_a_link(const struct ledger *ledger)
{
	struct map named = { 0 };
	struct map answering = { 0 };
	size_t cursor = 0;

	for (struct condition *condition; (condition = map_next(&ledger->conditions, &cursor));)
		if (condition->hold_elapsed && alarm_missing_host(&condition->alarm))
			map_put(&named, alarm_missing_host(&condition->alarm), condition);
	for (size_t i = 0; named.count && i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];
		uint64_t key = host_key(chip->topo->name, chip->identity.guid);

		if (chip->identity.kind == CHIP_ADAPTER && !chip->status.lost_at &&
		    map_get(&named, key))
			map_put(&answering, key, chip);
	}
	map_clear(&named, NULL);
	return answering;
}
