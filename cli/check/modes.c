#include "cli/check/modes.h"

#include <string.h>

#include "cli/check/mib.h"
#include "util/macros.h"
#include "util/patterns.h"

/* clang-format off */
const struct figure_desc figure_descs[FIGURE_COUNT] = {
	[FIGURE_PORTS_UP] = { "ports_up", "", "port up", "ports up", "ports", CHASSIS_PORTS_UP, 1 },
	[FIGURE_SUPPLIES] = { "supplies", "", "supply working", "supplies working", "supplies",
			      CHASSIS_SUPPLIES, 1 },
	[FIGURE_FANS] = { "fans", "", "fan working", "fans working", "fans", CHASSIS_FANS, 1 },
	[FIGURE_TEMPERATURE] = { "temperature", "", "C at the hottest", "C at the hottest",
				 "temperatures", CHASSIS_HOTTEST, 10 },
	[FIGURE_CABLES] = { "cables", "", "cable module", "cable modules", "cable modules",
			    CHASSIS_CABLES, 1 },
	[FIGURE_SWITCHES] = { "switches", "", "switch chip", "switch chips", NULL,
			      SOURCE_SWITCHES, 1 },
	[FIGURE_ADAPTERS] = { "adapters", "", "adapter", "adapters", NULL, SOURCE_ADAPTERS, 1 },
	[FIGURE_UNREACHABLE] = { "unreachable", "", "unreachable", "unreachable", NULL,
				 SOURCE_UNREACHABLE, 1 },
	[FIGURE_LINKS] = { "links", "", "link up", "links up", NULL, SOURCE_LINKS, 1 },
	[FIGURE_DATA_AGE] = { "data_age", "s", "s since the last sweep", "s since the last sweep",
			      NULL, SOURCE_DATA_AGE, 1000 },
	[FIGURE_ALARMS] = { "alarms", "", "alarm", "alarms", NULL, 0, 1 },
};

/* Kinds that concern supplies in one alarm and fans in another. */
#define OF_EITHER_GROUP "part_removed redundancy_lost capacity_insufficient"

#define ONLY(figure) FIGURE_BIT(figure), figure, .needs_measure = true

const struct mode_desc mode_descs[MODE_COUNT] = {
	[MODE_ALL] = { "all", "*", ~FIGURE_BIT(FIGURE_DATA_AGE), FIGURE_ALARMS,
		       .judges_loss = true },
	[MODE_LINKS] = { "links",
			 "device_unreachable link_down host_links_down link_stuck_in_init "
			 "link_flapping link_degraded link_missing link_miswired peer_changed "
			 "neighbor_silent no_master_sm",
			 FIGURE_BIT(FIGURE_PORTS_UP) | FIGURE_BIT(FIGURE_LINKS), FIGURE_PORTS_UP,
			 .judges_loss = true },
	[MODE_ERRORS] = { "errors",
			  "link_errors bit_error_rate congestion counter_saturated "
			  "counters_found_saturated counters_unavailable",
			  FIGURE_BIT(FIGURE_PORTS_UP), FIGURE_ALARMS },
	[MODE_POWER] = { "power", "supply_* sensor_out_of_range", ONLY(FIGURE_SUPPLIES) },
	[MODE_FANS] = { "fans", "fan_*", ONLY(FIGURE_FANS) },
	[MODE_TEMPERATURE] = { "temperature", "temperature_*", ONLY(FIGURE_TEMPERATURE) },
	[MODE_CABLES] = { "cables", "cable_*", ONLY(FIGURE_CABLES) },
	[MODE_ALIVE] = { "alive", NULL, FIGURE_BIT(FIGURE_DATA_AGE), FIGURE_DATA_AGE,
			 .judges_loss = true },
};
/* clang-format on */

enum mode mode_named(const char *name)
{
	enum mode mode = 0;

	while (mode < MODE_COUNT && strcmp(mode_descs[mode].name, name) != 0)
		mode++;
	return mode;
}

bool mode_covers(enum mode mode, const char *kind, long parts)
{
	if ((mode == MODE_POWER || mode == MODE_FANS) && patterns_match(OF_EITHER_GROUP, kind))
		return parts == (mode == MODE_POWER ? IS_SUPPLIES : IS_FANS);
	return patterns_match(mode_descs[mode].kinds, kind);
}

bool kind_is_blindness(const char *kind)
{
	return patterns_match("local_port_down collector_blocked collector_stale", kind);
}

size_t kind_precedence(const char *kind)
{
	static const char *const order[] = {
		"device_unreachable local_port_down collector_blocked",
		"link_down supply_* fan_* module_failed part_removed cable_fault",
		"link_* temperature_* cable_*",
	};
	size_t place = 0;

	while (place < ARRAY_SIZE(order) && !patterns_match(order[place], kind))
		place++;
	return place;
}
