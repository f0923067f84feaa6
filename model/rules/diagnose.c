#include "model/rules/diagnose.h"

#include <stdlib.h>
#include <string.h>

#include "model/objects/sensor_limits.h"
#include "model/rules/reasons.h"
#include "model/rules/signal.h"
#include "util/alloc.h"

/* A switch is blamed if at least this many of its links are bad, and this share of its ports. */
#define MANY_LINKS 4
#define MANY_LINKS_SHARE 8 /* one in so many */
/* A lane is blamed if it has this many times the errors of any other, and at least that many. */
#define ONE_LANE_FACTOR 100
/* How long a fault is taken to be why an operator then disabled the link. */
#define TAKEN_OUT_WITHIN DAYS(1)

/* After a restart, a saved verdict stands for this long while its evidence is read again. */
#define EVIDENCE_RETURNS MINUTES(10)

/* The bad links of one chip. */
struct chip_faults {
	struct port_set ports;
	unsigned count;
	bool is_hot;
};

struct evidence {
	struct ledger *ledger;
	const struct condition *condition;
	const struct port_record *ends[2]; /* the alarm's place and its peer, which may be NULL */
	const struct map *faults_by_chip;
	const struct faulty_link *logged; /* or NULL */
	msec_t now;
};

static bool is_physical_counter(const char *name)
{
	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if ((PHYSICAL_COUNTERS & COUNTER_BIT(c)) && !strcmp(counter_descs[c].name, name))
			return true;
	return false;
}

/* A link that is merely down is no such fault: links go down for many reasons outside them. */
static bool is_signal_fault(const struct alarm *alarm)
{
	return alarm->kind == ALARM_LINK_FLAPPING || alarm->kind == ALARM_BIT_ERROR_RATE ||
	       alarm->kind == ALARM_SIGNAL_WEAK || alarm->kind == ALARM_CABLE_LIGHT ||
	       (alarm->kind == ALARM_LINK_ERRORS && is_physical_counter(alarm->item_name));
}

static bool needs_diagnosis(const struct alarm *alarm)
{
	return is_signal_fault(alarm) || alarm->kind == ALARM_LINK_DOWN ||
	       alarm->kind == ALARM_LINK_BLOCKED || alarm->kind == ALARM_LINK_DEGRADED ||
	       alarm_descs[alarm->kind].category == CATEGORY_CABLES;
}

static const struct cable *module_in(const struct port_record *port)
{
	const struct cable *cable = port ? port->status.slow->cable : NULL;

	return cable && cable->state == CAGE_PLUGGED ? cable : NULL;
}

static enum health monitor_health(const struct port_record *port, enum monitor monitor)
{
	return module_in(port) ? port->status.slow->cable_verdict.monitor_healths[monitor]
			       : HEALTH_UNKNOWN;
}

static struct diagnosis of_kind(enum diagnosis_kind kind)
{
	return (struct diagnosis){ .kind = kind };
}

/* Each of the following examines one end, and gives no kind if its evidence does not tell. */

static struct diagnosis by_module(const struct evidence *evidence, unsigned end)
{
	static const uint8_t kinds[CAGE_FAULT_COUNT] = {
		[FAULT_POWER_BUDGET] = DIAGNOSIS_WRONG_CABLE,
		[FAULT_BAD_EEPROM] = DIAGNOSIS_MODULE_FAULT,
		[FAULT_UNSUPPORTED] = DIAGNOSIS_WRONG_CABLE,
		[FAULT_TOO_HOT] = DIAGNOSIS_HOT_MODULE,
		[FAULT_SHORTED] = DIAGNOSIS_MODULE_FAULT,
		[FAULT_OTHER] = DIAGNOSIS_MODULE_FAULT,
	};
	const struct cable *cable = module_in(evidence->ends[end]);

	if (!end && evidence->condition->alarm.kind == ALARM_CABLE_OVER_BUDGET)
		return of_kind(DIAGNOSIS_WRONG_CABLE);
	return of_kind(cable ? kinds[cable->fault] : DIAGNOSIS_NONE);
}

static const uint8_t kinds_by_cause[CAUSE_COUNT] = {
	[CAUSE_COMMAND] = DIAGNOSIS_INTENDED,  [CAUSE_UNPLUGGED] = DIAGNOSIS_UNPLUGGED,
	[CAUSE_MISMATCH] = DIAGNOSIS_MISMATCH, [CAUSE_CABLE] = DIAGNOSIS_WRONG_CABLE,
	[CAUSE_POWER] = DIAGNOSIS_WRONG_CABLE, [CAUSE_MODULE] = DIAGNOSIS_MODULE_FAULT,
	[CAUSE_HEAT] = DIAGNOSIS_HOT_MODULE,   [CAUSE_DEVICE] = DIAGNOSIS_DEVICE_FAULT,
};

static struct diagnosis by_obstacle(const struct evidence *evidence, unsigned end)
{
	const struct port_record *port = evidence->ends[end];
	const struct link_obstacle *obstacle = port_record_obstacle(port, evidence->now);

	if (port->status.link.phys_state == PHYS_DISABLED)
		return of_kind(DIAGNOSIS_INTENDED);
	return of_kind(obstacle ? kinds_by_cause[obstacle_reason(obstacle).cause] : DIAGNOSIS_NONE);
}

/* This end's drop, or the far end's if that passes on what this end said. */
static struct diagnosis by_drop(const struct evidence *evidence, unsigned end)
{
	enum alarm_kind kind = evidence->condition->alarm.kind;

	for (unsigned teller = 0; teller < 2 && evidence->ends[teller]; teller++) {
		const struct link_drop *drop = port_record_last_drop(evidence->ends[teller]);

		if (!drop || drop_reason(drop).is_far != (teller != end))
			continue;

		enum diagnosis_kind found = drop_intent(drop) == INTENT_INTENDED
						    ? DIAGNOSIS_INTENDED
						    : kinds_by_cause[drop_reason(drop).cause];
		bool is_passing = found == DIAGNOSIS_INTENDED || found == DIAGNOSIS_UNPLUGGED;

		/* A cable that is back in its cage is no longer the reason. */
		if (found == DIAGNOSIS_UNPLUGGED &&
		    port_record_obstacle(evidence->ends[end], evidence->now))
			continue;
		if (found &&
		    (kind == ALARM_LINK_DOWN || (kind == ALARM_LINK_FLAPPING && !is_passing)))
			return of_kind(found);
	}
	return of_kind(DIAGNOSIS_NONE);
}

/* Of kind if the end's weakest lane is below the module's own limit, or with or_falling, if it
 * keeps falling. */
static struct diagnosis low_light(const struct port_record *port, enum monitor monitor,
				  bool or_falling, enum diagnosis_kind kind)
{
	if (monitor_health(port, monitor) == HEALTH_UNKNOWN)
		return of_kind(DIAGNOSIS_NONE);

	const struct cable *cable = module_in(port);
	const float *limits = cable->monitors->limits[monitor];
	unsigned lane = 0;
	float light = cable_least_light(cable, port->status.slow->cable_verdict.judged_lanes,
					monitor, &lane);

	if (!or_falling && !(light < fmaxf(limits[LIMIT_LOW_WARNING], limits[LIMIT_LOW_CRITICAL])))
		return of_kind(DIAGNOSIS_NONE);
	return (struct diagnosis){ .kind = kind, .lane = lane + 1, .value = dbm_of(light) };
}

static struct diagnosis by_light_sent(const struct evidence *evidence, unsigned end)
{
	return low_light(evidence->ends[end], MONITOR_TX_POWER, false, DIAGNOSIS_LOW_LIGHT_SENT);
}

static struct diagnosis by_light_received(const struct evidence *evidence, unsigned end)
{
	const struct port_record *port = evidence->ends[end];

	if (monitor_health(evidence->ends[!end], MONITOR_TX_POWER) != HEALTH_OK)
		return of_kind(DIAGNOSIS_NONE);
	return low_light(port, MONITOR_RX_POWER, port_record_light_loss(port) >= FALLING_LIGHT_DB,
			 DIAGNOSIS_LIGHT_LOST);
}

static const struct chip_faults *faults_at(const struct evidence *evidence, unsigned end)
{
	static const struct chip_faults none;
	const struct port_record *port = evidence->ends[end];
	const struct chip_faults *faults =
		port ? map_get(evidence->faults_by_chip, port->chip->identity.guid) : NULL;

	return faults ? faults : &none;
}

/* Links that all lead to one other switch could be the fault of either. */
static struct diagnosis by_other_ports(const struct evidence *evidence, unsigned end)
{
	const struct chip_faults *faults = faults_at(evidence, end);
	unsigned ports = evidence->ends[end]->chip->identity.port_count;

	if (!is_signal_fault(&evidence->condition->alarm) || faults->count < MANY_LINKS ||
	    faults->count < ports / MANY_LINKS_SHARE ||
	    faults->count <= faults_at(evidence, !end)->count)
		return of_kind(DIAGNOSIS_NONE);
	return (struct diagnosis){ .kind = faults->is_hot ? DIAGNOSIS_MANY_HOT_PORTS
							  : DIAGNOSIS_MANY_PORTS,
				   .value = (float)faults->count };
}

static struct diagnosis by_past(const struct evidence *evidence, unsigned end)
{
	const struct faulty_link *logged = evidence->logged;
	const struct port_record *port = evidence->ends[end];

	if (!logged || !is_signal_fault(&evidence->condition->alarm))
		return of_kind(DIAGNOSIS_NONE);

	struct link_end blamed = logged->ends[logged->by_past.is_at_peer];

	return blamed.guid == port->chip->identity.guid && blamed.number == port->number
		       ? logged->by_past
		       : of_kind(DIAGNOSIS_NONE);
}

/* Sound links have uneven lanes too, so only an end that is past its limits counts. */
static struct diagnosis by_lanes(const struct evidence *evidence, unsigned end)
{
	const struct port_record *port = evidence->ends[end];
	const struct phy_status *phy = port->status.slow->phy;
	unsigned lanes = port->status.link.lanes;
	unsigned worst = 0;
	float others = 0;

	if (!phy || lanes < 2 || lanes > PHY_LANES || !port_record_has_bad_rates(port))
		return of_kind(DIAGNOSIS_NONE);
	for (unsigned lane = 1; lane < lanes; lane++) {
		others = fmaxf(others, fminf(phy->lane_rates[lane], phy->lane_rates[worst]));
		if (phy->lane_rates[lane] > phy->lane_rates[worst])
			worst = lane;
	}
	if (!(phy->lane_rates[worst] > ONE_LANE_FACTOR * fmaxf(others, (float)lanes / phy->bits)))
		return of_kind(DIAGNOSIS_NONE);
	return (struct diagnosis){ .kind = DIAGNOSIS_ONE_LANE, .lane = worst + 1 };
}

static bool has_hot_module(const struct port_record *port)
{
	const struct cable *cable = module_in(port);

	return monitor_health(port, MONITOR_TEMPERATURE) > HEALTH_OK &&
	       !(cable_monitor_value(cable->monitors, MONITOR_TEMPERATURE, 0) <=
		 cable->monitors->limits[MONITOR_TEMPERATURE][LIMIT_LOW_WARNING] +
			 TEMPERATURE_MARGIN);
}

static struct diagnosis by_environment(const struct evidence *evidence, unsigned end)
{
	const struct port_record *port = evidence->ends[end];

	if (has_hot_module(port))
		return of_kind(DIAGNOSIS_HOT_MODULE);
	return of_kind(monitor_health(port, MONITOR_VOLTAGE) > HEALTH_OK ||
				       monitor_health(port, MONITOR_BIAS) > HEALTH_OK
			       ? DIAGNOSIS_MODULE_FAULT
			       : DIAGNOSIS_NONE);
}

/* The surest evidence first. */
static struct diagnosis (*const examinations[])(const struct evidence *, unsigned) = {
	by_module, by_obstacle,       by_drop,  by_light_sent,  by_other_ports,
	by_past,   by_light_received, by_lanes, by_environment,
};

static struct diagnosis examine(const struct evidence *evidence)
{
	for (size_t i = 0; i < ARRAY_SIZE(examinations); i++) {
		for (unsigned end = 0; end < 2 && evidence->ends[end]; end++) {
			struct diagnosis found = examinations[i](evidence, end);
			const struct cable *cable = module_in(evidence->ends[end]);

			found.is_at_peer = end;
			found.is_one_piece =
				cable && cable->medium && cable->medium != MEDIUM_TRANSCEIVER;
			if (found.kind)
				return found;
		}
	}
	return of_kind(DIAGNOSIS_UNKNOWN);
}

/* The log has a link under the end that carries the link's alarms. An alarm about a cable module
 * may be at the other end. */
static bool has_swapped_ends(const struct evidence *evidence)
{
	return evidence->ends[1] && !port_record_speaks_for_link(evidence->ends[0]);
}

/* False while a cable may have been changed, and has not been read since. */
static bool describe_for_log(const struct evidence *evidence, struct faulty_link *link)
{
	bool is_swapped = has_swapped_ends(evidence);
	bool is_current = true;

	*link = (struct faulty_link){ .at = evidence->now };
	for (unsigned end = 0; end < 2 && evidence->ends[end]; end++) {
		const struct port_record *port = evidence->ends[end];
		const struct cable *cable = module_in(port);

		link->ends[end ^ is_swapped] =
			(struct link_end){ port->chip->identity.guid, port->number };
		is_current &= !port->cable_awaited_until || cable;
		if (!cable)
			continue;
		memcpy(link->serials[end ^ is_swapped], cable->serial, sizeof(cable->serial));
		link->has_transceivers |= cable->medium == MEDIUM_TRANSCEIVER;
		is_current &= cable->stamp.at >= port->status.slow->link_changed_at;
	}
	return is_current;
}

/* A restored alarm may be about a cable that was changed while ibmond was stopped. */
static struct faulty_link *log_fault(const struct evidence *evidence)
{
	const struct condition *condition = evidence->condition;
	struct fault_log *log = &evidence->ledger->faults;
	struct faulty_link link;
	bool is_current = describe_for_log(evidence, &link);
	struct faulty_link *logged = fault_log_find(log, &link);

	if (!is_current || !is_signal_fault(&condition->alarm) || !condition->hold_elapsed ||
	    (!logged && condition->restored_at))
		return logged;
	if (logged && evidence->now - logged->at < HOURS(1))
		return logged;
	logged = logged ? logged : fault_log_add(log, &link);
	if (logged) {
		logged->at = evidence->now;
		logged->is_unsaved = evidence->ledger->alarms_unsaved = true;
	}
	return logged;
}

static bool is_disabled(const struct port_record *port)
{
	return port && port->status.link.phys_state == PHYS_DISABLED;
}

static void diagnose(struct evidence *evidence, struct alarm *alarm)
{
	struct faulty_link *logged = log_fault(evidence);
	bool is_disabled_now = is_disabled(evidence->ends[0]) || is_disabled(evidence->ends[1]);

	evidence->logged = logged;
	alarm->diagnosis = examine(evidence);
	if (!logged)
		return;

	bool is_swapped = has_swapped_ends(evidence);

	if (is_signal_fault(alarm) && !is_disabled_now) {
		logged->last = alarm->diagnosis;
		logged->last.is_at_peer ^= is_swapped;
	} else if (is_disabled_now &&
		   evidence->ends[0]->down_since - logged->at < TAKEN_OUT_WITHIN) {
		/* A bad link that was taken out still awaits its repair. */
		alarm->diagnosis = logged->last.kind ? logged->last : of_kind(DIAGNOSIS_UNKNOWN);
		alarm->diagnosis.is_at_peer ^= is_swapped && logged->last.kind;
	}
}

static struct port_record *port_at(const struct ledger *ledger, const struct alarm_place *place)
{
	const struct chip_record *chip =
		place->port ? map_get(&ledger->chips_by_guid, place->guid) : NULL;

	return chip ? chip_record_port(chip, place->port) : NULL;
}

static bool has_hot_sensor(const struct chip_record *chip)
{
	const struct chassis_record *chassis =
		map_get(&chip->ledger->chassis_by_guid, chip->topo->module->chassis->guid);

	for (size_t i = 0; i < chassis->hardware->sensor_count; i++)
		if (chassis->hardware->sensors[i].kind == SENSOR_TEMPERATURE &&
		    chassis->hardware->sensors[i].health > HEALTH_OK)
			return true;
	return false;
}

static void count_fault(struct map *faults_by_chip, const struct port_record *port)
{
	struct chip_faults *faults = map_get(faults_by_chip, port->chip->identity.guid);

	if (!faults) {
		faults = xcalloc(1, sizeof(*faults));
		faults->is_hot = has_hot_sensor(port->chip);
		map_put(faults_by_chip, port->chip->identity.guid, faults);
	}
	faults->count += !port_set_rank(&faults->ports, port->number);
	faults->is_hot |= has_hot_module(port);
	port_set_add(&faults->ports, port->number);
}

void ledger_diagnose(struct ledger *ledger, msec_t now)
{
	struct map faults_by_chip = { 0 };
	struct condition *condition;
	size_t cursor = 0;

	while ((condition = map_next(&ledger->conditions, &cursor))) {
		const struct port_record *port = port_at(ledger, &condition->alarm.at);

		if (!port || !is_signal_fault(&condition->alarm))
			continue;
		count_fault(&faults_by_chip, port);
		if (port->peer)
			count_fault(&faults_by_chip, port->peer);
	}
	for (cursor = 0; (condition = map_next(&ledger->conditions, &cursor));) {
		struct alarm *alarm = &condition->alarm;
		const struct port_record *port = port_at(ledger, &alarm->at);
		struct diagnosis saved = alarm->diagnosis;

		alarm->diagnosis = of_kind(DIAGNOSIS_NONE);
		if (!port || !needs_diagnosis(alarm))
			continue;

		const struct port_record *peer =
			port->peer == port_at(ledger, &alarm->peer) ? port->peer : NULL;

		diagnose(
			&(struct evidence){
				ledger, condition, { port, peer }, &faults_by_chip, .now = now },
			alarm);
		if (alarm->diagnosis.kind == DIAGNOSIS_UNKNOWN && saved.kind &&
		    condition->restored_at && now - condition->restored_at < EVIDENCE_RETURNS)
			alarm->diagnosis = saved;
	}
	map_clear(&faults_by_chip, free);
}
