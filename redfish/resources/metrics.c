#include "redfish/resources/metrics.h"

#include <string.h>

#include "util/text.h"

#define PORT(its_subject, its_form, member)                                                        \
	.family = OF_PORTS, .subject = HISTORY_##its_subject, .form = FORM_##its_form,             \
	.offset = offsetof(struct port_history, member)
#define SENSOR(kind, member)                                                                       \
	.family = OF_SENSORS, .subject = SENSOR_##kind,                                            \
	.offset = offsetof(struct sensor_history, member), .property = "#/Reading"
#define OF_PORT(path) .property = "#/Oem/Ibmond/" path
#define OF_METRICS(path) .property = "/Metrics#/Oem/Ibmond/" path

/* clang-format off */
static const struct metric table[] = {
	{ "ObservedSeconds", "For how long the link's state was known.", "s", "Summation",
	  PORT(LOAD, SECONDS, observed), OF_PORT("Condition") },
	{ "LinkBitsPerSecond", "The highest data rate that the link had.", "bit/s", "Maximum",
	  PORT(LOAD, REAL, link_rate), OF_PORT("DataRateGbps") },
	{ "TXBitsPerSecond", "What the port sent, on average.", "bit/s", "Average",
	  PORT(LOAD, REAL, mean[DIRECTION_TX]), OF_METRICS("TXRate/BitsPerSecond") },
	{ "TXPeakBitsPerSecond", "The most that it sent between two sweeps.", "bit/s", "Maximum",
	  PORT(LOAD, REAL, peak[DIRECTION_TX]), OF_METRICS("TXRate/BitsPerSecond") },
	{ "RXBitsPerSecond", "What the port received, on average.", "bit/s", "Average",
	  PORT(LOAD, REAL, mean[DIRECTION_RX]), OF_METRICS("RXRate/BitsPerSecond") },
	{ "RXPeakBitsPerSecond", "The most that it received between two sweeps.", "bit/s", "Maximum",
	  PORT(LOAD, REAL, peak[DIRECTION_RX]), OF_METRICS("RXRate/BitsPerSecond") },
	{ "TXLostBitsPerSecond", "The bandwidth lost by waiting to send, on average.", "bit/s",
	  "Average", PORT(LOAD, REAL, lost_mean), OF_METRICS("TXLostGbps") },
	{ "TXLostPeakBitsPerSecond", "The most that was lost between two sweeps.", "bit/s", "Maximum",
	  PORT(LOAD, REAL, lost_peak), OF_METRICS("TXLostGbps") },
	{ "CongestedSeconds", "For how long waiting cost a tenth of the link's rate or more.", "s",
	  "Summation", PORT(INCIDENTS, SECONDS, congested), OF_METRICS("TXLostGbps") },
	{ "DownSeconds", "For how long a port that has had a link was without one.", "s",
	  "Summation", PORT(LOAD, SECONDS, down), OF_PORT("Condition") },
	{ "DegradedSeconds", "For how long the link was slower than it should be.", "s",
	  "Summation", PORT(LOAD, SECONDS, degraded), OF_PORT("Degraded") },
	{ "Drops", "How often the link went down, also between two sweeps.", NULL, "Summation",
	  PORT(INCIDENTS, COUNT, drops), OF_PORT("Condition") },
	{ "RXLightMilliWatts", "The least light that any lane received.", "mW", "Minimum",
	  PORT(SIGNAL, REAL, rx_light), .property = "/Metrics#/Transceivers" },
	{ "TXLightMilliWatts", "The least light that any lane sent.", "mW", "Minimum",
	  PORT(SIGNAL, REAL, tx_light), .property = "/Metrics#/Transceivers" },
	{ "ModuleCelsius", "The highest temperature of the cable module.", "Cel", "Maximum",
	  PORT(SIGNAL, REAL, module_celsius),
	  .property = "/EnvironmentMetrics#/TemperatureCelsius/Reading" },
	{ "RawBitErrorRate", "The highest before error correction.", NULL, "Maximum",
	  PORT(SIGNAL, REAL, error_rates[RATE_RAW]), OF_METRICS("BitErrorRates/Raw") },
	{ "EffectiveBitErrorRate", "The highest after error correction.", NULL, "Maximum",
	  PORT(SIGNAL, REAL, error_rates[RATE_EFFECTIVE]), OF_METRICS("BitErrorRates/Effective") },
	{ "SymbolBitErrorRate", "The highest rate of symbol errors.", NULL, "Maximum",
	  PORT(SIGNAL, REAL, error_rates[RATE_SYMBOL]), OF_METRICS("BitErrorRates/Symbol") },

	{ "LaneBitErrorRate", "The highest raw rate of any lane.", NULL, "Maximum",
	  PORT(SIGNAL, REAL, worst_lane_rate), OF_METRICS("Physical/LaneBitErrorRates") },
	{ "FECTail", "The most symbol errors in one FEC block.", NULL, "Maximum",
	  PORT(SIGNAL, REAL, fec_tail), OF_METRICS("Physical/FECTail") },
	{ "CorrectedBlocks", "Blocks that FEC corrected.", NULL, "Summation",
	  PORT(SIGNAL, COUNT, phy_growth[PHY_CORRECTED_BLOCKS]),
	  OF_METRICS("Physical/CorrectedBlocks") },
	{ "UncorrectableBlocks", "Blocks that FEC could not correct.", NULL, "Summation",
	  PORT(SIGNAL, COUNT, phy_growth[PHY_UNCORRECTABLE_BLOCKS]),
	  OF_METRICS("Physical/UncorrectableBlocks") },
	{ "Retransmissions", "Times that the port had to send again.", NULL, "Summation",
	  PORT(SIGNAL, COUNT, phy_growth[PHY_RETRANSMISSIONS]),
	  OF_METRICS("Physical/Retransmissions") },
	{ "PhysicalRecoveries", "Recoveries of the link without a drop.", NULL, "Summation",
	  PORT(SIGNAL, COUNT, phy_growth[PHY_RECOVERIES]),
	  OF_METRICS("Physical/Recoveries") },
	{ "Celsius", "A temperature, on average.", "Cel", "Average", SENSOR(TEMPERATURE, mean) },
	{ "PeakCelsius", "A temperature at its highest.", "Cel", "Maximum",
	  SENSOR(TEMPERATURE, most) },
	{ "Watts", "Power, on average.", "W", "Average", SENSOR(POWER, mean) },
	{ "PeakWatts", "Power at its highest.", "W", "Maximum", SENSOR(POWER, most) },

	{ "ObservedPercent", "How much of the period was observed.", "%", "Average",
	  .family = OF_FINDINGS },
	{ "Findings", "How many there are, also beyond those that the report lists.", NULL,
	  "Summation", .family = OF_FINDINGS, .form = FORM_COUNT },
	{ "Events", "How many the report lists.", NULL, "Summation",
	  .family = OF_EVENTS, .form = FORM_COUNT },
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(table) + COUNTER_COUNT <= MOST_METRICS, "raise MOST_METRICS");

/* A counter's metric is its growth. The history keeps no counts of packets. */
size_t metrics_list(struct metric metrics[MOST_METRICS])
{
	size_t count = ARRAY_SIZE(table);

	memcpy(metrics, table, sizeof(table));
	for (enum counter c = 0; c < COUNTER_COUNT; c++) {
		const struct counter_desc *desc = &counter_descs[c];

		if (desc->class == COUNTS_PACKETS)
			continue;
		metrics[count] = (struct metric){ desc->name, desc->help,
						  desc->class == COUNTS_DATA ? "By" : NULL,
						  "Summation", PORT(LOAD, COUNT, growth) };
		metrics[count].offset += c * sizeof(uint64_t);
		if (desc->class == COUNTS_ERRORS)
			metrics[count].subject = HISTORY_INCIDENTS;
		text_format(metrics[count++].property, METRIC_PROPERTY_SIZE, "/Metrics#/%s%s",
			    desc->redfish ? "" : "Oem/Ibmond/",
			    desc->redfish ? desc->redfish : desc->name);
	}
	return count;
}
