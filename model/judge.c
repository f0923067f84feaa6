/* Applies the rules: turns their verdicts into alarms and events, and sets every record's health.
 */
#include "model/rule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

#define GROUP_ITEM 1 /* and up; below the index of any part */

/* The alarms of a part, a sensor or a group, which have no record of their own. */
struct item_alarms {
	uint32_t item;
	alarm_set active;
	bool listed;
};

void alarm_place_set(struct alarm_place *place, const struct chip_record *chip,
		     const struct port_record *port)
{
	const struct chassis *chassis = chip->shape->module->chassis;
	/* A port's name already says where in a director it is. */
	bool by_chassis =
		chassis->kind == CHASSIS_SWITCH || (port && chassis->kind == CHASSIS_MODULAR);

	*place = (struct alarm_place){ .guid = chip->identity.guid };
	memcpy(place->name, by_chassis ? chassis->name : chip->shape->name, NAME_SIZE);
	memcpy(place->context, chassis->context, ID_SIZE);
	if (port) {
		place->port = port->number;
		memcpy(place->port_name, port->shape->name, PORT_NAME_SIZE);
	}
}

bool is_left_to_fabric(const struct subject *subject)
{
	if (subject->ledger->kind != SOURCE_HOST || !subject->others)
		return false;

	const struct port *twin = snapshot_fabric_port(
		subject->others, subject->chip->identity.guid, subject->port->number);

	return twin && twin->peer;
}

static uint32_t item_of(const struct subject *subject)
{
	if (subject->group)
		return GROUP_ITEM + (uint32_t)(subject->group - subject->chassis->hardware->groups);
	return subject->part ? subject->part->index : subject->sensor ? subject->sensor->index : 0;
}

static uint64_t alarm_id(const struct subject *subject, enum alarm_kind kind, uint32_t item)
{
	uint64_t guid = subject->chip      ? subject->chip->identity.guid
			: subject->chassis ? subject->chassis->guid
					   : 0;
	char key[128];

	snprintf(key, sizeof(key), "%s/%s/" GUID_FORMAT "/%u", subject->ledger->name,
		 alarm_descs[kind].name, guid, subject->port ? subject->port->number : item);
	return text_hash(key);
}

static void describe(const struct subject *subject, const struct rule *rule, bool faulty,
		     struct alarm *alarm)
{
	if (subject->chip)
		alarm_place_set(&alarm->at, subject->chip, subject->port);
	if (subject->port && subject->port->peer)
		alarm_place_set(&alarm->peer, subject->port->peer->chip, subject->port->peer);
	if (subject->chassis) {
		alarm->at.guid = subject->chassis->guid;
		memcpy(alarm->at.name, subject->chassis->shape->name, NAME_SIZE);
		memcpy(alarm->at.context, subject->chassis->shape->context, ID_SIZE);
	}
	rule->describe(subject, faulty, alarm);
}

static void announce(struct ledger *ledger, enum event_kind kind, const struct alarm *alarm)
{
	*ARRAY_APPEND(ledger->events, ledger->event_count) =
		(struct event){ .kind = kind, .alarm = *alarm };
}

static void raise_alarm(const struct subject *subject, const struct rule *rule)
{
	struct ledger *ledger = subject->ledger;
	struct alarm *alarm = xcalloc(1, sizeof(*alarm));

	alarm->item = item_of(subject);
	alarm->id = alarm_id(subject, rule->kind, alarm->item);
	alarm->kind = rule->kind;
	alarm->severity = alarm_descs[rule->kind].severity;
	alarm->raised_at = subject->now;
	memcpy(alarm->source, ledger->name, sizeof(alarm->source));
	describe(subject, rule, true, alarm);
	free(map_put(&ledger->active_alarms, alarm->id, alarm));
	announce(ledger, EVENT_RAISED, alarm);
}

/* With rule NULL it is withdrawn, not cleared. */
static void end_alarm(const struct subject *subject, uint64_t id, const struct rule *rule)
{
	struct alarm *alarm = map_remove(&subject->ledger->active_alarms, id);

	if (!alarm)
		return;
	if (rule)
		describe(subject, rule, false, alarm);
	else
		SAY(alarm, "No longer applies: %s", alarm->text);
	announce(subject->ledger, rule ? EVENT_CLEARED : EVENT_WITHDRAWN, alarm);
	free(alarm);
}

static void withdraw_all(const struct subject *subject, uint32_t item, alarm_set *active)
{
	for (; *active; *active &= *active - 1)
		end_alarm(subject, alarm_id(subject, __builtin_ctzll(*active), item), NULL);
}

static void apply(const struct subject *subject, const struct rule *rule, alarm_set *active)
{
	for (; rule->judge; rule++) {
		enum verdict verdict = rule->judge(subject, rule->kind);
		alarm_set bit = ALARM_BIT(rule->kind);

		if (verdict == FAULTY && !(*active & bit)) {
			raise_alarm(subject, rule);
			*active |= bit;
		} else if ((verdict == SOUND || verdict == GONE) && (*active & bit)) {
			end_alarm(subject, alarm_id(subject, rule->kind, item_of(subject)),
				  verdict == SOUND ? rule : NULL);
			*active &= ~bit;
		}
	}
}

static enum health health_of(alarm_set alarms)
{
	enum health health = HEALTH_OK;

	for (; alarms; alarms &= alarms - 1)
		health = health_worse(health, alarm_descs[__builtin_ctzll(alarms)].severity);
	return health;
}

static void set_health(struct chip_record *chip)
{
	chip->status.health = health_of(chip->alarms);
	chip->status.health_rollup = chip->status.health;
	FOR_EACH_PORT(port, chip) {
		alarm_set alarms = port->alarms;

		/* Whichever end or source reports the link, this end is on it too. */
		if (port->down_since && port->identity.layer != LAYER_ETHERNET)
			alarms |= ALARM_BIT(ALARM_LINK_DOWN);
		if (port->status.degraded)
			alarms |= ALARM_BIT(ALARM_LINK_DEGRADED);
		port->status.health =
			health_worse(health_of(alarms), port->status.cable_verdict.health);
		chip->status.health_rollup =
			health_worse(chip->status.health_rollup, port->status.health);
	}
}

static void judge_chip(struct subject subject, struct chip_record *chip)
{
	subject.chip = chip;
	if (chip->forget)
		withdraw_all(&subject, 0, &chip->alarms);
	else
		apply(&subject, chip_rules, &chip->alarms);
	FOR_EACH_PORT(port, chip) {
		subject.port = port;
		port->status.degraded = port_record_is_degraded(port);
		if (chip->forget) {
			withdraw_all(&subject, 0, &port->alarms);
			continue;
		}
		apply(&subject, link_rules, &port->alarms);
		if (port->status.cable)
			apply(&subject, cable_rules, &port->alarms);
	}
	set_health(chip);
}

static void judge_item(const struct subject *subject, const struct rule *rules)
{
	struct map *all = &subject->chassis->item_alarms;
	struct item_alarms *known = map_get(all, item_of(subject));
	alarm_set active = known ? known->active : 0;

	apply(subject, rules, &active);
	if (active && !known) {
		known = xcalloc(1, sizeof(*known));
		map_put(all, item_of(subject), known);
	}
	if (known)
		*known = (struct item_alarms){ item_of(subject), active, true };
}

static void judge_chassis(struct subject subject, struct chassis_record *chassis)
{
	const struct hardware *hardware = chassis->hardware;
	size_t cursor = 0;

	subject.chassis = chassis;
	if (chassis->shape) {
		struct subject item = subject;

		judge_item(&subject, chassis_rules);
		for (size_t i = 0; i < hardware->part_count; i++) {
			item.part = &hardware->parts[i];
			judge_item(&item, part_rules);
		}
		item = subject;
		for (size_t i = 0; i < hardware->sensor_count; i++) {
			item.sensor = &hardware->sensors[i];
			judge_item(&item, sensor_rules);
		}
		item = subject;
		for (enum redundancy_group group = 0; group < GROUP_COUNT; group++) {
			item.group = &hardware->groups[group];
			judge_item(&item, group_rules);
		}
	}
	for (struct item_alarms *item; (item = map_next(&chassis->item_alarms, &cursor));) {
		if (!item->listed)
			withdraw_all(&subject, item->item, &item->active);
		item->listed = false;
	}
}

void ledger_judge_chips(struct ledger *ledger, const struct snapshot *others, msec_t now)
{
	struct subject source = { .ledger = ledger, .others = others, .now = now };

	apply(&source, source_rules, &ledger->alarms);
	/* A collector that is blind has no news, good or bad. */
	for (size_t i = 0; i < ledger->chip_count; i++)
		if (!ledger->blocked[0] || ledger->chips[i]->forget)
			judge_chip(source, ledger->chips[i]);
}

void ledger_judge_chassis(struct ledger *ledger, msec_t now)
{
	struct subject source = { .ledger = ledger, .now = now };
	struct chassis_record **gone = NULL;
	size_t gone_count = 0;
	size_t cursor = 0;

	for (struct chassis_record *chassis;
	     (chassis = map_next(&ledger->chassis_by_guid, &cursor));) {
		judge_chassis(source, chassis);
		if (!chassis->shape)
			*ARRAY_APPEND(gone, gone_count) = chassis;
	}
	for (size_t i = 0; i < gone_count; i++)
		chassis_record_free(map_remove(&ledger->chassis_by_guid, gone[i]->guid));
	free(gone);
}
