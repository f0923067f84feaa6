#include "redfish/common/status.h"

static const char *const chip_states[REACH_COUNT] = {
	[REACH_REACHABLE] = "Enabled",
	[REACH_UNREACHABLE] = "UnavailableOffline",
};

static const char *const port_states[PORT_CONDITION_COUNT] = {
	[PORT_UP] = "Enabled",
	[PORT_STARTING] = "Starting",
	[PORT_DOWN] = "UnavailableOffline",
	[PORT_UNUSED] = "StandbyOffline",
	[PORT_DISABLED] = "Disabled",
	[PORT_NO_LINK] = "UnavailableOffline",
};

static const char *const part_states[PART_STATE_COUNT] = {
	[PART_WORKING] = "Enabled",
	[PART_DEGRADED] = "Enabled",
	[PART_UNPOWERED] = "UnavailableOffline",
	[PART_FAILED] = "UnavailableOffline",
	[PART_ABSENT] = "Absent",
};

static const char *const cage_states[] = {
	[CAGE_EMPTY] = "Absent",
	[CAGE_PLUGGED] = "Enabled",
};

json_t *value_health(enum health health)
{
	return json_text(health == HEALTH_UNKNOWN ? NULL : health_names[health]);
}

json_t *status_new(const char *state, enum health health)
{
	json_t *status = value_object("State", json_text(state));

	put(status, "Health", value_health(health));
	return status;
}

json_t *status_of_fabric(const struct reader *reader, const struct view *view, bool collecting)
{
	enum health health = reader_view_health(reader, view);
	json_t *status = status_new(collecting ? "Enabled" : NULL, health);

	put(status, "HealthRollup", value_health(health));
	return status;
}

json_t *status_of_chip(const struct reader *reader, const struct chip *chip)
{
	json_t *status = status_new(chip_states[reader_reachability(reader, chip)],
				    reader_chip_health(reader, chip));

	put(status, "HealthRollup", value_health(reader_chip_health_rollup(reader, chip)));
	return status;
}

static const char *port_state(const struct reader *reader, const struct port *port)
{
	if (reader_reachability(reader, port->chip) == REACH_UNREACHABLE)
		return chip_states[REACH_UNREACHABLE];
	return port_states[reader_port_condition(reader, port)];
}

json_t *status_of_port(const struct reader *reader, const struct port *port)
{
	return status_new(port_state(reader, port), reader_port_health(reader, port));
}

/* Combines several healths. The result is OK only if all of them are known. */
struct tally {
	enum health worst;
	bool blind;
};

static void tally_add(struct tally *tally, enum health health, bool known)
{
	tally->worst = health_worse(tally->worst, health);
	tally->blind |= !known;
}

static enum health tally_health(struct tally tally)
{
	return tally.worst == HEALTH_OK && tally.blind ? HEALTH_UNKNOWN : tally.worst;
}

static enum health link_health(const struct reader *reader, const struct port *port,
			       const struct port *far)
{
	enum port_condition condition = reader_port_condition(reader, port);
	enum health own = reader_port_health(reader, port);
	struct tally link = { .worst = own, .blind = own == HEALTH_UNKNOWN };

	if (far)
		tally_add(&link, reader_port_health(reader, far), true);
	/* A host's link_down is only a notice, since hosts reboot. It counts as a warning here,
	 * because no job can use the link. */
	if (condition == PORT_DOWN || condition == PORT_DISABLED ||
	    reader_reachability(reader, port->chip) == REACH_UNREACHABLE)
		tally_add(&link, HEALTH_WARNING, true);
	return tally_health(link);
}

/* The chassis contributes at most a warning, so that one dead leaf does not make every host of a
 * director critical. */
static enum health switch_health(const struct reader *reader, const struct chip *chip)
{
	enum health own = reader_chip_health(reader, chip);
	enum health chassis = reader_chassis_health(reader, chip->module->chassis);

	return chassis >= HEALTH_WARNING ? health_worse(own, HEALTH_WARNING) : own;
}

struct path_health path_health(const struct reader *reader, const struct port *port)
{
	const struct port *far = reader_peer(reader, port);
	struct path_health path = { .link = link_health(reader, port, far),
				    .cable = module_health(reader, port) };

	if (far)
		path.cable = health_worse(path.cable, module_health(reader, far));
	if (far && far->chip->identity.kind != CHIP_ADAPTER)
		path.attached_switch = switch_health(reader, far->chip);
	return path;
}

json_t *status_of_endpoint(const struct reader *reader, const struct port *port)
{
	struct path_health path = path_health(reader, port);
	enum health adapter = reader_chip_health(reader, port->chip);
	struct tally all = { 0 };

	tally_add(&all, path.link, path.link != HEALTH_UNKNOWN);
	tally_add(&all, adapter, adapter != HEALTH_UNKNOWN);
	/* An unknown cable or switch is ignored: many cables cannot be read, and two hosts may be
	 * joined without a switch. */
	tally_add(&all, path.cable, true);
	tally_add(&all, path.attached_switch, true);
	return status_new(port_state(reader, port), tally_health(all));
}

static json_t *status_with_rollup(const char *state, struct tally own, struct tally rollup)
{
	json_t *status = status_new(state, tally_health(own));

	tally_add(&rollup, own.worst, !own.blind);
	put(status, "HealthRollup", value_health(tally_health(rollup)));
	return status;
}

static void tally_sensor(struct tally *tally, const struct reader *reader,
			 const struct chassis *chassis, const struct sensor *sensor)
{
	if (!sensor_is_told_by_part(sensor))
		tally_add(tally, reader_sensor_health(reader, chassis, sensor),
			  !isnan(reader_sensor_value(reader, chassis, sensor)));
}

/* As in the model, a part contributes at most a warning to its chassis's Health. HealthRollup gets
 * the full severity. */
static void tally_parts(struct tally *own, struct tally *rollup, const struct reader *reader,
			const struct chassis_ref *ref, enum part_kind kind)
{
	FOR_EACH_PART(part, ref, kind) {
		enum health health = reader_part_health(reader, ref->chassis, part);

		tally_add(own, health > HEALTH_WARNING ? HEALTH_WARNING : health,
			  reader_part_state(reader, ref->chassis, part) != PART_UNKNOWN);
		tally_add(rollup, health, true);
	}
}

static json_t *status_of_inner(const struct reader *reader, const struct chassis_ref *ref)
{
	const struct part *board = ref->board;
	const struct module *module = board ? board->module : ref->card->module;
	const char *state = NULL;
	struct tally own = { 0 };
	struct tally rollup = { 0 };

	for (size_t i = 0; module && i < module->chip_count; i++) {
		const struct chip *chip = module->chips[i];
		enum reachability reachability = reader_reachability(reader, chip);

		if (!state || reachability == REACH_REACHABLE)
			state = chip_states[reachability];
		tally_add(&own, reader_chip_health(reader, chip), reachability != REACH_UNKNOWN);
		tally_add(&rollup, reader_chip_health_rollup(reader, chip), true);
	}
	if (board) {
		enum part_state told = reader_part_state(reader, ref->chassis, board);

		state = part_states[told] ? part_states[told] : state;
		tally_add(&own, reader_part_health(reader, ref->chassis, board),
			  told != PART_UNKNOWN);
	}
	tally_parts(&own, &rollup, reader, ref, PART_FAN);
	/* As for a top-level chassis, one unreadable sensor does not make the health unknown. */
	FOR_EACH_SENSOR(sensor, ref)
		if (!isnan(reader_sensor_value(reader, ref->chassis, sensor)))
			tally_sensor(&own, reader, ref->chassis, sensor);
	return status_with_rollup(state, own, rollup);
}

json_t *status_of_chassis(const struct reader *reader, const struct chassis_ref *ref)
{
	if (!chassis_ref_is_whole(ref))
		return status_of_inner(reader, ref);

	const struct chassis *chassis = ref->chassis;
	json_t *status = status_new(chip_states[reader_chassis_reachability(reader, chassis)],
				    reader_chassis_health(reader, chassis));

	put(status, "HealthRollup", value_health(reader_chassis_health_rollup(reader, chassis)));
	return status;
}

json_t *status_of_subsystem(const struct reader *reader, const struct chassis_ref *ref,
			    enum redundancy_group group)
{
	bool is_cooling = group == GROUP_FANS;
	struct tally own = { 0 };
	struct tally rollup = { 0 };

	tally_parts(&own, &rollup, reader, ref, is_cooling ? PART_FAN : PART_SUPPLY);
	FOR_EACH_SENSOR(sensor, ref)
		if ((sensor->kind == SENSOR_TEMPERATURE || sensor->kind == SENSOR_FAN) ==
		    is_cooling)
			tally_sensor(&own, reader, ref->chassis, sensor);
	if (chassis_ref_is_whole(ref))
		tally_add(&own, redundancy_healths[reader_redundancy(reader, ref->chassis, group)],
			  true);
	return status_with_rollup(own.worst == HEALTH_UNKNOWN ? NULL : "Enabled", own, rollup);
}

json_t *status_of_redundancy(enum redundancy_state state)
{
	return status_new(state == REDUNDANCY_UNKNOWN ? NULL : "Enabled",
			  redundancy_healths[state]);
}

json_t *status_of_part(const struct reader *reader, const struct chassis *chassis,
		       const struct part *part)
{
	return status_new(part_states[reader_part_state(reader, chassis, part)],
			  reader_part_health(reader, chassis, part));
}

json_t *status_of_sensor(const struct reader *reader, const struct chassis *chassis,
			 const struct sensor *sensor)
{
	if (sensor->part && reader_part_state(reader, chassis, sensor->part) == PART_ABSENT)
		return status_new(part_states[PART_ABSENT], HEALTH_UNKNOWN);
	return status_new(isnan(reader_sensor_value(reader, chassis, sensor)) ? NULL : "Enabled",
			  reader_sensor_health(reader, chassis, sensor));
}

enum health module_health(const struct reader *reader, const struct port *port)
{
	const struct cable_verdict *verdict = reader_cable_verdict(reader, port);

	return verdict ? verdict->health : HEALTH_UNKNOWN;
}

json_t *status_of_cage(const struct reader *reader, const struct port *port)
{
	const struct cable *module = reader_cable(reader, port);

	return status_new(cage_states[module ? module->state : CAGE_UNKNOWN],
			  module_health(reader, port));
}
