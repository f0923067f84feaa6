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
	[ALARM_LINK_DEGRADED] = {
		"link_degraded", "link_restored", HEALTH_WARNING,
		"Reseat the cable at both ends, and check that it is rated for this speed.",
	},
	[ALARM_MANAGEMENT_UNREACHABLE] = {
		"management_unreachable", "management_reachable", HEALTH_WARNING,
		"Check the address and the credentials in its [chassis] section, and the management network.",
	},
	[ALARM_MIXED_BOARDS] = {
		"mixed_boards", "boards_match", HEALTH_WARNING,
		"Fit boards of one speed; the slower ones hold back the backplane.",
	},
	[ALARM_SUPPLY_FAILED] = {
		"supply_failed", "supply_working", HEALTH_WARNING,
		"Check its cord and its feed, then replace the supply.",
	},
	[ALARM_SUPPLY_UNPOWERED] = {
		"supply_unpowered", "supply_powered", HEALTH_WARNING,
		"Check its cord, its socket and the breaker.",
	},
	[ALARM_FAN_FAILED] = {
		"fan_failed", "fan_working", HEALTH_WARNING,
		"Replace the fan unit.",
	},
	[ALARM_FAN_OUT_OF_RANGE] = {
		"fan_out_of_range", "fan_in_range", HEALTH_WARNING,
		"Check for blocked airflow, then replace the fan unit.",
	},
	[ALARM_MODULE_FAILED] = {
		"module_failed", "module_working", HEALTH_WARNING,
		"Reseat the module, then replace it.",
	},
	[ALARM_PART_REMOVED] = {
		"part_removed", "part_inserted", HEALTH_WARNING,
		"Put it back, or push it fully home.",
	},
	[ALARM_REDUNDANCY_LOST] = {
		"redundancy_lost", "redundancy_restored", HEALTH_WARNING,
		"Mend what has failed before the next fault takes the chassis down.",
	},
	[ALARM_INSUFFICIENT] = {
		"capacity_insufficient", "capacity_sufficient", HEALTH_CRITICAL,
		"Restore supplies or fans at once; the chassis may shut boards down.",
	},
	[ALARM_TEMPERATURE_WARNING] = {
		"temperature_warning", "temperature_normal", HEALTH_WARNING,
		"Check the fans, the direction of airflow and the air at the intake.",
	},
	[ALARM_TEMPERATURE_CRITICAL] = {
		"temperature_critical", "temperature_safe", HEALTH_CRITICAL,
		"Restore cooling at once; the firmware may shut the device down.",
	},
	[ALARM_SENSOR_OUT_OF_RANGE] = {
		"sensor_out_of_range", "sensor_in_range", HEALTH_WARNING,
		"Check the supply that it belongs to, and its feed.",
	},
	[ALARM_CABLE_OVER_BUDGET] = {
		"cable_over_budget", "cable_within_budget", HEALTH_WARNING,
		"Move the cable to a port that can power it, or use one of a lower power class.",
	},
	[ALARM_CABLE_FAULT] = {
		"cable_fault", "cable_accepted", HEALTH_CRITICAL,
		"Reseat the cable, then replace it with a supported one.",
	},
	[ALARM_CABLE_ENVIRONMENT] = {
		"cable_environment", "cable_environment_normal", HEALTH_WARNING,
		"Check the airflow at the cages, then replace the module.",
	},
	[ALARM_CABLE_LIGHT] = {
		"cable_light", "cable_light_normal", HEALTH_WARNING,
		"Clean the connectors and look for a tight bend, then replace the cable.",
	},
};
