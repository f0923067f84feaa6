/* Metrics of the ports' counters. Each help text has the name that perfquery prints. */
#include "web/families.h"

_Static_assert(COUNTER_COUNT == 32 && LANE_COUNTER_COUNT == 4, "each counter needs a row below");

static void write_counter(const struct visit *visit)
{
	uint64_t total;

	if (reader_counter(visit->reader, visit->port, visit->which, &total))
		sample_integer(visit->out, total);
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

static void write_error_rates(const struct visit *visit)
{
	const struct bit_error_rates *rates = reader_error_rates(visit->reader, visit->port);

	if (rates)
		sample_real(visit->out, rates->values[visit->which]);
}

static void write_lanes(const struct visit *visit)
{
	const struct lane_totals *lanes = reader_lanes(visit->reader, visit->port);
	size_t common = visit->out->labels.length;

	for (size_t i = 0; i < lanes_count(lanes); i++) {
		struct lane_total lane = lanes_at(lanes, i);

		if (!(lane.known & 1U << visit->which))
			continue;
		visit->out->labels.length = common;
		label_number(visit->out, "vl", lane.lane);
		sample_integer(visit->out, lane.totals[visit->which]);
	}
}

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
const struct family traffic_families[] = {
	{ "ibmond_port_transmit_bytes_total", EACH_PORT, write_counter,
	  COUNTER_TX_OCTETS, "PortXmitData, in bytes." },
	{ "ibmond_port_receive_bytes_total", EACH_PORT, write_counter,
	  COUNTER_RX_OCTETS, "PortRcvData, in bytes." },
	{ "ibmond_port_transmit_packets_total", EACH_PORT, write_counter,
	  COUNTER_TX_PACKETS, "PortXmitPkts." },
	{ "ibmond_port_receive_packets_total", EACH_PORT, write_counter,
	  COUNTER_RX_PACKETS, "PortRcvPkts." },
	{ "ibmond_port_transmit_wait_ticks_total", EACH_PORT, write_counter,
	  COUNTER_TX_WAIT, "PortXmitWait: ticks with data to send and no credit." },
	{ "ibmond_port_saturated", EACH_PORT, write_saturated,
	  0, "A counter that has stopped at its hardware's maximum, so that its total is too low." },
	{ 0 },
};

const struct family error_families[] = {
	{ "ibmond_port_symbol_errors_total", EACH_PORT, write_counter,
	  COUNTER_SYMBOL_ERRORS, "SymbolErrorCounter." },
	{ "ibmond_port_link_error_recoveries_total", EACH_PORT, write_counter,
	  COUNTER_LINK_RECOVERIES, "LinkErrorRecoveryCounter." },
	{ "ibmond_port_link_downed_total", EACH_PORT, write_counter,
	  COUNTER_LINK_DOWNED, "LinkDownedCounter." },
	{ "ibmond_port_receive_errors_total", EACH_PORT, write_counter,
	  COUNTER_RX_ERRORS, "PortRcvErrors." },
	{ "ibmond_port_receive_remote_physical_errors_total", EACH_PORT, write_counter,
	  COUNTER_RX_REMOTE_PHYSICAL, "PortRcvRemotePhysicalErrors." },
	{ "ibmond_port_receive_switch_relay_errors_total", EACH_PORT, write_counter,
	  COUNTER_RX_SWITCH_RELAY, "PortRcvSwitchRelayErrors." },
	{ "ibmond_port_transmit_discards_total", EACH_PORT, write_counter,
	  COUNTER_TX_DISCARDS, "PortXmitDiscards." },
	{ "ibmond_port_transmit_constraint_errors_total", EACH_PORT, write_counter,
	  COUNTER_TX_CONSTRAINT, "PortXmitConstraintErrors." },
	{ "ibmond_port_receive_constraint_errors_total", EACH_PORT, write_counter,
	  COUNTER_RX_CONSTRAINT, "PortRcvConstraintErrors." },
	{ "ibmond_port_local_link_integrity_errors_total", EACH_PORT, write_counter,
	  COUNTER_LINK_INTEGRITY, "LocalLinkIntegrityErrors." },
	{ "ibmond_port_excessive_buffer_overruns_total", EACH_PORT, write_counter,
	  COUNTER_BUFFER_OVERRUNS, "ExcessiveBufferOverrunErrors." },
	{ "ibmond_port_vl15_dropped_total", EACH_PORT, write_counter,
	  COUNTER_VL15_DROPPED, "VL15Dropped." },
	{ "ibmond_port_qp1_dropped_total", EACH_PORT, write_counter,
	  COUNTER_QP1_DROPPED, "QP1Dropped." },
	{ "ibmond_port_raw_bit_error_ratio", EACH_PORT, write_error_rates,
	  RATE_RAW, "Errors per bit before error correction." },
	{ "ibmond_port_effective_bit_error_ratio", EACH_PORT, write_error_rates,
	  RATE_EFFECTIVE, "Errors per bit after error correction." },
	{ "ibmond_port_symbol_bit_error_ratio", EACH_PORT, write_error_rates,
	  RATE_SYMBOL, "Symbol errors per bit." },
	{ 0 },
};

const struct family detail_families[] = {
	{ "ibmond_port_transmit_unicast_packets_total", EACH_PORT, write_counter,
	  COUNTER_TX_UNICAST, "PortUnicastXmitPkts." },
	{ "ibmond_port_receive_unicast_packets_total", EACH_PORT, write_counter,
	  COUNTER_RX_UNICAST, "PortUnicastRcvPkts." },
	{ "ibmond_port_transmit_multicast_packets_total", EACH_PORT, write_counter,
	  COUNTER_TX_MULTICAST, "PortMulticastXmitPkts." },
	{ "ibmond_port_receive_multicast_packets_total", EACH_PORT, write_counter,
	  COUNTER_RX_MULTICAST, "PortMulticastRcvPkts." },
	{ "ibmond_port_receive_local_physical_errors_total", EACH_PORT, write_counter,
	  COUNTER_RX_LOCAL_PHYSICAL, "PortLocalPhysicalErrors." },
	{ "ibmond_port_receive_malformed_packets_total", EACH_PORT, write_counter,
	  COUNTER_RX_MALFORMED, "PortMalformedPktErrors." },
	{ "ibmond_port_receive_buffer_overruns_total", EACH_PORT, write_counter,
	  COUNTER_RX_BUFFER_OVERRUN, "PortBufferOverrunErrors." },
	{ "ibmond_port_receive_dlid_mapping_errors_total", EACH_PORT, write_counter,
	  COUNTER_RX_DLID_MAPPING, "PortDLIDMappingErrors." },
	{ "ibmond_port_receive_vl_mapping_errors_total", EACH_PORT, write_counter,
	  COUNTER_RX_VL_MAPPING, "PortVLMappingErrors." },
	{ "ibmond_port_receive_looping_errors_total", EACH_PORT, write_counter,
	  COUNTER_RX_LOOPING, "PortLoopingErrors." },
	{ "ibmond_port_transmit_inactive_discards_total", EACH_PORT, write_counter,
	  COUNTER_TX_INACTIVE, "PortInactiveDiscards." },
	{ "ibmond_port_transmit_neighbor_mtu_discards_total", EACH_PORT, write_counter,
	  COUNTER_TX_NEIGHBOR_MTU, "PortNeighborMTUDiscards." },
	{ "ibmond_port_transmit_switch_lifetime_discards_total", EACH_PORT, write_counter,
	  COUNTER_TX_SWITCH_LIFETIME, "PortSwLifetimeLimitDiscards." },
	{ "ibmond_port_transmit_head_of_queue_discards_total", EACH_PORT, write_counter,
	  COUNTER_TX_HOQ_LIFETIME, "PortSwHOQLifetimeLimitDiscards." },
	{ "ibmond_vl_receive_bytes_total", EACH_PORT, write_lanes,
	  LANE_RX_OCTETS, "PortVLOpData, in bytes." },
	{ "ibmond_vl_receive_packets_total", EACH_PORT, write_lanes,
	  LANE_RX_PACKETS, "PortVLOpPackets." },
	{ "ibmond_vl_transmit_wait_ticks_total", EACH_PORT, write_lanes,
	  LANE_TX_WAIT, "PortVLXmitWait." },
	{ "ibmond_vl_flow_control_errors_total", EACH_PORT, write_lanes,
	  LANE_FLOW_CONTROL_ERRORS, "PortVLXmitFlowCtlUpdateErrors." },
	{ 0 },
};

/* Not typed as counters, since drivers keep levels among them. */
const struct family driver_families[] = {
	{ "ibmond_port_driver_statistic", EACH_PORT, write_port_driver,
	  0, "A value that this host's driver keeps for the port." },
	{ "ibmond_chip_driver_statistic", EACH_CHIP, write_chip_driver,
	  0, "A value that this host's driver keeps for the adapter." },
	{ 0 },
};
/* clang-format on */
