#include "model/rules/rule.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/hostlist.h"

#define HOST_LIST_SIZE 256

static struct place_key place_key_at(const struct chip_record *chip, const struct port_record *port)
{
	const struct chassis *chassis = chip->topo->module->chassis;
	/* A port's name already says where in a director it is. */
	bool by_chassis =
		chassis->kind == CHASSIS_SWITCH || (port && chassis->kind == CHASSIS_MODULAR);

	return (struct place_key){ chip->identity.guid, chassis->guid,
				   by_chassis ? chassis->name : chip->topo->name,
				   port ? port->number : 0 };
}

void alarm_place_set(struct alarm_place *place, const struct chip_record *chip,
		     const struct port_record *port)
{
	const struct chassis *chassis = chip->topo->module->chassis;

	*place = (struct alarm_place){ .guid = chip->identity.guid,
				       .chassis_guid = chassis->guid,
				       .chip_kind = chip->identity.kind };
	text_copy(place->name, sizeof(place->name), place_key_at(chip, port).name);
	memcpy(place->context, chassis->context, ID_SIZE);
	if (port) {
		place->port = port->number;
		place->if_index = port->topo->if_index;
		text_copy(place->port_name, sizeof(place->port_name), port->topo->name);
		/* An alarm is about the whole cable: "port 5, plane 2" becomes "port 5". */
		if (port->next_plane && strstr(place->port_name, ", plane"))
			*strstr(place->port_name, ", plane") = 0;
		if (!port->next_plane)
			port_title(port->topo, &port->status, place->port_title);
	}
}

void subject_places(const struct subject *subject, struct alarm_place *at, struct alarm_place *peer)
{
	if (subject->chip)
		alarm_place_set(at, subject->chip, subject->port);
	if (subject->port && subject->port->peer)
		alarm_place_set(peer, subject->port->peer->chip, subject->port->peer);
	if (subject->chassis) {
		at->guid = at->chassis_guid = subject->chassis->guid;
		text_copy(at->name, sizeof(at->name), subject->chassis->topo->name);
		memcpy(at->context, subject->chassis->topo->context, ID_SIZE);
	}
}

static struct policy policy_between(const struct ledger *ledger, enum alarm_kind kind,
				    const struct place_key ends[2], bool has_host,
				    const char *counter, double threshold)
{
	const struct alarm_desc *desc = &alarm_descs[kind];
	struct policy policy = { desc->severity, threshold, desc->window, desc->hold };

	/* Other hosts are rebooted all the time, so their links are only notices. This host's own
	 * link keeps its severity. */
	if (desc->notice_for_hosts && ledger->kind == SOURCE_FABRIC && has_host)
		policy.severity = HEALTH_OK;
	if (ledger->overrides)
		policy_override(&policy, &ledger->settings.overrides,
				selector_find(ledger->overrides, kind, counter, ends));
	return policy;
}

struct policy policy_at(const struct ledger *ledger, enum alarm_kind kind,
			const struct alarm_place *at, const struct alarm_place *peer,
			const char *counter, double threshold)
{
	struct place_key ends[2] = { place_key_of(at) };

	if (peer->name[0])
		ends[1] = place_key_of(peer);
	return policy_between(ledger, kind, ends, alarm_places_have_host(at, peer), counter,
			      threshold);
}

struct policy counter_policy(const struct subject *subject, enum alarm_kind kind,
			     const char *counter, double threshold)
{
	const struct chip_record *chip = subject->chip;
	const struct port_record *peer = subject->port ? subject->port->peer : NULL;
	const struct chassis_record *chassis = subject->chassis;
	struct place_key ends[2] = { { .name = "" } };
	bool has_host = (chip && chip->identity.kind == CHIP_ADAPTER) ||
			(peer && peer->chip->identity.kind == CHIP_ADAPTER);

	if (chassis)
		ends[0] =
			(struct place_key){ chassis->guid, chassis->guid, chassis->topo->name, 0 };
	else if (chip)
		ends[0] = place_key_at(chip, subject->port);
	if (peer)
		ends[1] = place_key_at(peer->chip, peer);
	return policy_between(subject->ledger, kind, ends, has_host, counter, threshold);
}

struct policy subject_policy(const struct subject *subject, enum alarm_kind kind)
{
	return counter_policy(subject, kind, NULL, alarm_descs[kind].threshold);
}

struct policy policy_for_source(const struct ledger *ledger, struct policy policy)
{
	if (ledger->dump_gap > policy.window) {
		double windows = (double)ledger->dump_gap / (double)policy.window;

		policy.threshold = floor((ceil(policy.threshold) - 1) * windows) + 1;
		policy.window = ledger->dump_gap;
	}
	return policy;
}

double count_in_window(struct port_record *port, unsigned what, msec_t window, msec_t until)
{
	/* The growth between two dumps counts if most of their time is in the window. */
	msec_t since = until - window + port->chip->ledger->dump_gap / 2;

	return (double)window_count_since(&port->window_counts, what, since);
}

bool link_has_window_counts(const struct port_record *port)
{
	return port->window_counts || (port->peer && port->peer->window_counts);
}

bool rests_on_lost_history(const struct subject *subject, msec_t window)
{
	const struct condition *condition = subject->condition;

	return condition && condition->restored_at &&
	       subject->now - condition->restored_at < window;
}

bool restored_event_is_recent(const struct subject *subject, msec_t window)
{
	return rests_on_lost_history(subject, window) &&
	       subject->now - subject->condition->alarm.raised_at < window;
}

static bool may_have_untimed_counts(const struct port_record *port)
{
	return port && (port->has_untimed_counts || (port->ever_read && !port->counted_in));
}

bool link_lacks_history(const struct subject *subject, msec_t window)
{
	return rests_on_lost_history(subject, window) &&
	       (may_have_untimed_counts(subject->port) ||
		may_have_untimed_counts(subject->port->peer));
}

uint64_t id_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 31) * 0x94d049bb133111eb;
	return hash ^ hash >> 29;
}

uint64_t alarm_id(const struct ledger *ledger, enum alarm_kind kind, uint64_t guid, uint64_t item)
{
	return id_mix(id_mix(id_mix(ledger->name_hash, kind), guid), item);
}

void say_hosts(struct alarm *alarm, const char **names, size_t count)
{
	char(*hosts)[NAME_SIZE] = xcalloc(count, sizeof(*hosts));
	char list[HOST_LIST_SIZE];

	/* "cn001 HCA-1" is host cn001. */
	for (size_t i = 0; i < count; i++) {
		text_clean(hosts[i], NAME_SIZE, names[i], strcspn(names[i], " "));
		names[i] = hosts[i];
	}
	hostlist_format(list, sizeof(list), names, count);
	SAY(alarm, "%s: %s", alarm->text, list);
	free(hosts);
	free(names);
}

void say_of_link(struct alarm *alarm, const char *format, ...)
{
	char state[ALARM_TEXT_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(state, sizeof(state), format, arguments);
	va_end(arguments);
	if (alarm->peer.guid)
		SAY(alarm, "The link between %s %s and %s %s %s", PORT_OF(alarm->at),
		    PORT_OF(alarm->peer), state);
	else
		SAY(alarm, "The link on %s %s %s", PORT_OF(alarm->at), state);
}

bool ledger_has_master(const struct ledger *ledger, msec_t now)
{
	return ledger->manager.state == MANAGER_MASTER &&
	       stamp_is_fresh(ledger->manager.stamp, ledger->stats.sweep_duration, now);
}
