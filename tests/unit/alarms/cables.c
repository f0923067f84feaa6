/* Cable modules: their power, the firmware's verdict, and their monitors. See docs/cables.md. */
#include "tests/unit/alarms/expect.h"

/* A healthy optical module in port 2 of leaf2. */
static struct rig_port *plug_module(void)
{
	struct rig_port *port = &leaf2->ports[2];

	plug(port, MEDIUM_ACTIVE_OPTICAL, "LC0001");
	expect("");
	return port;
}

TEST(a_module_may_draw_as_much_as_its_port_gives)
{
	struct cable *cable = &plug_module()->cable;

	cable->device_budget_watts = 3.5F;
	expect("");
	cable->max_watts = 4;
	expect("cable_over_budget warning leaf2:2 cn04:1");
	expect_words("4 W against a limit of 3.5 W");
	cable->max_watts = 3.5F;
	expect("cable_within_budget leaf2:2");
}

TEST(the_devices_own_budget_comes_before_the_configured_one)
{
	struct cable *cable = &plug_module()->cable;

	rig.settings.cable_watts = 2;
	rig_configure();
	expect("cable_over_budget warning leaf2:2 cn04:1");
	cable->device_budget_watts = 5;
	expect("cable_within_budget leaf2:2");
}

TEST(the_firmwares_refusal_is_critical_unless_it_is_for_power)
{
	struct cable *cable = &plug_module()->cable;

	cable->fault = FAULT_POWER_BUDGET;
	expect("cable_over_budget warning leaf2:2 cn04:1");
	expect_words("serial LC0001) is refused by the firmware for its power");
	cable->fault = FAULT_NONE;
	expect("cable_within_budget leaf2:2");
	for (enum cage_fault fault = FAULT_BAD_EEPROM; fault < CAGE_FAULT_COUNT; fault++) {
		cable->fault = fault;
		expect("cable_fault critical leaf2:2 cn04:1");
		expect_words(events_of("is refused by the firmware: %s", cage_fault_names[fault]));
		cable->fault = FAULT_NONE;
		expect("cable_accepted leaf2:2");
	}
}

TEST(a_refused_module_that_is_pulled_has_not_recovered)
{
	struct cable *cable = &plug_module()->cable;

	cable->fault = FAULT_SHORTED;
	expect("cable_fault critical leaf2:2 cn04:1");
	*cable = cable_unknown();
	cable->state = CAGE_EMPTY;
	expect("alarm_withdrawn leaf2:2");
}

TEST(each_monitor_is_judged_by_the_modules_own_thresholds)
{
	static const struct {
		enum monitor monitor;
		unsigned lane;
		float at_limit, beyond;
		const char *alarm, *item, *words;
	} rows[] = {
		{ MONITOR_TEMPERATURE, 0, 70, 71, "cable_environment", "Temperature",
		  "for Temperature: 71 C against a limit of 70 C" },
		{ MONITOR_VOLTAGE, 0, 3.1F, 3.09F, "cable_environment", "Voltage",
		  "3.09 V against a limit of 3.1 V" },
		{ MONITOR_RX_POWER, 2, 0.1F, 0.09F, "cable_light", "RXPower",
		  "for RXPower on lane 3: 0.09 mW against a limit of 0.1 mW" },
		{ MONITOR_TX_POWER, 0, 2, 2.1F, "cable_light", "TXPower",
		  "on lane 1: 2.1 mW against a limit of 2 mW" },
		{ MONITOR_BIAS, 3, 10, 11, "cable_light", "Bias",
		  "on lane 4: 11 mA against a limit of 10 mA" },
	};
	struct rig_port *port = plug_module();

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		float *value = &port->monitors.values[rows[i].monitor][rows[i].lane];

		*value = rows[i].at_limit;
		expect("");
		*value = rows[i].beyond;
		expect(events_of("%s warning leaf2:2 cn04:1 [%s]", rows[i].alarm, rows[i].item));
		expect_words(rows[i].words);
		*value = module_ranges[rows[i].monitor].normal;
		expect(events_of("%s_normal leaf2:2", rows[i].alarm));
	}
}

TEST(light_is_judged_only_on_the_ports_own_lanes_while_its_link_is_up)
{
	struct rig_port *port = plug_module();

	port->monitors.values[MONITOR_RX_POWER][4] = 0;
	expect("");
	port->monitors.values[MONITOR_RX_POWER][0] = 0;
	unplug(leaf2, 2);
	expect("link_down notice leaf2:2 cn04:1");
	expect_words("is down (cable serial LC0001)");
}

TEST(a_narrow_link_leaves_its_other_lanes_dark)
{
	struct rig_port *port = plug_module();

	port->ability.widths_enabled = 1 << 2;
	port->cable.lane_mask = 0xf0;
	port->monitors.values[MONITOR_RX_POWER][6] = port->monitors.values[MONITOR_BIAS][7] = 0;
	set_rate(leaf2, 2, 2, SPEED_EDR);
	start_afresh();
	expect_quiet(MINUTES(1));
	port->monitors.values[MONITOR_RX_POWER][5] = 0.05F;
	expect("cable_light warning leaf2:2 cn04:1 [RXPower]");
	expect_words("on lane 6");
}

TEST(a_lane_that_the_link_has_lost_is_still_judged)
{
	plug_module()->monitors.values[MONITOR_RX_POWER][2] = 0;
	expect("cable_light warning leaf2:2 cn04:1 [RXPower]");
	set_rate(leaf2, 2, 1, SPEED_EDR);
	expect("link_degraded warning leaf2:2 cn04:1");
	expect_quiet(MINUTES(1));
}

TEST(nothing_is_judged_on_passive_copper)
{
	struct rig_port *port = plug_module();

	port->cable.medium = MEDIUM_PASSIVE_COPPER;
	port->cable.device_budget_watts = 1;
	port->monitors.values[MONITOR_TEMPERATURE][0] = 90;
	port->monitors.values[MONITOR_RX_POWER][0] = 0;
	expect_quiet(HOURS(1));
}

int test_cables(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(a_module_may_draw_as_much_as_its_port_gives),
		ALARM_TEST(the_devices_own_budget_comes_before_the_configured_one),
		ALARM_TEST(the_firmwares_refusal_is_critical_unless_it_is_for_power),
		ALARM_TEST(a_refused_module_that_is_pulled_has_not_recovered),
		ALARM_TEST(each_monitor_is_judged_by_the_modules_own_thresholds),
		ALARM_TEST(light_is_judged_only_on_the_ports_own_lanes_while_its_link_is_up),
		ALARM_TEST(a_narrow_link_leaves_its_other_lanes_dark),
		ALARM_TEST(a_lane_that_the_link_has_lost_is_still_judged),
		ALARM_TEST(nothing_is_judged_on_passive_copper),
	};

	return cmocka_run_group_tests_name("cables", tests, NULL, NULL);
}
