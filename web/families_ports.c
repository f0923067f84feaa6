/* Metrics of links and cables. */
#include "web/families.h"

static void write_port_info(const struct visit *visit)
{
	const struct port *port = visit->port;
	const struct port *peer = reader_peer(visit->reader, port);
	struct exposition *out = visit->out;

	label_text(out, "chassis", port->chip->module->chassis->name);
	label_text(out, "port_name", port->name);
	label_text(out, "source", reader_view_of(visit->reader, port->chip)->name);
	if (port->identity.lid)
		label_number(out, "lid", port->identity.lid);
	label_text(out, "internal", port->is_internal ? "true" : "false");
	if (peer) {
		label_text(out, "peer_guid", peer->chip->id);
		label_text(out, "peer_device", peer->chip->name);
		label_number(out, "peer_port", peer->number);
	}
	sample_info(out);
}

static void write_state(const struct visit *visit)
{
	enum port_condition condition = reader_port_condition(visit->reader, visit->port);

	if (condition != PORT_UNKNOWN)
		sample_integer(visit->out, condition);
}

static void write_health(const struct visit *visit)
{
	sample_health(visit->out, reader_port_health(visit->reader, visit->port));
}

static const struct link *link_if_up(const struct visit *visit)
{
	const struct link *link = reader_link(visit->reader, visit->port);

	return link && link_is_up(link) ? link : NULL;
}

static void write_rate(const struct visit *visit)
{
	const struct link *link = link_if_up(visit);
	uint64_t bits_per_second = link ? link_data_rate(link->lanes, link->speed) : 0;

	if (bits_per_second)
		sample_integer(visit->out, bits_per_second / 8);
}

static void write_width(const struct visit *visit)
{
	const struct link *link = link_if_up(visit);

	if (link && link->lanes)
		sample_integer(visit->out, link->lanes);
}

static void write_degraded(const struct visit *visit)
{
	if (link_if_up(visit))
		sample_integer(visit->out, reader_port_is_degraded(visit->reader, visit->port));
}

/* clang-format off */
const struct family link_families[] = {
	{ "ibmond_port_info", EACH_PORT, write_port_info, 0,
	  "A port's place and its peer, which is remembered while the link is down." },
	{ "ibmond_port_state", EACH_PORT, write_state, 0,
	  "1 up, 2 waiting for the subnet manager, 3 down, 4 never had a link, 5 disabled." },
	{ "ibmond_port_health", EACH_PORT, write_health, 0,
	  "The worst of the port's alarms: " HEALTH_HELP },
	{ "ibmond_port_rate_bytes_per_second", EACH_PORT, write_rate, 0,
	  "The link's data rate in one direction, without line coding." },
	{ "ibmond_port_width_lanes", EACH_PORT, write_width, 0, "The link's active width." },
	{ "ibmond_port_degraded", EACH_PORT, write_degraded, 0,
	  "1 if the link is narrower or slower than both ends allow." },
	{ 0 },
};
/* clang-format on */

static const struct cable *cable_if_plugged(const struct visit *visit)
{
	const struct cable *cable = reader_cable(visit->reader, visit->port);

	return cable && cable->state == CAGE_PLUGGED ? cable : NULL;
}

static void write_cable_info(const struct visit *visit)
{
	const struct cable *cable = cable_if_plugged(visit);

	if (!cable)
		return;
	label_text(visit->out, "vendor", cable->vendor);
	label_text(visit->out, "part_number", cable->part_number);
	label_text(visit->out, "serial", cable->serial);
	label_text(visit->out, "form", cable->form ? cable_form_names[cable->form] : "");
	label_text(visit->out, "medium", cable->medium ? cable_medium_names[cable->medium] : "");
	sample_info(visit->out);
}

static void write_cable_health(const struct visit *visit)
{
	if (cable_if_plugged(visit))
		sample_health(visit->out, reader_cable_verdict(visit->reader, visit->port)->health);
}

static void write_length(const struct visit *visit)
{
	const struct cable *cable = cable_if_plugged(visit);

	if (cable)
		sample_real(visit->out, cable->length_metres);
}

static void write_max_power(const struct visit *visit)
{
	const struct cable *cable = cable_if_plugged(visit);

	if (cable)
		sample_real(visit->out, cable->max_watts);
}

static void write_budget(const struct visit *visit)
{
	if (cable_if_plugged(visit))
		sample_real(visit->out,
			    reader_cable_verdict(visit->reader, visit->port)->budget_watts);
}

static void write_module_monitor(const struct visit *visit)
{
	const struct cable *cable = cable_if_plugged(visit);

	if (cable && cable->monitors)
		sample_real(visit->out, cable_monitor_value(cable->monitors, visit->which, 0));
}

/* The model has these in milliwatts and milliamperes. */
static void write_lane_monitor(const struct visit *visit)
{
	const struct cable *cable = cable_if_plugged(visit);
	size_t common = visit->out->labels.length;

	for (unsigned lane = 0; cable && cable->monitors && lane < CABLE_LANES; lane++) {
		if (!(cable->lane_mask & 1U << lane))
			continue;
		visit->out->labels.length = common;
		label_number(visit->out, "lane", lane + 1);
		sample_real(visit->out,
			    cable_monitor_value(cable->monitors, visit->which, lane) / 1000.0);
	}
}

/* clang-format off */
const struct family cable_families[] = {
	{ "ibmond_cable_info", EACH_PORT, write_cable_info, 0, "The module in the port's cage." },
	{ "ibmond_cable_health", EACH_PORT, write_cable_health, 0, "The module: " HEALTH_HELP },
	{ "ibmond_cable_length_meters", EACH_PORT, write_length, 0,
	  "The cable's length, or a transceiver's reach." },
	{ "ibmond_cable_max_power_watts", EACH_PORT, write_max_power, 0,
	  "The most that the module may draw." },
	{ "ibmond_cable_power_budget_watts", EACH_PORT, write_budget, 0,
	  "What the cage can give." },
	{ "ibmond_cable_temperature_celsius", EACH_PORT, write_module_monitor, MONITOR_TEMPERATURE,
	  "The module's temperature." },
	{ "ibmond_cable_voltage_volts", EACH_PORT, write_module_monitor, MONITOR_VOLTAGE,
	  "The module's supply voltage." },
	{ "ibmond_cable_receive_power_watts", EACH_PORT, write_lane_monitor, MONITOR_RX_POWER,
	  "Light received on a lane." },
	{ "ibmond_cable_transmit_power_watts", EACH_PORT, write_lane_monitor, MONITOR_TX_POWER,
	  "Light sent on a lane." },
	{ "ibmond_cable_bias_amperes", EACH_PORT, write_lane_monitor, MONITOR_BIAS,
	  "A lane's laser bias current." },
	{ 0 },
};
/* clang-format on */
