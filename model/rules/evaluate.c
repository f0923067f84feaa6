/* Applies every rule to every subject, and keeps a condition for each fault that they find. */
#include "model/rules/evaluate.h"

#include <stdlib.h>
#include <string.h>

#include "model/rules/congestion.h"
#include "model/rules/hosts.h"
#include "model/rules/planes.h"
#include "model/rules/reasons.h"
#include "model/rules/rolls.h"
#include "model/rules/succession.h"
#include "model/rules/unanswered.h"
#include "util/alloc.h"

#define GROUP_ITEM 1 /* plus the group's number; below the index of any part */
/* How long a restored alarm is kept while the reading behind it has not been taken again. */
#define RESTORED_GRACE HOURS(1)

static uint32_t item_of(const struct subject *subject)
{
	if (subject->chassis && subject->group)
		return GROUP_ITEM + (uint32_t)(subject->group - subject->chassis->hardware->groups);
	return subject->part ? subject->part->index : subject->sensor ? subject->sensor->index : 0;
}

static uint64_t id_of(const struct subject *subject, enum alarm_kind kind)
{
	uint64_t guid = subject->chip      ? subject->chip->identity.guid
			: subject->chassis ? subject->chassis->guid
					   : subject->key;

	return alarm_id(subject->ledger, kind, guid,
			subject->port ? subject->port->number : item_of(subject));
}

static const char *cable_serial(const struct port_record *port)
{
	const struct port_record *ends[] = { port, port ? port->peer : NULL };

	for (size_t i = 0; i < ARRAY_SIZE(ends) && ends[i]; i++)
		if (ends[i]->status.slow->cable && ends[i]->status.slow->cable->serial[0])
			return ends[i]->status.slow->cable->serial;
	return NULL;
}

static void describe(const struct subject *subject, const struct rule *rule, bool faulty,
		     struct alarm *alarm)
{
	alarm->value = alarm->limit = NAN;
	subject_places(subject, &alarm->at, &alarm->peer);
	rule->describe(subject, faulty, alarm);

	const char *serial = faulty ? cable_serial(subject->port) : NULL;

	if (serial && !strstr(alarm->text, serial))
		SAY(alarm, "%s (cable serial %s)", alarm->text, serial);
}

static struct policy policy_of(const struct ledger *ledger, const struct alarm *alarm)
{
	return policy_at(ledger, alarm->kind, &alarm->at, &alarm->peer,
			 alarm->kind == ALARM_LINK_ERRORS ? alarm->item_name : NULL, 0);
}

/* Gives a condition the severity that the configuration now asks for, which may end it. */
static void take_severity(struct ledger *ledger, struct condition *condition, enum health severity,
			  msec_t now)
{
	if (severity != SEVERITY_OFF)
		condition->alarm.severity = severity;
	/* A roll must outlast the conditions that it covers. */
	else if (!kind_is_roll(condition->alarm.kind))
		condition_end(ledger, condition, EVENT_WITHDRAWN, now);
}

/* Adds or updates the condition. Its text and figures follow the fault, which is neither an event
 * nor a reason to save state. The event of its raise has its own copy. */
static void take_fault(const struct subject *subject, const struct rule *rule,
		       struct condition *known)
{
	struct ledger *ledger = subject->ledger;
	struct condition found = { .since = subject->now, .evaluated_in = ledger->stats.sweeps };
	struct condition *condition = known ? known : &found;
	struct alarm *alarm = &condition->alarm;

	if (!known) {
		if (rule->kind == ALARM_CONGESTION)
			found.since = congestion_since(subject);
		alarm->id = id_of(subject, rule->kind);
		alarm->kind = rule->kind;
		alarm->item = item_of(subject);
		memcpy(alarm->source, ledger->name, sizeof(alarm->source));
	}
	/* Listing the hosts behind a lost switch can take a walk of the whole subnet. */
	if (!known || rule->kind != ALARM_DEVICE_UNREACHABLE || !subject->outline ||
	    known->described_in != subject->outline)
		describe(subject, rule, true, alarm);
	condition->described_in = subject->outline;
	suspect_link_of(subject, rule->kind);

	struct policy policy = policy_of(ledger, alarm);

	if (!condition->hold_elapsed && subject->now - condition->since >= policy.hold) {
		condition->hold_elapsed = true;
		alarm->raised_at = subject->now;
	}
	if (known) {
		take_severity(ledger, known, policy.severity, subject->now);
	} else if (policy.severity != SEVERITY_OFF) {
		alarm->severity = policy.severity;
		map_put(&ledger->conditions, alarm->id,
			memcpy(xcalloc(1, sizeof(found)), &found, sizeof(found)));
	}
}

/* For a sweep without evidence. A fault must be seen in every sweep of its hold time, so a
 * condition that is still waiting ends. */
static void keep_condition(struct ledger *ledger, struct condition *condition, msec_t now)
{
	if (condition->hold_elapsed)
		take_severity(ledger, condition, policy_of(ledger, &condition->alarm).severity,
			      now);
	else
		condition_end(ledger, condition, EVENT_WITHDRAWN, now);
}

static bool is_off_fabric(const struct subject *subject)
{
	return subject->port ? !port_is_on_fabric(subject->port->topo)
			     : subject->chip && !chip_is_on_fabric(subject->chip->topo);
}

static void apply(struct subject *subject, const struct rule *rules)
{
	struct ledger *ledger = subject->ledger;
	bool is_exempt = is_off_fabric(subject);

	for (; rules->judge; rules++) {
		const struct rule *rule = rules;
		struct condition *known =
			ledger->conditions.count
				? map_get(&ledger->conditions, id_of(subject, rule->kind))
				: NULL;

		subject->condition = known;

		enum verdict verdict = is_exempt ? GONE : judge_with_planes(subject, &rule);

		if (known)
			known->evaluated_in = ledger->stats.sweeps;
		if (known && (verdict == SOUND || verdict == SUPERSEDED) && known->announced)
			describe(subject, rule, false, &known->alarm);
		if (known)
			known->has_closing_text = verdict == SUPERSEDED;
		if (verdict == FAULTY)
			take_fault(subject, rule, known);
		else if (known && verdict == UNCHANGED)
			keep_condition(ledger, known, subject->now);
		else if (known)
			condition_end(ledger, known,
				      verdict == SOUND ? EVENT_CLEARED : EVENT_WITHDRAWN,
				      subject->now);
	}
}

static void judge_chip(struct subject subject, struct chip_record *chip)
{
	subject.chip = chip;
	apply(&subject, chip_rules);
	apply(&subject, succession_rules);
	if (chip->inventory)
		apply(&subject, pcie_rules);
	FOR_EACH_PORT(port, chip) {
		subject.port = port;
		port_record_judge_rate(port);
		apply(&subject, link_rules);
		apply(&subject, degradation_rules);
		apply(&subject, flapping_rules);
		apply(&subject, quality_rules);
		apply(&subject, signal_rules);
		apply(&subject, cabling_rules);
		if (chip->inventory)
			apply(&subject, transport_rules);
		if (port->status.slow->cable) {
			apply(&subject, cable_rules);
			apply(&subject, obstacle_rules);
		}
		port->status.degraded |= port_record_lacks_planes(port);
		port->just_accepted = port->has_new_cable = false;
	}
}

static void judge_chassis(struct subject subject, struct chassis_record *chassis)
{
	const struct hardware *hardware = chassis->hardware;

	subject.chassis = chassis;
	apply(&subject, chassis_rules);
	if (chassis_has_planes(chassis->topo))
		apply(&subject, plane_chip_rules);
	for (size_t i = 0; i < hardware->part_count; i++) {
		subject.part = &hardware->parts[i];
		apply(&subject, part_rules);
	}
	subject.part = NULL;
	for (size_t i = 0; i < hardware->sensor_count; i++) {
		subject.sensor = &hardware->sensors[i];
		apply(&subject, sensor_rules);
	}
	subject.sensor = NULL;
	for (enum redundancy_group group = 0; group < GROUP_COUNT; group++) {
		subject.group = &hardware->groups[group];
		if (subject.group->needed)
			apply(&subject, group_rules);
	}
	chassis->accepted = false;
}

/* Each board type has its own firmware, so a model is a PSID and a device id. */
static uint64_t model_key(const struct chip_record *chip)
{
	return id_mix(text_hash(chip->status.product->psid), chip->identity.device_id);
}

static void add_to_model(struct map *models, const struct chip_record *chip)
{
	struct chip_model *model = map_get(models, model_key(chip));

	if (!model) {
		model = xcalloc(1, sizeof(*model));
		model->first = chip;
		map_put(models, model_key(chip), model);
	}
	model->count++;
	if (!strcmp(chip->status.product->firmware, model->first->status.product->firmware))
		model->like_first++;
	else if (chip->status.lost_at)
		model->has_odd_lost_chip = true;
	else
		model->odd = chip;
}

static void judge_models(struct subject subject)
{
	const struct ledger *ledger = subject.ledger;
	struct map models = { 0 };
	size_t cursor = 0;

	/* The reachable chips come first, so that the others are compared with one of them. */
	for (int lost = 0; lost < 2; lost++) {
		for (size_t i = 0; i < ledger->chip_count; i++) {
			const struct chip_status *status = &ledger->chips[i]->status;

			/* A dump may give a version without the PSID that it belongs to. */
			if (status->product && status->product->firmware[0] &&
			    (status->product->psid[0] || !ledger->dump_at) &&
			    (status->lost_at != 0) == lost)
				add_to_model(&models, ledger->chips[i]);
		}
	}
	while ((subject.model = map_next(&models, &cursor))) {
		subject.key = model_key(subject.model->first);
		apply(&subject, model_rules);
	}
	map_clear(&models, free);
}

/* Comes before the links' rules, which use the rates that the tally expects. */
static void judge_hosts(struct subject subject)
{
	struct map hosts = tally_hosts(&subject);
	size_t cursor = 0;

	while ((subject.host = map_next(&hosts, &cursor))) {
		subject.key = subject.host->key;
		apply(&subject, host_rules);
	}
	map_clear(&hosts, free);
}

static void judge_other_sources(struct subject subject)
{
	for (unsigned source = 0; subject.others && source < MAX_SOURCES; source++) {
		subject.watched = subject.others->views[source];
		if (subject.watched) {
			subject.key = text_hash(subject.watched->name);
			apply(&subject, watch_rules);
		}
	}
}

/* Whether to keep a condition whose rule was not applied in this sweep, because its subject may be
 * read again later. */
static bool awaits_its_reading(const struct ledger *ledger, const struct condition *condition,
			       msec_t now)
{
	uint64_t guid = condition->alarm.at.guid;

	if (guid && !map_get(&ledger->chips_by_guid, guid) &&
	    !map_get(&ledger->chassis_by_guid, guid))
		return false;
	return ledger->blocked[0] ||
	       (!condition->evaluated_in && condition->alarm.kind != ALARM_PORTS_MISSING &&
		now - condition->restored_at < RESTORED_GRACE);
}

static void settle_orphans(struct ledger *ledger, msec_t now)
{
	struct condition **orphans = NULL;
	size_t count = 0;
	size_t cursor = 0;

	for (struct condition *condition; (condition = map_next(&ledger->conditions, &cursor));)
		if (condition->evaluated_in != ledger->stats.sweeps)
			*ARRAY_APPEND(orphans, count) = condition;
	for (size_t i = 0; i < count; i++)
		if (kind_is_roll(orphans[i]->alarm.kind) ||
		    awaits_its_reading(ledger, orphans[i], now))
			keep_condition(ledger, orphans[i], now);
		else
			condition_end(ledger, orphans[i], EVENT_WITHDRAWN, now);
	free(orphans);
}

/* A hash of which chips are lost, which links are down, and what the chips are called. 0 while no
 * switch is lost. */
static uint64_t outline_of(const struct ledger *ledger)
{
	uint64_t hash = 0;

	for (size_t i = 0; !hash && i < ledger->chip_count; i++)
		hash = chip_record_is_lost_switch(ledger->chips[i]);
	for (size_t i = 0; hash && i < ledger->chip_count; i++) {
		const struct chip_record *chip = ledger->chips[i];

		hash = id_mix(hash ^ text_hash(chip->topo->name), (uint64_t)chip->status.lost_at);
		FOR_EACH_PORT(port, chip)
			hash = id_mix(hash, (uint64_t)port->down_since);
	}
	return hash;
}

void ledger_evaluate(struct ledger *ledger, const struct snapshot *others, msec_t now)
{
	struct subject source = {
		.ledger = ledger, .others = others, .now = now, .outline = outline_of(ledger)
	};

	apply(&source, source_rules);
	if (ledger->kind == SOURCE_AGENT)
		judge_other_sources(source);
	/* A blocked collector has no new readings, so the alarms of its devices stay as they
	 * are. */
	if (!ledger->blocked[0]) {
		struct mass_failure mass = survey_unanswered(ledger, now);

		source.mass = &mass;
		judge_hosts(source);
		for (size_t i = 0; i < ledger->chip_count; i++)
			judge_chip(source, ledger->chips[i]);
		for (size_t i = 0; i < ledger->topology->chassis_count; i++)
			judge_chassis(source, map_get(&ledger->chassis_by_guid,
						      ledger->topology->chassis[i].guid));
		if (ledger->kind == SOURCE_FABRIC) {
			judge_models(source);
			apply(&source, plan_rules);
		}
	}
	settle_orphans(ledger, now);
}
