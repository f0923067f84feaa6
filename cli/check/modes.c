#include "cli/check/modes.h"

#include <string.h>

#include "cli/check/mib.h"
#include "cli/check/rows.h"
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

#define ONLY(figure) FIGURE_BIT(figure), figure, .needs_measure = true

const struct mode_desc mode_descs[MODE_COUNT] = {
	[MODE_ALL] = { "all", ~FIGURE_BIT(FIGURE_DATA_AGE), FIGURE_ALARMS, .judges_loss = true },
	[MODE_LINKS] = { "links", FIGURE_BIT(FIGURE_PORTS_UP) | FIGURE_BIT(FIGURE_LINKS),
			 FIGURE_PORTS_UP, .judges_loss = true },
	[MODE_ERRORS] = { "errors", FIGURE_BIT(FIGURE_PORTS_UP), FIGURE_ALARMS },
	[MODE_POWER] = { "power", ONLY(FIGURE_SUPPLIES) },
	[MODE_FANS] = { "fans", ONLY(FIGURE_FANS) },
	[MODE_TEMPERATURE] = { "temperature", ONLY(FIGURE_TEMPERATURE) },
	[MODE_CABLES] = { "cables", ONLY(FIGURE_CABLES) },
	[MODE_HARDWARE] = { "hardware", .measure = FIGURE_ALARMS },
	[MODE_DAEMON] = { "daemon", .measure = FIGURE_ALARMS },
	[MODE_ALIVE] = { "alive", FIGURE_BIT(FIGURE_DATA_AGE), FIGURE_DATA_AGE,
			 .judges_loss = true },
};

/* ibmond 0.1.0 does not serve ibmondAlarmCategory, so its alarm kinds are listed here. Do not add
 * newer kinds. */
static const char *const kinds_of_first_release[MODE_COUNT] = {
	[MODE_LINKS] = "device_unreachable link_down host_links_down link_stuck_in_init "
		       "link_flapping link_degraded link_missing link_miswired peer_changed "
		       "neighbor_silent duplicate_guid no_master_sm sm_changed",
	[MODE_ERRORS] = "link_errors bit_error_rate congestion counter_saturated "
			"counters_found_saturated counters_unavailable",
	[MODE_POWER] = "supply_* sensor_out_of_range",
	[MODE_FANS] = "fan_*",
	[MODE_TEMPERATURE] = "temperature_*",
	[MODE_CABLES] = "cable_*",
	[MODE_HARDWARE] = "module_failed management_unreachable device_restarted mixed_*",
	[MODE_DAEMON] = "local_port_down collector_* state_unsaved",
};
/* clang-format on */

enum mode mode_named(const char *name)
{
	enum mode mode = 0;

	while (mode < MODE_COUNT && strcmp(mode_descs[mode].name, name) != 0)
		mode++;
	return mode;
}

unsigned mode_alarm_columns(enum mode mode)
{
	if (mode == MODE_ALL || mode == MODE_ALIVE)
		return 0;
	if (mode == MODE_POWER || mode == MODE_FANS || mode == MODE_HARDWARE)
		return COLUMN(ALARM_CATEGORY) | COLUMN(ALARM_PARTS);
	return COLUMN(ALARM_CATEGORY);
}

static bool covers_in_first_release(enum mode mode, const struct row *alarm)
{
	const char *kind = row_text(alarm, ALARM_KIND);
	long parts = row_number(alarm, ALARM_PARTS);

	if (!patterns_match("part_removed redundancy_lost capacity_insufficient", kind))
		return patterns_match(kinds_of_first_release[mode], kind);
	if (parts == IS_SUPPLIES)
		return mode == MODE_POWER;
	return mode == (parts == IS_FANS ? MODE_FANS : MODE_HARDWARE);
}

bool mode_covers(enum mode mode, const struct row *alarm)
{
	if (mode == MODE_ALL || mode == MODE_ALIVE)
		return mode == MODE_ALL;
	if (!row_has(alarm, ALARM_CATEGORY))
		return covers_in_first_release(mode, alarm);
	return row_number(alarm, ALARM_CATEGORY) == mode;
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
