#include "redfish/status.h"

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
};

static json_t *value_health(enum health health)
{
	return value_text(health == HEALTH_UNKNOWN ? NULL : health_names[health]);
}

static json_t *status_new(const char *state, enum health health)
{
	return json_pack("{s:s?, s:o}", "State", state, "Health", value_health(health));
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

json_t *status_of_endpoint(const struct reader *reader, const struct port *port)
{
	enum health own = reader_port_health(reader, port);
	enum health adapter = reader_chip_health(reader, port->chip);
	enum health worst = own > adapter ? own : adapter;

	/* OK needs both to say so. */
	if (worst == HEALTH_OK && own != adapter)
		worst = HEALTH_UNKNOWN;
	return status_new(port_state(reader, port), worst);
}
