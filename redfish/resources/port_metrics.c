/* Counters and rates. counter_descs says which have a standard property; the rest are Oem. */
#include "model/snapshot/lists_json.h"
#include "redfish/resources/device.h"
#include "redfish/resources/resources.h"
#include "redfish/resources/transceivers.h"

static const char *lane_counter_name(size_t counter)
{
	return lane_counter_descs[counter].name;
}

static const char *oem_counter_name(size_t counter)
{
	return counter_descs[counter].redfish ? NULL : counter_descs[counter].name;
}

static const struct oem_property lane_properties[] = {
	{ OEM(INTEGER, "VL", "The number of the virtual lane.") },
	{ OEM(TEXT, "SaturatedCounters", "Its counters that have stopped at their maximum."),
	  .is_list = true },
};

static const struct oem_type oem_lane = {
	OEM_TYPE("VirtualLane", lane_properties),
	.counter_name = lane_counter_name,
	.counter_count = LANE_COUNTER_COUNT,
};

static const struct oem_type oem_tx_rate = {
	.name = "Rate", OEM_READINGS(port_readings, METRICS_OEM_PATH "TXRate/")
};
static const struct oem_type oem_rx_rate = {
	.name = "Rate", OEM_READINGS(port_readings, METRICS_OEM_PATH "RXRate/")
};

static const struct oem_type oem_error_rates = {
	.name = "BitErrorRates", OEM_READINGS(port_readings, METRICS_OEM_PATH "BitErrorRates/")
};

static const struct oem_property bin_properties[] = {
	{ OEM(INTEGER, "From", "The fewest symbol errors of a block in this bin.") },
	{ OEM(INTEGER, "To", "The most.") },
	{ OEM(NUMBER, "Blocks", "How many such blocks were received in the window.") },
};

static const struct oem_type oem_bin = { OEM_TYPE("FECBin", bin_properties) };

static const struct oem_property physical_properties[] = {
	{ OEM(NUMBER, "LaneBitErrorRates", "The recent raw rate of each lane."), .is_list = true },
	{ OEM(OBJECT, "FECHistogram", "Recent blocks, by how many errors each had."),
	  .type = &oem_bin, .is_list = true },
};

static const struct oem_type oem_physical = {
	OEM_TYPE("Physical", physical_properties),
	OEM_READINGS(port_readings, METRICS_OEM_PATH "Physical/"),
};

static const struct oem_property port_properties[] = {
	{ OEM(TEXT, "SaturatedCounters",
	      "The counters whose hardware has stopped at its maximum. Their totals are too low."),
	  .is_list = true },
	{ OEM(OBJECT, "TXRate", "The traffic that the port sends."), .type = &oem_tx_rate },
	{ OEM(OBJECT, "RXRate", "The traffic that it receives."), .type = &oem_rx_rate },
	{ OEM(OBJECT, "BitErrorRates", "By the firmware, since its counters were last cleared."),
	  .type = &oem_error_rates },
	{ OEM(OBJECT, "Physical", "What error correction has had to do."), .type = &oem_physical },
	{ OEM(OBJECT, "VirtualLanes", "Totals for each virtual lane in operation."),
	  .type = &oem_lane, .is_list = true },
	{ OEM(COUNTS, "HardwareCounters", "The driver's hw_counters for a local port, as read.") },
};

const struct oem_type oem_port_metrics = {
	OEM_TYPE("PortMetrics", port_properties),
	OEM_READINGS(port_readings, METRICS_OEM_PATH),
	.counter_name = oem_counter_name,
	.counter_count = COUNTER_COUNT,
};

static const struct oem_property adapter_properties[] = {
	{ OEM(COUNTS, "HardwareCounters", "The driver's hw_counters for the device, as read.") },
};

const struct oem_type oem_adapter_metrics = { OEM_TYPE("AdapterMetrics", adapter_properties) };

static json_t *lane_object(struct lane_total lane)
{
	json_t *object = oem_object(&oem_lane);
	json_t *saturated = json_array();

	for (enum lane_counter c = 0; c < LANE_COUNTER_COUNT; c++) {
		if (!(lane.known >> c & 1))
			continue;
		oem_set(object, lane_counter_name(c), json_count(lane.totals[c]));
		if (lane.saturated >> c & 1)
			json_array_append_new(saturated, json_string(lane_counter_name(c)));
	}
	oem_set(object, "VL", json_integer(lane.lane));
	oem_set(object, "SaturatedCounters", saturated);
	return object;
}

static json_t *lane_list(const struct lane_totals *lanes)
{
	json_t *list = lanes ? json_array() : json_null();

	for (size_t i = 0; i < lanes_count(lanes); i++)
		json_array_append_new(list, lane_object(lanes_at(lanes, i)));
	return list;
}

static json_t *physical_object(const struct reader *reader, const struct port *port)
{
	const struct phy_status *phy = reader_phy(reader, port);

	if (!phy)
		return json_null();

	json_t *object = oem_readings(&oem_physical, reader, port);

	oem_set(object, "LaneBitErrorRates", lane_rates_json(phy));
	oem_set(object, "FECHistogram", fec_histogram_json(phy));
	return object;
}

static json_t *driver_counters(const struct driver_counters *counters)
{
	return counters ? driver_counters_json(counters) : json_null();
}

static json_t *counter_value(const struct reader *reader, const struct port *port,
			     enum counter counter)
{
	uint64_t total;

	return reader_counter(reader, port, counter, &total) ? json_count(total) : json_null();
}

json_t *build_port_metrics(const struct target *target)
{
	const struct reader *reader = target->reader;
	const struct port *port = target_fleet_port(target);
	json_t *metrics = resource_new(target, "Counters of " PORT_TITLE_FORMAT, PORT_TITLE(port));

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (counter_descs[c].redfish)
			put_path(metrics, counter_descs[c].redfish, counter_value(reader, port, c));
	put(metrics, "Transceivers", transceiver_metrics(reader, port));

	json_t *oem = oem_attach(metrics, &oem_port_metrics);

	for (enum counter c = 0; c < COUNTER_COUNT; c++)
		if (oem_counter_name(c))
			oem_set(oem, oem_counter_name(c), counter_value(reader, port, c));
	oem_set(oem, "SaturatedCounters", saturated_json(reader, port));
	oem_read(oem, &oem_port_metrics, reader, port);
	oem_set(oem, "TXRate", oem_readings(&oem_tx_rate, reader, port));
	oem_set(oem, "RXRate", oem_readings(&oem_rx_rate, reader, port));
	if (reader_error_rates(reader, port))
		oem_set(oem, "BitErrorRates", oem_readings(&oem_error_rates, reader, port));
	oem_set(oem, "Physical", physical_object(reader, port));
	oem_set(oem, "VirtualLanes", lane_list(reader_lanes(reader, port)));
	oem_set(oem, "HardwareCounters",
		driver_counters(reader_port_driver_counters(reader, port)));
	return metrics;
}

json_t *build_adapter_metrics(const struct target *target)
{
	if (!target->chip->inventory)
		return NULL;

	json_t *metrics = resource_new(target, "Counters of %s", target->chip->name);

	oem_set(oem_attach(metrics, &oem_adapter_metrics), "HardwareCounters",
		driver_counters(reader_chip_driver_counters(target->reader, target->chip)));
	return metrics;
}
