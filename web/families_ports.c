/* The metrics of ports and cables that have more labels than their port. */
#include "web/families.h"

/* The model has these in milliwatts and milliamperes. */
static void write_lane_monitor(const struct visit *visit)
{
	const struct cable *cable = reader_module(visit->reader, visit->port);
	size_t common = visit->out->labels.length;

	for (unsigned lane = 0; cable->monitors && lane < CABLE_LANES; lane++) {
		if (!(cable->lane_mask & 1U << lane))
			continue;
		visit->out->labels.length = common;
		label_number(visit->out, "lane", lane + 1);
		sample_real(visit->out,
			    cable_monitor_value(cable->monitors, visit->family->which, lane) /
				    1000.0);
	}
}

static void write_lane_rates(const struct visit *visit)
{
	const struct phy_status *phy = reader_phy(visit->reader, visit->port);
	size_t common = visit->out->labels.length;

	for (unsigned lane = 0; phy && lane < PHY_LANES; lane++) {
		visit->out->labels.length = common;
		label_number(visit->out, "lane", lane + 1);
		sample_real(visit->out, phy->lane_rates[lane]);
	}
}

static void write_histogram(const struct visit *visit)
{
	const struct phy_status *phy = reader_phy(visit->reader, visit->port);
	size_t common = visit->out->labels.length;

	for (unsigned bin = 0; phy && bin < phy->bins.count; bin++) {
		if (!(phy->blocks[bin] > 0))
			continue;
		visit->out->labels.length = common;
		label_number(visit->out, "errors", phy->bins.least[bin]);
		sample_real(visit->out, phy->blocks[bin]);
	}
}

static void write_saturated(const struct visit *visit)
{
	counter_set saturated = reader_saturated(visit->reader, visit->port);
	size_t common = visit->out->labels.length;

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (!(saturated & COUNTER_BIT(counter)))
			continue;
		visit->out->labels.length = common;
		label_text(visit->out, "counter", counter_descs[counter].name);
		sample_info(visit->out);
	}
}

/* These are gauges, not counters, because some of a driver's values can go down. */
static void write_driver_counters(struct exposition *out, const struct driver_counters *counters)
{
	size_t common = out->labels.length;

	for (size_t i = 0; counters && i < counters->count; i++) {
		out->labels.length = common;
		label_text(out, "name", counters->items[i].name);
		sample_integer(out, counters->items[i].value);
	}
}

static void write_port_driver(const struct visit *visit)
{
	write_driver_counters(visit->out, reader_port_driver_counters(visit->reader, visit->port));
}

static void write_chip_driver(const struct visit *visit)
{
	write_driver_counters(visit->out, reader_chip_driver_counters(visit->reader, visit->chip));
}

/* clang-format off */
const struct family port_families[] = {
	{ FAMILY("ibmond_port_info", LINKS, PORT, write_info),
	  .help = "A port's place and its peer, which is remembered while the link is down." },
	{ FAMILY("ibmond_cable_info", CABLES, CABLE, write_info),
	  .help = "The module in the port's cage." },
	{ FAMILY("ibmond_cable_receive_power_watts", CABLES, CABLE, write_lane_monitor),
	  .which = MONITOR_RX_POWER, .help = "Light received on a lane." },
	{ FAMILY("ibmond_cable_transmit_power_watts", CABLES, CABLE, write_lane_monitor),
	  .which = MONITOR_TX_POWER, .help = "Light sent on a lane." },
	{ FAMILY("ibmond_cable_bias_amperes", CABLES, CABLE, write_lane_monitor),
	  .which = MONITOR_BIAS, .help = "A lane's laser bias current." },
	{ FAMILY("ibmond_port_lane_raw_bit_error_ratio", DETAILS, PORT, write_lane_rates),
	  .help = "Recent errors per bit on a lane, before error correction." },
	{ FAMILY("ibmond_port_fec_recent_blocks", DETAILS, PORT, write_histogram),
	  .help = "Recent FEC blocks in the bin that begins at so many symbol errors, if any." },
	{ FAMILY("ibmond_port_saturated", TRAFFIC, PORT, write_saturated),
	  .help = "A counter that has stopped at its hardware's maximum. Its total is too low." },
	{ FAMILY("ibmond_port_driver_statistic", DRIVERS, PORT, write_port_driver),
	  .help = "A value that this host's driver keeps for the port." },
	{ FAMILY("ibmond_chip_driver_statistic", DRIVERS, CHIP, write_chip_driver),
	  .help = "A value that this host's driver keeps for the adapter." },
	{ 0 },
};
/* clang-format on */
