/* The sections with a port's counters, their unit of time, and its bit error rates. */
#include "collectors/ibdiagnet/sections.h"

#define NARROW(counter) (2 + 2 * (counter))
#define WIDE(counter) (NARROW(counter) + 1)
#define TRAFFIC(counter, name) [NARROW(counter)] = (name), [WIDE(counter)] = name "Extended"
#define BOTH(counter, name) [NARROW(counter)] = (name), [WIDE(counter)] = name "Ext"

static const char *const counter_columns[NARROW(COUNTER_COUNT)] = {
	PORT_COLUMNS,
	TRAFFIC(COUNTER_TX_OCTETS, "PortXmitData"),
	TRAFFIC(COUNTER_RX_OCTETS, "PortRcvData"),
	TRAFFIC(COUNTER_TX_PACKETS, "PortXmitPkts"),
	TRAFFIC(COUNTER_RX_PACKETS, "PortRcvPkts"),
	[WIDE(COUNTER_TX_UNICAST)] = "PortUniCastXmitPkts",
	[WIDE(COUNTER_RX_UNICAST)] = "PortUniCastRcvPkts",
	[WIDE(COUNTER_TX_MULTICAST)] = "PortMultiCastXmitPkts",
	[WIDE(COUNTER_RX_MULTICAST)] = "PortMultiCastRcvPkts",
	BOTH(COUNTER_SYMBOL_ERRORS, "SymbolErrorCounter"),
	BOTH(COUNTER_LINK_RECOVERIES, "LinkErrorRecoveryCounter"),
	BOTH(COUNTER_LINK_DOWNED, "LinkDownedCounter"),
	BOTH(COUNTER_RX_ERRORS, "PortRcvErrors"),
	BOTH(COUNTER_RX_REMOTE_PHYSICAL, "PortRcvRemotePhysicalErrors"),
	BOTH(COUNTER_RX_SWITCH_RELAY, "PortRcvSwitchRelayErrors"),
	BOTH(COUNTER_TX_DISCARDS, "PortXmitDiscards"),
	BOTH(COUNTER_TX_CONSTRAINT, "PortXmitConstraintErrors"),
	BOTH(COUNTER_RX_CONSTRAINT, "PortRcvConstraintErrors"),
	BOTH(COUNTER_LINK_INTEGRITY, "LocalLinkIntegrityErrors"),
	BOTH(COUNTER_BUFFER_OVERRUNS, "ExcessiveBufferOverrunErrors"),
	BOTH(COUNTER_VL15_DROPPED, "VL15Dropped"),
	BOTH(COUNTER_TX_WAIT, "PortXmitWait"),
	BOTH(COUNTER_QP1_DROPPED, "QP1Dropped"),
	[NARROW(COUNTER_RX_LOCAL_PHYSICAL)] = "PortLocalPhysicalErrors",
	[NARROW(COUNTER_RX_MALFORMED)] = "PortMalformedPacketErrors",
	[NARROW(COUNTER_RX_BUFFER_OVERRUN)] = "PortBufferOverrunErrors",
	[NARROW(COUNTER_RX_DLID_MAPPING)] = "PortDLIDMappingErrors",
	[NARROW(COUNTER_RX_VL_MAPPING)] = "PortVLMappingErrors",
	[NARROW(COUNTER_RX_LOOPING)] = "PortLoopingErrors",
	[NARROW(COUNTER_TX_INACTIVE)] = "PortInactiveDiscards",
	[NARROW(COUNTER_TX_NEIGHBOR_MTU)] = "PortNeighborMTUDiscards",
	[NARROW(COUNTER_TX_SWITCH_LIFETIME)] = "PortSwLifetimeLimitDiscards",
	[NARROW(COUNTER_TX_HOQ_LIFETIME)] = "PortSwHOQLifetimeLimitDiscards",
};

_Static_assert(ARRAY_SIZE(counter_columns) <= MOST_WANTED_COLUMNS, "the row must have room");

static void take_counters(struct run *run, struct row *row)
{
	struct run_port *port = port_of_row(run, row);

	for (enum counter c = 0; port && c < COUNTER_COUNT; c++) {
		const struct counter_desc *desc = &counter_descs[c];
		uint64_t narrow =
			row_number(row, NARROW(c), UINT64_MAX >> (64 - desc->narrow.bits));
		uint64_t wide = row_number(row, WIDE(c), UINT64_MAX);

		if (narrow == NO_VALUE && wide == NO_VALUE)
			continue;
		port->counters.known |= COUNTER_BIT(c);
		port->counters.raw[c] = wide == NO_VALUE ? narrow : wide;
		if (wide == NO_VALUE)
			continue;
		port->counters.wide |= COUNTER_BIT(c);
		/* Some adapters count an error in the narrow form only. */
		if (narrow != NO_VALUE && desc->class == COUNTS_ERRORS) {
			port->has_narrow |= COUNTER_BIT(c);
			port->narrow_errors[c] = narrow;
		}
	}
}

const struct csv_section counters_section = { SECTION("PM_INFO", take_counters, counter_columns,
						      2) };

static void take_tick(struct run *run, struct row *row)
{
	struct run_port *port = port_of_row(run, row);
	uint64_t tick = row_number(row, 2, UINT8_MAX);

	if (port && tick != NO_VALUE)
		port->node->tick = (int)tick;
}

static const char *const tick_columns[] = { PORT_COLUMNS, "Tick" };
const struct csv_section ticks_section = { SECTION("PM_PORT_SAMPLES_CONTROL", take_tick,
						   tick_columns, 2) };

/* For each of enum error_rate, a coefficient and a negated exponent. */
static const char *const error_rate_columns[] = { PORT_COLUMNS, "field12", "field13", "field14",
						  "field15",    "field16", "field17" };

static void take_error_rates(struct run *run, struct row *row)
{
	struct run_port *port = port_of_row(run, row);

	for (enum error_rate rate = 0; port && rate < ERROR_RATE_COUNT; rate++) {
		uint64_t coefficient = row_number(row, 2 + 2 * rate, 15);
		uint64_t magnitude = row_number(row, 3 + 2 * rate, UINT8_MAX);
		double value = magnitude == UINT8_MAX
				       ? 0
				       : (double)coefficient / pow(10, (double)magnitude);
		bool is_known = coefficient != NO_VALUE && magnitude != NO_VALUE && magnitude;

		port->error_rates.values[rate] = is_known && value <= 1 ? value : NAN;
		port->has_error_rates |= is_known;
	}
}

const struct csv_section error_rates_section = {
	SECTION("PHY_DB16", take_error_rates, error_rate_columns, 2), .is_lenient = true
};
