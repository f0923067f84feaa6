#include "model/objects/cable.h"

#include "model/objects/sensor_limits.h"

const char *const cage_fault_names[CAGE_FAULT_COUNT] = {
	"None", "PowerBudgetExceeded", "BadEEPROM", "Unsupported", "TooHot", "Shorted", "Other",
};
const char *const cable_form_names[CABLE_FORM_COUNT] = {
	"Unknown", "QSFP", "QSFP+", "QSFP28", "QSFP-DD", "OSFP", "QSFP-CMIS", "CXP", "SFP",
};
const char *const cable_medium_names[CABLE_MEDIUM_COUNT] = {
	"Unknown", "PassiveCopper", "ActiveCopper", "ActiveOptical", "Transceiver",
};
const char *const monitor_names[MONITOR_COUNT] = { "Temperature", "Voltage", "RXPower", "TXPower",
						   "Bias" };
const char *const monitor_units[MONITOR_COUNT] = { "C", "V", "mW", "mW", "mA" };
const char *const budget_source_names[BUDGET_SOURCE_COUNT] = { "None", "Device", "Model",
							       "Configuration" };

struct cable cable_unknown(void)
{
	return (struct cable){ .max_watts = NAN, .device_budget_watts = NAN, .length_metres = NAN };
}

float cable_monitor_value(const struct cable_monitors *monitors, enum monitor monitor,
			  unsigned lane)
{
	return monitor < MONITOR_RX_POWER && lane ? NAN : monitors->values[monitor][lane];
}

enum health cable_worst_lane(const struct cable *cable, unsigned lane_mask, enum monitor monitor,
			     enum health before, unsigned *worst_lane)
{
	unsigned lanes = monitor < MONITOR_RX_POWER ? 1 : lane_mask;
	enum health worst = HEALTH_UNKNOWN;

	for (unsigned lane = 0; cable->monitors && lane < CABLE_LANES; lane++) {
		float value = cable_monitor_value(cable->monitors, monitor, lane);
		float margin = monitor == MONITOR_TEMPERATURE ? TEMPERATURE_MARGIN
							      : value * RELATIVE_MARGIN;
		enum health health = sensor_limits_health(value, cable->monitors->limits[monitor],
							  before, margin);

		if ((lanes & 1U << lane) && health > worst) {
			worst = health;
			*worst_lane = lane;
		}
	}
	return worst;
}

float cable_least_light(const struct cable *cable, unsigned lane_mask, enum monitor monitor,
			unsigned *lane)
{
	float least = NAN;

	for (unsigned each = 0; cable->monitors && each < CABLE_LANES; each++) {
		float value = cable_monitor_value(cable->monitors, monitor, each);

		if (!(lane_mask & 1U << each) || isnan(value) || value >= least)
			continue;
		least = value;
		if (lane)
			*lane = each;
	}
	return least;
}

float dbm_of(float milliwatts)
{
	return milliwatts < 1e-4F ? -40 : 10 * log10f(milliwatts);
}
