#include "model/alarm.h"

const char *const health_names[HEALTH_COUNT] = { "Unknown", "OK", "Warning", "Critical" };

const struct alarm_desc alarm_descs[ALARM_KIND_COUNT] = {
	[ALARM_LINK_DOWN] = {
		"link_down", "link_up", HEALTH_WARNING,
		"Check that both ends have power, then reseat or replace the cable.",
	},
	[ALARM_DEVICE_UNREACHABLE] = {
		"device_unreachable", "device_reachable", HEALTH_CRITICAL,
		"If its links are down, check its power and cables. If they are up, check the keys "
		"in key_dir, then restart the device.",
	},
	[ALARM_NEIGHBOR_SILENT] = {
		"neighbor_silent", "neighbor_answers", HEALTH_WARNING,
		"Check that guid2mkey and neighbors in key_dir are readable and come from the "
		"current subnet manager.",
	},
	[ALARM_COUNTERS_UNAVAILABLE] = {
		"counters_unavailable", "counters_available", HEALTH_WARNING,
		"Check that this host is a full member of the partition given by pkey, that "
		"guid2pmkey in key_dir is current, and that the subnet manager routes to the device.",
	},
	[ALARM_COUNTER_SATURATED] = {
		"counter_saturated", "counter_counting", HEALTH_WARNING,
		"Clear the counter with perfquery -R, or set clear_counters = yes.",
	},
	[ALARM_FOUND_SATURATED] = {
		"counters_found_saturated", "counters_counting", HEALTH_WARNING,
		"Clear the counters with perfquery -R, or set clear_counters = yes.",
	},
	[ALARM_COLLECTOR_BLOCKED] = {
		"collector_blocked", "collector_running", HEALTH_CRITICAL,
		"Check that the adapter's driver and ib_umad are loaded, and that ibmond's user may "
		"open the device.",
	},
};
