/* Turns conditions into events and health, and applies silences. */
#include "model/rules/evaluate.h"

#include <stdlib.h>

#include "model/rules/hosts.h"
#include "model/rules/rolls.h"
#include "model/rules/unanswered.h"
#include "util/alloc.h"
#include "util/host_name.h"

static void add_event(struct ledger *ledger, enum event_kind kind, const struct alarm *alarm,
		      msec_t now)
{
	*ARRAY_APPEND(ledger->events, ledger->event_count) =
		(struct event){ .at = now, .kind = kind, .alarm = *alarm };
	ledger->alarms_unsaved = true;
}

void condition_end(struct ledger *ledger, struct condition *condition, enum event_kind how,
		   msec_t now)
{
	if (how == EVENT_WITHDRAWN && !condition->has_closing_text)
		SAY(&condition->alarm, "No longer applies: %s", condition->alarm.text);
	if (condition->announced)
		add_event(ledger, how, &condition->alarm, now);
	else if (condition->alarm.silenced)
		*ARRAY_APPEND(ledger->quiet_ends, ledger->quiet_end_count) =
			(struct event){ .at = now, .kind = how, .alarm = condition->alarm };

	struct condition *roll = map_get(&ledger->conditions, condition->rolled_into);

	if (roll) {
		roll->lost_a_member |= how == EVENT_WITHDRAWN;
		ledger->alarms_unsaved = true;
	}
	free(map_remove(&ledger->conditions, condition->alarm.id));
}

static void raise_alarm(struct ledger *ledger, struct condition *condition, msec_t now)
{
	condition->announced = true;
	add_event(ledger, EVENT_RAISED, &condition->alarm, now);
}

static int compare_conditions(const void *left, const void *right)
{
	const struct alarm *a = &(*(struct condition *const *)left)->alarm;
	const struct alarm *b = &(*(struct condition *const *)right)->alarm;

	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	if (a->at.guid != b->at.guid)
		return COMPARE(a->at.guid, b->at.guid);
	return a->at.port != b->at.port ? COMPARE(a->at.port, b->at.port)
					: COMPARE(a->item, b->item);
}

static void worsen(uint8_t *health, enum health severity)
{
	*health = health_worse(*health, severity);
}

static void blame_chip(struct chip_record *chip, enum health severity)
{
	worsen(&chip->status.health, severity);
	worsen(&chip->status.health_rollup, severity);
}

static void blame_place(struct ledger *ledger, const struct alarm_place *place,
			enum health severity)
{
	struct chip_record *chip =
		place->chip_kind ? map_get(&ledger->chips_by_guid, place->guid) : NULL;
	struct chassis_record *chassis = place->name[0] && !place->chip_kind
						 ? map_get(&ledger->chassis_by_guid, place->guid)
						 : NULL;

	if (chassis)
		worsen(&chassis->health, severity);
	if (!chip)
		return;
	worsen(&chip->status.health_rollup, severity);

	struct port_record *port = chip_record_port(chip, place->port);

	if (!place->port)
		worsen(&chip->status.health, severity);
	FOR_EACH_PLANE(plane, port) {
		worsen(&plane->status.health, severity);
		worsen(&plane->chip->status.health_rollup, severity);
	}
}

/* An alarm about a card, or about the sensor of one of this host's cards, is the adapter's too. */
static void blame_card(struct ledger *ledger, const struct alarm *alarm)
{
	const struct chassis_record *record =
		alarm->item ? map_get(&ledger->chassis_by_guid, alarm->at.guid) : NULL;

	if (!record || (record->topo->kind != CHASSIS_CARD && record->topo->kind != CHASSIS_HOST))
		return;
	for (size_t i = 0; i < record->hardware->sensor_count; i++) {
		const struct sensor *sensor = &record->hardware->sensors[i];

		if (sensor->index == alarm->item && sensor->chip)
			blame_chip(ledger_chip_record(ledger, sensor->chip), alarm->severity);
	}
}

static void note_membership(struct ledger *ledger, const struct condition *member)
{
	struct chip_record *chip = map_get(&ledger->chips_by_guid, member->alarm.at.guid);

	if (chip)
		chip->status.rolled_into = member->rolled_into;
}

/* Whether an adapter is unhealthy even if no alarm names it. */
static bool is_lacking(const struct chip_record *chip, const struct map *incomplete_hosts)
{
	if (chip->ledger->kind == SOURCE_HOST)
		return chip->status.lost_at;
	return incomplete_hosts->count && chip->identity.kind == CHIP_ADAPTER &&
	       map_get(incomplete_hosts, host_key(chip->topo->name, chip->identity.guid));
}

static void set_health(struct ledger *ledger, const struct map *incomplete_hosts)
{
	size_t cursor = 0;

	for (struct chassis_record *chassis;
	     (chassis = map_next(&ledger->chassis_by_guid, &cursor));)
		chassis->health = HEALTH_OK;
	for (size_t i = 0; i < ledger->chip_count; i++) {
		struct chip_record *chip = ledger->chips[i];

		chip->status.health = chip->status.health_rollup = HEALTH_OK;
		chip->status.rolled_into = 0;
		if (is_lacking(chip, incomplete_hosts))
			blame_chip(chip, HEALTH_WARNING);
		FOR_EACH_PORT(port, chip) {
			/* Two kinds of port are down without a warning of their own: a host's,
			 * whose alarm is only a notice, and one that leads to a lost switch, which
			 * has one alarm for all its links. Neither is healthy. */
			bool is_cut =
				port->down_since && port_is_on_fabric(port->topo) &&
				(chip->identity.kind == CHIP_ADAPTER ||
				 (port->peer && chip_record_is_lost_switch(port->peer->chip)));

			port->status.health = is_cut ? HEALTH_WARNING : HEALTH_OK;
			worsen(&chip->status.health_rollup, port->status.health);
		}
	}
	cursor = 0;
	for (const struct condition *condition;
	     (condition = map_next(&ledger->conditions, &cursor));) {
		if (!condition->hold_elapsed)
			continue;
		blame_place(ledger, &condition->alarm.at, condition->alarm.severity);
		blame_card(ledger, &condition->alarm);
		if (condition->rolled_into && !condition->alarm.at.port)
			note_membership(ledger, condition);
		if (condition->alarm.at.port)
			blame_place(ledger, &condition->alarm.peer, condition->alarm.severity);
	}
}

void ledger_announce(struct ledger *ledger, msec_t now)
{
	struct condition_list due = { 0 };
	struct map incomplete_hosts = hosts_missing_a_link(ledger);
	size_t cursor = 0;

	for (struct condition *condition; (condition = map_next(&ledger->conditions, &cursor));) {
		if (condition->rolled_into)
			review_member(ledger, condition, &incomplete_hosts);
		if (!condition_is_listed(condition))
			continue;
		condition->alarm.silenced =
			silence_index_covers(&ledger->silences, &condition->alarm);
		if (!condition->announced && !condition->alarm.silenced)
			*ARRAY_APPEND(due.items, due.count) = condition;
	}
	array_sort(due.items, due.count, sizeof(*due.items), compare_conditions);
	roll_up(ledger, &due, &incomplete_hosts, now);
	update_rolls(ledger, now);
	for (size_t i = 0; i < due.count; i++)
		if (condition_is_listed(due.items[i]))
			raise_alarm(ledger, due.items[i], now);
	free(due.items);
	set_health(ledger, &incomplete_hosts);
	note_untold_counters(ledger);
	map_clear(&incomplete_hosts, NULL);
}
