/* The readings of a port, and of the cable in its cage. */
#include "model/snapshot/reading_rows.h"

HOLDER(link_of, reader_link(of.reader, of.port))
HOLDER(port_with_lid, reader_lid(of.reader, of.port) ? of.port : NULL)
HOLDER(chip_of, of.port->chip)
HOLDER(chassis_of, of.port->chip->module->chassis)
HOLDER(view_of, reader_view_of(of.reader, of.port->chip))
HOLDER(peer_of, reader_peer(of.reader, of.port))
HOLDER(rate_of, reader_rate(of.reader, of.port, of.which))
HOLDER(slow_status_of, reader_port_status(of.reader, of.port)->slow)
HOLDER(if_linked, link_of(of) && link_is_up(link_of(of)) ? slow_status_of(of) : NULL)
HOLDER(error_rates_of, reader_error_rates(of.reader, of.port))
HOLDER(phy_of, reader_phy(of.reader, of.port))
HOLDER(drop_of, reader_drop(of.reader, of.port))
HOLDER(obstacle_of, reader_obstacle(of.reader, of.port))

GETTER(get_drop_words, text_value(drop_reason(drop_of(of)).words))
GETTER(get_drop_cause, whole_value(drop_reason(drop_of(of)).cause))
GETTER(get_drop_code, whole_value(drop_code(drop_of(of))))
GETTER(get_drop_end, whole_value(!drop_code(drop_of(of))           ? BLAME_UNKNOWN
				 : drop_reason(drop_of(of)).is_far ? BLAME_FAR_END
								   : BLAME_THIS_END))
GETTER(get_drop_intent, whole_value(drop_intent(drop_of(of))))
GETTER(get_obstacle_words, text_value(obstacle_reason(obstacle_of(of)).words))
GETTER(get_obstacle_cause, whole_value(obstacle_reason(obstacle_of(of)).cause))
GETTER(get_condition, whole_value(reader_port_condition(of.reader, of.port)))
GETTER(get_health, whole_value(reader_port_health(of.reader, of.port)))
GETTER(get_on_fabric, whole_value(port_is_on_fabric(of.port)))
GETTER(get_best_width, whole_value(link_set_best(of.port->identity.ability.widths_supported)))
GETTER(get_best_speed, whole_value(link_set_best(of.port->identity.ability.speeds_supported)))
GETTER(get_utilization, real_value(reader_utilization(of.reader, of.port, of.which)))
GETTER(get_time, whole_value(reader_port_time(of.reader, of.port, of.which)))

GETTER(get_fec_tail, real_value(phy_fec_tail(phy_of(of))))

static struct reading_value get_phy_total(struct subject of)
{
	const struct phy_status *phy = phy_of(of);

	return phy->known_totals >> of.which & 1 ? whole_value(phy->totals[of.which])
						 : UNKNOWN_VALUE;
}

static const void *peer_chip_of(struct subject of)
{
	const struct port *peer = peer_of(of);

	return peer ? peer->chip : NULL;
}

static struct reading_value get_data_rate(struct subject of)
{
	const struct link *link = link_of(of);

	return link ? whole_value(link_data_rate(link->lanes, link->speed)) : UNKNOWN_VALUE;
}

static struct reading_value get_lost_gbps(struct subject of)
{
	return reader_rate(of.reader, of.port, DIRECTION_TX)
		       ? real_value(reader_port_status(of.reader, of.port)->lost_bits_per_second /
				    1e9)
		       : UNKNOWN_VALUE;
}

static struct reading_value get_lost_percent(struct subject of)
{
	struct reading_value lost = get_lost_gbps(of);
	double rate = get_data_rate(of).real;

	return lost.known && rate > 0 ? real_value(fmin(100, 100 * lost.real * 1e9 / rate))
				      : UNKNOWN_VALUE;
}

static struct reading_value get_degraded(struct subject of)
{
	bool degraded;

	return reader_degraded(of.reader, of.port, &degraded) ? whole_value(degraded)
							      : UNKNOWN_VALUE;
}

/* clang-format off */
#define RATE(direction, member) FIELD(rate_of, traffic_rate, member), .which = (direction)
#define PHY(member) .only_if = phy_of, FIELD(phy_of, phy_status, member)
#define PHY_TOTAL(counter) .only_if = phy_of, .get = get_phy_total, .which = (counter)
#define PHY_PROPERTY(name) .redfish = METRICS_OEM_PATH "Physical/" name
#define ERROR_RATE(rate) FIELD(error_rates_of, bit_error_rates, values[rate])

const struct reading_desc port_readings[] = {
	{ READING(NUMBER, "number", "Its number on the chip."), FIELD(itself, port, number) },
	{ READING(TEXT, "name", "The port's name on the faceplate."), FIELD(itself, port, name),
	  .label = "port_name", MIB(4, 3), .redfish = "Location/PartLocation/ServiceLabel" },
	{ READING(GUID, "guid", "The port GUID; on a switch, that of port 0."),
	  FIELD(itself, port, identity.guid), MIB(4, 17) },
	{ READING(NUMBER, "lid", "The base LID; on a switch, that of port 0."), .title = "LID",
	  FIELD(port_with_lid, port, identity.lid), .label = "lid", MIB(4, 15),
	  OEM_PROPERTY("LID") },
	{ READING(COUNT, "lmc", "The LID mask control."), FIELD(port_with_lid, port, identity.lmc),
	  MIB(4, 16), OEM_PROPERTY("LMC") },
	{ READING(GUID, "subnet_prefix", "The upper half of the port's GID."),
	  FIELD(itself, port, identity.subnet_prefix), OEM_PROPERTY("SubnetPrefix"),
	  .redfish_hex_digits = 16 },
	{ READING(CHOICE, "link_layer", "The link layer."), CHOICES(link_layer_names),
	  FIELD(itself, port, identity.layer), MIB(4, 9), OEM_PROPERTY("LinkLayer") },
	{ READING(CHOICE, "condition", "The port's state in one word. Starting waits for the subnet"
	  " manager. Unused and NoLink have never had a link; NoLink has a module."),
	  CHOICES(port_condition_names),
	  .says_unknown = true, .get = get_condition, METRIC(LINKS, "ibmond_port_state"),
	  MIB(4, 5), OEM_PROPERTY("Condition") },
	{ READING(CHOICE, "health", "The port's worst alarm."), AS_HEALTH, .get = get_health,
	  METRIC(LINKS, "ibmond_port_health"), MIB(4, 6), .redfish = "Status/Health" },
	{ READING(CHOICE, "state", "PortState."), CHOICES(port_state_names),
	  FIELD(link_of, link, state), MIB(4, 7), OEM_PROPERTY("LogicalState") },
	{ READING(CHOICE, "physical_state", "PortPhysicalState."), .title = "Physical state",
	  CHOICES(phys_state_names), FIELD(link_of, link, phys_state), MIB(4, 8),
	  OEM_PROPERTY("PhysicalState") },
	{ READING(NUMBER, "width", "The link's active width."), FIELD(link_of, link, lanes),
	  METRIC(LINKS, "ibmond_port_width_lanes"), MIB(4, 10), .redfish = "ActiveWidth" },
	{ READING(CHOICE, "speed", "The link's active speed."), CHOICES(speed_names),
	  FIELD(link_of, link, speed), MIB(4, 11), OEM_PROPERTY("Speed") },
	{ READING(NUMBER, "data_bits_per_second",
	  "The link's data rate in one direction, without line coding."), .unit = "b/s",
	  .get = get_data_rate, METRIC(LINKS, "ibmond_port_rate_bytes_per_second"),
	  .metric_scale = 1.0 / 8, MIB(4, 12), .mib_scale = 1e-6, OEM_PROPERTY("DataRateGbps"),
	  .redfish_scale = 1e-9 },
	{ READING(NUMBER, "mtu", "The link's MTU."), .unit = "bytes", FIELD(link_of, link, mtu),
	  MIB(4, 13), .redfish = "MaxFrameSize" },
	{ READING(NUMBER, "data_vls", "Virtual lanes in operation, besides VL15."),
	  FIELD(link_of, link, data_vls), MIB(4, 14), OEM_PROPERTY("DataVLs") },
	{ READING(CHOICE, "fec", "The link's forward error correction."),
	  .title = "FEC", CHOICES(fec_mode_names), FIELD(if_linked, slow_status, fec), MIB(4, 36),
	  OEM_PROPERTY("FECMode") },
	{ READING(NUMBER, "best_width", "The widest link that the port supports."),
	  .get = get_best_width, MIB(4, 18), .redfish = "Width" },
	{ READING(CHOICE, "best_speed", "The fastest speed that the port supports."),
	  CHOICES(speed_names), .get = get_best_speed, MIB(4, 19) },
	{ READING(FLAG, "degraded", "Whether the link is up, but narrower or slower than it should"
	  " be."), .get = get_degraded, METRIC(LINKS, "ibmond_port_degraded"), MIB(4, 30),
	  OEM_PROPERTY("Degraded") },
	{ READING(TIME, "changed", "When the state last changed, if since ibmond started."),
	  .get = get_time, .which = LINK_CHANGED_AT, OEM_PROPERTY("LastChangeTime") },

	{ READING(TIME, "drop.time", "When the last drop that the firmware explained was noticed."),
	  .title = "Last drop", .only_if = drop_of, FIELD(drop_of, link_drop, at),
	  METRIC(LINKS, "ibmond_port_drop_age_seconds"), MIB(4, 38), OEM_PROPERTY("LastDrop/Time") },
	{ READING(TEXT, "drop.reason", "The reason for that drop, in plain words."),
	  .title = "Reason for the drop", .only_if = drop_of, .get = get_drop_words, MIB(4, 39),
	  OEM_PROPERTY("LastDrop/Reason") },
	{ READING(CHOICE, "drop.cause", "What the reason for the last drop points at."),
	  CHOICES(cause_names), .only_if = drop_of, .get = get_drop_cause,
	  METRIC(LINKS, "ibmond_port_drop_cause"), MIB(4, 40), OEM_PROPERTY("LastDrop/Cause") },
	{ READING(NUMBER, "drop.code", "The firmware's code for the reason of the last drop."),
	  .only_if = drop_of, .get = get_drop_code, METRIC(LINKS, "ibmond_port_drop_code"),
	  MIB(4, 41), OEM_PROPERTY("LastDrop/Code") },
	{ READING(CHOICE, "drop.reported_by", "The end whose firmware gave that reason."),
	  .title = "Reason given by", CHOICES(drop_blame_names), .only_if = drop_of,
	  .get = get_drop_end, MIB(4, 42), OEM_PROPERTY("LastDrop/ReportedBy") },
	{ READING(CHOICE, "drop.receiver", "The end whose receiver caused the last drop."),
	  .title = "Receiver at fault", CHOICES(drop_blame_names), .only_if = drop_of,
	  FIELD(drop_of, link_drop, blame), METRIC(LINKS, "ibmond_port_drop_receiver"), MIB(4, 43),
	  OEM_PROPERTY("LastDrop/Receiver") },
	{ READING(CHOICE, "drop.intent", "Whether the last drop was intended, as by a reboot."),
	  .title = "Intent of the drop", CHOICES(drop_intent_names), .only_if = drop_of,
	  .get = get_drop_intent, METRIC(LINKS, "ibmond_port_drop_intent"), MIB(4, 44),
	  OEM_PROPERTY("LastDrop/Intent") },
	{ READING(TEXT, "obstacle.reason", "Why the port has no link now, in plain words."),
	  .title = "Obstacle", .only_if = obstacle_of, .get = get_obstacle_words, MIB(4, 45),
	  OEM_PROPERTY("Obstacle/Reason") },
	{ READING(CHOICE, "obstacle.cause", "What the obstacle to a link points at."),
	  CHOICES(cause_names), .only_if = obstacle_of, .get = get_obstacle_cause,
	  METRIC(LINKS, "ibmond_port_obstacle_cause"), MIB(4, 46), OEM_PROPERTY("Obstacle/Cause") },
	{ READING(NUMBER, "obstacle.code", "The firmware's code for the obstacle to a link."),
	  .only_if = obstacle_of, FIELD(obstacle_of, link_obstacle, code),
	  METRIC(LINKS, "ibmond_port_obstacle_code"), MIB(4, 47), OEM_PROPERTY("Obstacle/Code") },

	{ READING(FLAG, "internal", "Whether the port has no cage, as on a backplane."),
	  FIELD(itself, port, is_internal), .label = "internal", MIB(4, 31),
	  OEM_PROPERTY("Internal") },
	{ READING(FLAG, "on_fabric", "False for Ethernet, a hypervisor's virtual function or an"
	  " NVSwitch bridge, which raise no alarm."), .get = get_on_fabric, MIB(4, 35),
	  OEM_PROPERTY("OnFabric") },
	{ READING(NUMBER, "faceplate", "The port's number on the front of its module."),
	  FIELD(itself, port, faceplate), MIB(4, 32),
	  .redfish = "Location/PartLocation/LocationOrdinalValue" },
	{ READING(TEXT, "own_label", "What the device calls the port, such as 1/32/2."),
	  .title = "Own label", FIELD(slow_status_of, slow_status, label),
	  MIB(4, 37), OEM_PROPERTY("Label") },
	{ READING(TEXT, "device", "The name of the port's chip."), FIELD(chip_of, chip, name),
	  MIB(4, 2) },
	{ READING(TEXT, "chassis", "The name of the port's chassis."),
	  FIELD(chassis_of, chassis, name), .label = "chassis" },
	{ READING(TEXT, "source", "The source that reads the port."), FIELD(view_of, view, name),
	  .label = "source" },

	{ READING(GUID, "peer.guid", "The node GUID of the device at the far end."),
	  FIELD(peer_chip_of, chip, identity.guid), .label = "peer_guid", MIB(4, 20),
	  OEM_PROPERTY("Peer/NodeGUID") },
	{ READING(NUMBER, "peer.port", "The number of the port at the far end."),
	  FIELD(peer_of, port, number), .label = "peer_port", MIB(4, 21),
	  OEM_PROPERTY("Peer/PortNumber") },
	{ READING(TEXT, "peer.name", "The name of the device at the far end."),
	  FIELD(peer_chip_of, chip, name), .label = "peer_device", MIB(4, 22),
	  .mib_empty_if_unknown = true, OEM_PROPERTY("Peer/Name") },
	{ READING(TEXT, "peer.port_name", "The faceplate name of the port at the far end."),
	  FIELD(peer_of, port, name), OEM_PROPERTY("Peer/PortName") },

	{ READING(REAL, "sent.bits_per_second", "Data, averaged over the last two sweeps."),
	  .unit = "b/s", RATE(DIRECTION_TX, bits_per_second), MIB(4, 23), .mib_scale = 1e-3,
	  .redfish = METRICS_OEM_PATH "TXRate/BitsPerSecond" },
	{ READING(REAL, "received.bits_per_second", "Data, averaged over the last two sweeps."),
	  .unit = "b/s", RATE(DIRECTION_RX, bits_per_second), MIB(4, 24), .mib_scale = 1e-3,
	  .redfish = METRICS_OEM_PATH "RXRate/BitsPerSecond" },
	{ READING(REAL, "sent.packets_per_second", "Packets, averaged over the same time."),
	  RATE(DIRECTION_TX, packets_per_second), MIB(4, 25),
	  .redfish = METRICS_OEM_PATH "TXRate/FramesPerSecond" },
	{ READING(REAL, "received.packets_per_second", "Packets, averaged over the same time."),
	  RATE(DIRECTION_RX, packets_per_second), MIB(4, 26),
	  .redfish = METRICS_OEM_PATH "RXRate/FramesPerSecond" },
	{ READING(REAL, "sent.utilization", "The share of the link's data rate."), .unit = "%",
	  .get = get_utilization, .which = DIRECTION_TX, MIB(4, 27), .mib_scale = 100,
	  .redfish = METRICS_OEM_PATH "TXRate/UtilizationPercent" },
	{ READING(REAL, "received.utilization", "The share of the link's data rate."), .unit = "%",
	  .get = get_utilization, .which = DIRECTION_RX, MIB(4, 28), .mib_scale = 100,
	  .redfish = METRICS_OEM_PATH "RXRate/UtilizationPercent" },
	{ READING(REAL, "sent.lost_gbps", "The bandwidth lost by waiting to send, from PortXmitWait."),
	  .unit = "Gb/s", .title = "Lost by waiting", .get = get_lost_gbps,
	  METRIC(TRAFFIC, "ibmond_port_transmit_lost_bytes_per_second"), .metric_scale = 1e9 / 8,
	  MIB(4, 33), .mib_scale = 1e6, .redfish = METRICS_OEM_PATH "TXLostGbps" },
	{ READING(REAL, "sent.lost_percent", "The share of the link's data rate lost by waiting."),
	  .unit = "%", .title = "Share lost by waiting", .get = get_lost_percent,
	  METRIC(TRAFFIC, "ibmond_port_transmit_lost_ratio"), .metric_scale = 0.01, MIB(4, 34),
	  .mib_scale = 100, .redfish = METRICS_OEM_PATH "TXLostPercent" },

	{ READING(TIME, "counters_read", "When the main counters were last read."), .get = get_time,
	  .which = COUNTERS_READ_AT, .redfish = METRICS_OEM_PATH "ReadingTime" },
	{ READING(TIME, "details_read", "When the detailed counters were last read."),
	  .get = get_time, .which = DETAILS_READ_AT,
	  .redfish = METRICS_OEM_PATH "DetailReadingTime" },
	{ READING(TIME, "discontinuity", "When a total may have gone back, after a crash."),
	  .get = get_time, .which = DISCONTINUITY_AT,
	  .redfish = METRICS_OEM_PATH "DiscontinuityTime" },

	{ READING(RATIO, "bit_error_rates.Raw", "Errors per bit before error correction."),
	  .title = "Raw bit error rate", ERROR_RATE(RATE_RAW),
	  METRIC(ERRORS, "ibmond_port_raw_bit_error_ratio"), MIB(15, 1),
	  .redfish = METRICS_OEM_PATH "BitErrorRates/Raw" },
	{ READING(RATIO, "bit_error_rates.Effective", "Errors per bit after error correction."),
	  .title = "Bit error rate", ERROR_RATE(RATE_EFFECTIVE),
	  METRIC(ERRORS, "ibmond_port_effective_bit_error_ratio"), MIB(15, 2),
	  .redfish = METRICS_OEM_PATH "BitErrorRates/Effective" },
	{ READING(RATIO, "bit_error_rates.Symbol", "Symbol errors per bit."),
	  .title = "Symbol error rate", ERROR_RATE(RATE_SYMBOL),
	  METRIC(ERRORS, "ibmond_port_symbol_bit_error_ratio"), MIB(15, 3),
	  .redfish = METRICS_OEM_PATH "BitErrorRates/Symbol" },

	{ READING(NUMBER, "physical.window_milliseconds", "The time that the recent rates cover."),
	  .unit = "ms", PHY(window), MIB(17, 1), .mib_scale = 1e-3, PHY_PROPERTY("WindowSeconds"),
	  .redfish_scale = 1e-3 },
	{ READING(RATIO, "physical.raw_rate", "Recent errors per bit, before error correction."),
	  .title = "Recent raw error rate", PHY(rates[RATE_RAW]),
	  METRIC(ERRORS, "ibmond_port_recent_raw_bit_error_ratio"), MIB(17, 2),
	  PHY_PROPERTY("RawBitErrorRate") },
	{ READING(RATIO, "physical.effective_rate", "Recent errors per bit, after error correction."),
	  .title = "Recent effective error rate", PHY(rates[RATE_EFFECTIVE]),
	  METRIC(ERRORS, "ibmond_port_recent_effective_bit_error_ratio"), MIB(17, 3),
	  PHY_PROPERTY("EffectiveBitErrorRate") },
	{ READING(RATIO, "physical.symbol_rate", "Recent errors per bit, after retransmission too."),
	  .title = "Recent symbol error rate", PHY(rates[RATE_SYMBOL]),
	  METRIC(ERRORS, "ibmond_port_recent_symbol_bit_error_ratio"), MIB(17, 4),
	  PHY_PROPERTY("SymbolBitErrorRate") },
	{ READING(REAL, "physical.fec_tail", "The most symbol errors in one recent FEC block."),
	  .title = "Most errors in a block", .only_if = phy_of, .get = get_fec_tail,
	  METRIC(ERRORS, "ibmond_port_fec_tail_symbols"), MIB(17, 5), PHY_PROPERTY("FECTail") },
	{ READING(NUMBER, "physical.fec_correctable", "The most that FEC can correct in a block."),
	  .title = "FEC can correct", PHY(bins.correctable),
	  METRIC(DETAILS, "ibmond_port_fec_correctable_symbols"), MIB(17, 6),
	  PHY_PROPERTY("FECCorrectable") },
	{ READING(TOTAL, "physical.corrected_blocks", "Blocks that FEC has corrected."),
	  .title = "Corrected blocks", PHY_TOTAL(PHY_CORRECTED_BLOCKS),
	  METRIC(DETAILS, "ibmond_port_fec_corrected_blocks_total"), MIB(17, 7),
	  PHY_PROPERTY("CorrectedBlocks") },
	{ READING(TOTAL, "physical.uncorrectable_blocks", "Blocks that FEC could not correct."),
	  .title = "Uncorrectable blocks", PHY_TOTAL(PHY_UNCORRECTABLE_BLOCKS),
	  METRIC(DETAILS, "ibmond_port_fec_uncorrectable_blocks_total"), MIB(17, 8),
	  PHY_PROPERTY("UncorrectableBlocks") },
	{ READING(TOTAL, "physical.retransmissions", "Times that the port has had to send again."),
	  .title = "Retransmissions", PHY_TOTAL(PHY_RETRANSMISSIONS),
	  METRIC(DETAILS, "ibmond_port_retransmissions_total"), MIB(17, 9),
	  PHY_PROPERTY("Retransmissions") },
	{ READING(TOTAL, "physical.recoveries", "Times that the link has recovered without a drop."),
	  .title = "Recoveries", PHY_TOTAL(PHY_RECOVERIES),
	  METRIC(DETAILS, "ibmond_port_physical_recoveries_total"), MIB(17, 10),
	  PHY_PROPERTY("Recoveries") },
	{ 0 },
};
/* clang-format on */

HOLDER(cage_of, reader_cable(of.reader, of.port))
HOLDER(module_of, reader_module(of.reader, of.port))
/* A dump has what ibdiagnet made of the module's memory, and not the checksums. */
HOLDER(if_memory_read,
       view_is_dump(reader_view_of(of.reader, of.port->chip)) ? NULL : module_of(of))
HOLDER(verdict_of, reader_cable_verdict(of.reader, of.port))

GETTER(get_plugged, cage_of(of) ? whole_value(module_of(of) != NULL) : UNKNOWN_VALUE)

static const void *cage_ever_read(struct subject of)
{
	const struct cable *cable = reader_cable(of.reader, of.port);

	return cable ? cable : reader_last_cable(of.reader, of.port);
}

/* Without the firmware's verdict, "within budget" needs both the draw and the budget. */
static struct reading_value get_over_budget(struct subject of)
{
	const struct cable *module = module_of(of);
	const struct cable_verdict *verdict = verdict_of(of);

	return verdict->over_budget || !isnan(module->max_watts + verdict->budget_watts)
		       ? whole_value(verdict->over_budget)
		       : UNKNOWN_VALUE;
}

static struct reading_value get_monitor(struct subject of)
{
	const struct cable *module = module_of(of);

	return module->monitors ? real_value(cable_monitor_value(module->monitors, of.which, 0))
				: UNKNOWN_VALUE;
}

static const char *const cage_state_names[CAGE_PLUGGED + 1] = { "Unknown", "Empty", "Plugged" };

/* clang-format off */
#define CAGE(member) .only_if = cage_of, FIELD(cage_of, cable, member)
#define VERDICT(member) .only_if = cage_of, FIELD(verdict_of, cable_verdict, member)
#define MODULE(member) .only_if = module_of, FIELD(module_of, cable, member)

const struct reading_desc cable_readings[] = {
	{ READING(CHOICE, "state", "Whether the cage is empty."), CHOICES(cage_state_names),
	  .only_if = cage_ever_read, FIELD(cage_of, cable, state), MIB(12, 1) },
	{ READING(FLAG, "plugged", "Whether the cage holds a module."), .get = get_plugged },
	{ READING(CHOICE, "health", "The module's health."), AS_HEALTH, .only_if = cage_ever_read,
	  FIELD(verdict_of, cable_verdict, health), METRIC(CABLES, "ibmond_cable_health"),
	  MIB(12, 2) },
	{ READING(NUMBER, "cage", "The number of the cage on its chip. Ports may share one."),
	  CAGE(cage), MIB(12, 3), OEM_PROPERTY("Module/Cage") },
	/* "None" counts as unknown: firmware that reports no fault may have no way to. */
	{ READING(CHOICE, "firmware_verdict", "The fault that the firmware reports in the module."),
	  CHOICES(cage_fault_names), CAGE(fault), MIB(12, 4),
	  OEM_PROPERTY("Module/FirmwareFault") },
	{ READING(REAL, "budget_watts", "The most that the cage can give."), .unit = "W",
	  VERDICT(budget_watts), METRIC(CABLES, "ibmond_cable_power_budget_watts"), MIB(12, 5),
	  .mib_scale = 1000, OEM_PROPERTY("Module/PowerBudgetWatts") },
	{ READING(CHOICE, "budget_source", "What the budget is taken from."),
	  CHOICES(budget_source_names), VERDICT(budget_source), MIB(12, 6),
	  OEM_PROPERTY("Module/PowerBudgetSource") },
	{ READING(CHOICE, "form", "The module's form factor."), CHOICES(cable_form_names),
	  MODULE(form), .label = "form", MIB(12, 7), OEM_PROPERTY("Module/FormFactor") },
	{ READING(CHOICE, "medium", "What carries the signal."), CHOICES(cable_medium_names),
	  MODULE(medium), .label = "medium", MIB(12, 8), OEM_PROPERTY("Module/Medium") },
	{ READING(TEXT, "vendor", "The module's vendor."), MODULE(vendor), .label = "vendor",
	  MIB(12, 9), .redfish = "SFP/Manufacturer" },
	{ READING(TEXT, "part_number", "The module's part number."), MODULE(part_number),
	  .label = "part_number", MIB(12, 10), .redfish = "SFP/PartNumber" },
	{ READING(TEXT, "revision", "The module's revision."), MODULE(revision), MIB(12, 11),
	  .redfish = "SFP/Version" },
	{ READING(TEXT, "serial", "The module's serial number."), .title = "Serial", MODULE(serial),
	  .label = "serial", MIB(12, 12), .redfish = "SFP/SerialNumber" },
	{ READING(TEXT, "date", "When the module was made, as YYMMDD."), MODULE(date),
	  .redfish = "SFP/DateCode" },
	{ READING(REAL, "length_metres", "The cable's length, or a transceiver's reach."),
	  .unit = "m", MODULE(length_metres), METRIC(CABLES, "ibmond_cable_length_meters"),
	  MIB(12, 13), .mib_scale = 100, OEM_PROPERTY("Module/LengthMeters") },
	{ READING(NUMBER, "wavelength_nm", "The wavelength of the module's lasers."), .unit = "nm",
	  MODULE(wavelength_nm), MIB(12, 14),
	  .redfish = "Metrics/Transceivers/0/WavelengthNanometers" },
	{ READING(FLAG, "bad_checksum", "If true, what that checksum covers is unknown."),
	  .only_if = module_of, FIELD(if_memory_read, cable, bad_checksum), MIB(12, 15),
	  OEM_PROPERTY("Module/BadChecksum") },
	{ READING(NUMBER, "power_class", "From 1 to 8. Its watts depend on the form factor."),
	  MODULE(power_class), MIB(12, 16), OEM_PROPERTY("Module/PowerClass") },
	{ READING(REAL, "max_watts", "The most that the module may draw."), .unit = "W",
	  MODULE(max_watts), METRIC(CABLES, "ibmond_cable_max_power_watts"), MIB(12, 17),
	  .mib_scale = 1000, OEM_PROPERTY("Module/MaxPowerWatts") },
	{ READING(FLAG, "over_budget", "Whether the module asks for more than the cage can give."),
	  .only_if = module_of, .get = get_over_budget, MIB(12, 18),
	  OEM_PROPERTY("Module/OverBudget") },
	{ READING(SIGNED, "celsius", "The module's temperature."), .unit = "C",
	  .only_if = module_of, .get = get_monitor, .which = MONITOR_TEMPERATURE,
	  METRIC(CABLES, "ibmond_cable_temperature_celsius"), MIB(12, 19), .mib_scale = 10,
	  .redfish = "EnvironmentMetrics/TemperatureCelsius/Reading" },
	{ READING(SIGNED, "volts", "The module's supply voltage."), .unit = "V",
	  .only_if = module_of, .get = get_monitor, .which = MONITOR_VOLTAGE,
	  METRIC(CABLES, "ibmond_cable_voltage_volts"), MIB(12, 20), .mib_scale = 1000,
	  .redfish = "EnvironmentMetrics/Voltage/Reading" },
	{ READING(CHOICE, "rated_speed", "The fastest InfiniBand speed that the module claims."),
	  CHOICES(speed_names), MODULE(rated_speed), MIB(12, 21),
	  OEM_PROPERTY("Module/RatedSpeed") },
	{ READING(TIME, "module_read", "When the module was last read."), .title = "Module read",
	  MODULE(stamp.at), OEM_PROPERTY("Module/ReadingTime") },
	{ 0 },
};
/* clang-format on */
