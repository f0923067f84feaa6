/* Turns conditions into events and health. Applies silences, and rolls up the links of many hosts
 * that go down together into one host_links_down alarm. */
#include "model/rules/evaluate.h"

#include <stdlib.h>
#include <string.h>

#include "model/rules/hosts.h"
#include "util/alloc.h"
#include "util/host_name.h"
#include "util/patterns.h"

struct condition_list {
	struct condition **items;
	size_t count;
};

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
	if (how == EVENT_WITHDRAWN)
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

static bool silence_covers_place(const struct silence *silence, const struct alarm_place *place)
{
	return (!silence->port || silence->port == place->port) &&
	       place_matches(place, silence->devices);
}

static bool is_silenced(const struct ledger *ledger, const struct alarm *alarm)
{
	/* A lost switch's peer is only the port that it was last seen from. A silence on that peer
	 * does not cover the alarm. */
	bool has_two_ends = alarm->peer.name[0] && alarm->at.port;

	for (size_t i = 0; i < ledger->silence_count; i++) {
		const struct silence *silence = &ledger->silences[i];

		if ((!silence->kinds[0] ||
		     patterns_match(silence->kinds, alarm_descs[alarm->kind].name)) &&
		    (silence_covers_place(silence, &alarm->at) ||
		     (has_two_ends && silence_covers_place(silence, &alarm->peer))))
			return true;
	}
	return false;
}

static void raise_alarm(struct ledger *ledger, struct condition *condition, msec_t now)
{
	condition->announced = true;
	add_event(ledger, EVENT_RAISED, &condition->alarm, now);
}

/* A running host's missing link is never rolled up: only that alarm says what the host lacks. */
static bool may_be_rolled(const struct alarm *alarm, const struct map *incomplete_hosts)
{
	return (alarm->kind == ALARM_LINK_DOWN || alarm->kind == ALARM_LINK_MISSING) &&
	       alarm->severity == HEALTH_OK && alarm_places_have_host(&alarm->at, &alarm->peer) &&
	       !map_get(incomplete_hosts, alarm_missing_host(alarm));
}

static void unroll(struct ledger *ledger, struct condition *condition)
{
	struct condition *roll = map_get(&ledger->conditions, condition->rolled_into);

	if (roll)
		roll->lost_a_member = true;
	condition->rolled_into = 0;
	ledger->alarms_unsaved = true;
}

/* Writes the text of a host_links_down alarm. Returns how many links are rolled into it. */
static size_t describe_roll(struct ledger *ledger, struct alarm *roll)
{
	const char **names = NULL;
	size_t count = 0;
	size_t cursor = 0;

	for (const struct condition *member; (member = map_next(&ledger->conditions, &cursor));) {
		const struct alarm *alarm = &member->alarm;

		if (member->rolled_into == roll->id)
			*ARRAY_APPEND(names, count) = alarm->peer.chip_kind == CHIP_ADAPTER
							      ? alarm->peer.name
							      : alarm->at.name;
	}
	roll->value = (double)count;
	SAY(roll, "The links of %zu host ports are down", count);
	say_hosts(roll, names, count);
	return count;
}

/* Host links that become due in the same sweep get one alarm, which stays until all are back. */
static void roll_up_hosts(struct ledger *ledger, const struct condition_list *due,
			  const struct map *incomplete_hosts, msec_t now)
{
	struct policy policy =
		subject_policy(&(struct subject){ .ledger = ledger }, ALARM_HOST_LINKS_DOWN);
	const struct condition *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < due->count; i++)
		if (may_be_rolled(&due->items[i]->alarm, incomplete_hosts) && count++ == 0)
			first = due->items[i];
	if (!first || (double)count < policy.threshold || policy.severity == SEVERITY_OFF)
		return;

	struct condition *roll = xcalloc(1, sizeof(*roll));

	roll->hold_elapsed = true;
	roll->alarm = (struct alarm){ .kind = ALARM_HOST_LINKS_DOWN,
				      .severity = policy.severity,
				      .raised_at = now,
				      .limit = policy.threshold };
	memcpy(roll->alarm.source, ledger->name, ID_SIZE);
	for (uint64_t wave = 0; !roll->alarm.id || map_get(&ledger->conditions, roll->alarm.id);
	     wave++)
		roll->alarm.id = alarm_id(ledger, ALARM_HOST_LINKS_DOWN, first->alarm.id, wave);
	for (size_t i = 0; i < due->count; i++)
		if (may_be_rolled(&due->items[i]->alarm, incomplete_hosts))
			due->items[i]->rolled_into = roll->alarm.id;
	map_put(&ledger->conditions, roll->alarm.id, roll);
	describe_roll(ledger, &roll->alarm);
	raise_alarm(ledger, roll, now);
}

static void update_rolls(struct ledger *ledger, const struct condition_list *rolls, msec_t now)
{
	for (size_t i = 0; i < rolls->count; i++) {
		struct condition *roll = rolls->items[i];
		struct alarm updated = roll->alarm;

		if (describe_roll(ledger, &updated)) {
			roll->alarm = updated;
			continue;
		}
		if (!roll->lost_a_member)
			SAY(&roll->alarm, "The hosts whose links went down together are all back");
		condition_end(ledger, roll, roll->lost_a_member ? EVENT_WITHDRAWN : EVENT_CLEARED,
			      now);
	}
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
		if (!condition_is_listed(condition))
			continue;
		blame_place(ledger, &condition->alarm.at, condition->alarm.severity);
		blame_card(ledger, &condition->alarm);
		if (condition->alarm.at.port)
			blame_place(ledger, &condition->alarm.peer, condition->alarm.severity);
	}
}

void ledger_announce(struct ledger *ledger, msec_t now)
{
	struct condition_list due = { 0 };
	struct condition_list rolls = { 0 };
	struct map incomplete_hosts = hosts_missing_a_link(ledger);
	size_t cursor = 0;

	for (struct condition *condition; (condition = map_next(&ledger->conditions, &cursor));) {
		if (condition->rolled_into &&
		    map_get(&incomplete_hosts, alarm_missing_host(&condition->alarm)))
			unroll(ledger, condition);
		if (!condition_is_listed(condition))
			continue;
		condition->alarm.silenced = is_silenced(ledger, &condition->alarm);
		if (condition->alarm.kind == ALARM_HOST_LINKS_DOWN)
			*ARRAY_APPEND(rolls.items, rolls.count) = condition;
		else if (!condition->announced && !condition->alarm.silenced)
			*ARRAY_APPEND(due.items, due.count) = condition;
	}
	update_rolls(ledger, &rolls, now);
	array_sort(due.items, due.count, sizeof(*due.items), compare_conditions);
	roll_up_hosts(ledger, &due, &incomplete_hosts, now);
	for (size_t i = 0; i < due.count; i++)
		if (!due.items[i]->rolled_into)
			raise_alarm(ledger, due.items[i], now);
	free(due.items);
	free(rolls.items);
	set_health(ledger, &incomplete_hosts);
	map_clear(&incomplete_hosts, NULL);
}
