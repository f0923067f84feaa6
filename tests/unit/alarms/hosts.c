/* Hosts as a whole: what is expected of them, and their health. */
#include "tests/unit/alarms/expect.h"

#include "model/snapshot/reader.h"
#include "util/text.h"

#define RAILS 4

static struct rig_device *rails[RAILS];

/* Gives this host more cards, mlx5_1 and so on, at 4X NDR on a subnet that is not swept. */
static void add_rails(void)
{
	for (unsigned i = 0; i < RAILS; i++) {
		rails[i] = add_device(CHIP_ADAPTER, events_of("rail%u", i + 1));
		text_copy(rails[i]->inventory.device, ID_SIZE, events_of("mlx5_%u", i + 1));
		text_copy(rails[i]->inventory.board_id, ID_SIZE, "MT_0000000838");
		replug(rails[i], 1);
		set_rate(rails[i], 1, 4, SPEED_NDR);
	}
}

/* Gives cn04 a second adapter. */
static struct rig_device *add_second_adapter(void)
{
	struct rig_device *second = add_device(CHIP_ADAPTER, "cn04 HCA-2");

	join(second, 1, leaf1, 4);
	return second;
}

static void expect_of_this_host(unsigned ports, unsigned rate)
{
	rig.settings.expected = (struct expectation){ ports, rate };
	rig_configure();
}

static void expect_of(const char *hosts, unsigned ports, unsigned rate)
{
	static struct host_group group;

	group = (struct host_group){ hosts, { ports, rate } };
	rig.settings.host_groups = (struct host_group_list){ &group, 1 };
	rig_configure();
}

/* Of an adapter, or with NULL of this host. */
static enum health health_of(const struct rig_device *adapter)
{
	struct reader reader = { model_acquire(rig.model), rig.now };
	const struct fleet *fleet = reader.snapshot->fleet;
	enum health health =
		adapter ? reader_chip_health_rollup(&reader,
						    fleet_chip(fleet, adapter->identity.guid))
			: reader_chassis_health_rollup(&reader, fleet_chassis(fleet, 0));

	reader_close(&reader);
	return health;
}

TEST(a_host_that_boots_without_an_expected_port_is_a_warning)
{
	add_rails();
	unplug(rails[0], 1);
	expect("");
	expect_of_this_host(5, 0);
	expect("ports_missing warning cn01");
	expect_words("cn01 has 4 active InfiniBand ports, and should have 5");
	assert_int_equal(health_of(NULL), HEALTH_WARNING);
	replug(rails[0], 1);
	set_rate(rails[0], 1, 4, SPEED_NDR);
	set_state(rails[0], 1, PORT_STATE_INIT);
	expect("");
	set_state(rails[0], 1, PORT_STATE_ACTIVE);
	expect("ports_present cn01");
	expect_of_this_host(6, 0);
	expect("ports_missing warning cn01");
	expect_of_this_host(0, 0);
	expect("alarm_withdrawn cn01");
}

TEST(an_expected_port_that_has_its_own_alarm_gets_no_second)
{
	add_rails();
	expect_of_this_host(5, 0);
	expect("");
	unplug(rails[0], 1);
	rails[1]->has_vanished = true;
	expect("device_unreachable critical rail2; link_down warning rail1:1");
	expect_quiet(HOURS(1));
}

TEST(the_fabric_counts_the_ports_of_the_hosts_that_match)
{
	expect_of("cn[04,09]", 2, 0);
	expect("ports_missing warning cn04");
	expect_words("cn04 has 1 active InfiniBand port, and should have 2");
	assert_int_equal(health_of(cn[4]), HEALTH_WARNING);
	assert_int_equal(health_of(cn[5]), HEALTH_OK);
	add_second_adapter();
	expect("ports_present cn04");
}

TEST(a_domain_and_letter_case_do_not_keep_a_host_from_matching)
{
	text_copy(cn[4]->identity.description, DESCRIPTION_SIZE, "CN04.example.org mlx5_0");
	text_copy(cn[5]->identity.description, DESCRIPTION_SIZE,
		  "cn05 ConnectX7   Mellanox Technologies");
	expect_of("cn0[4-5]", 2, 0);
	expect("ports_missing warning CN04.example.org mlx5_0");
}

TEST(a_reboot_is_only_notices_but_a_rail_that_stays_down_is_a_warning)
{
	struct rig_device *second = add_second_adapter();

	expect_of("cn04", 2, 0);
	expect("");
	power_off(cn[4]);
	expect("link_down notice leaf2:2 cn04:1");
	power_off(second);
	expect("");
	expect("link_down notice leaf1:4 cn04 HCA-2:1");
	expect_quiet(HOURS(1));
	power_on(second);
	expect("link_up leaf1:4");
	expect_after(MINUTES(2), "ports_missing warning cn04 HCA-2");
	power_on(cn[4]);
	expect("link_up leaf2:2; ports_present cn04");
}

TEST(a_rail_behind_a_lost_switch_is_not_missing)
{
	add_second_adapter();
	expect_of("cn04", 2, 0);
	expect("");
	power_off(leaf2);
	expect("device_unreachable critical leaf2 spine1:2");
	expect_quiet(HOURS(1));
}

TEST(a_port_below_the_expected_rate_is_degraded_even_if_accepted)
{
	add_rails();
	set_rate(rails[0], 1, 2, SPEED_NDR);
	cn[1]->has_vanished = true;
	start_afresh();
	expect("");
	expect_of_this_host(0, 400);
	expect("link_degraded warning rail1:1");
	expect_words("runs at 2X NDR, below the expected 400 Gb/s");
	request(REQUEST_ACCEPT, rails[0], 1);
	expect_quiet(HOURS(1));
	set_rate(rails[0], 1, 4, SPEED_NDR);
	expect("link_restored rail1:1");
}

TEST(the_expected_rate_is_the_one_on_the_label)
{
	static const struct {
		enum link_speed speed;
		unsigned label;
	} rows[] = { { SPEED_QDR, 40 }, { SPEED_FDR, 56 }, { SPEED_EDR, 100 } };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++, next_row()) {
		cn[4]->ports[1].ability.speeds_enabled = 0;
		set_rate(cn[4], 1, 4, rows[i].speed);
		start_afresh();
		expect_of("cn04", 0, rows[i].label);
		expect("");
		expect_of("cn04", 0, rows[i].label + 10);
		expect("link_degraded warning leaf2:2 cn04:1");
	}
}

TEST(ports_beyond_the_expected_number_may_be_slower)
{
	add_rails();
	expect_of_this_host(RAILS, 400);
	expect("");
	unplug(rails[0], 1);
	expect("link_down warning rail1:1");
	/* Without its history, the slow port could be a rail. */
	start_afresh();
	expect("link_degraded warning cn01:1");
}

TEST(a_rail_far_slower_than_its_sisters_is_degraded)
{
	static const struct {
		enum link_speed rail, sisters;
		const char *board;
		bool is_degraded;
	} rows[] = {
		{ SPEED_SDR, SPEED_NDR, "MT_0000000838", true },
		{ SPEED_FDR, SPEED_NDR, "MT_0000000838", true },
		{ SPEED_SDR, SPEED_QDR, "MT_0000000838", true },
		{ SPEED_EDR, SPEED_NDR, "MT_0000000838", false },
		{ SPEED_SDR, SPEED_NDR, "MT_0000000001", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++, next_row()) {
		add_rails();
		for (unsigned rail = 0; rail < RAILS; rail++) {
			set_rate(rails[rail], 1, 4, rail ? rows[i].sisters : rows[i].rail);
			rails[rail]->ports[1].ability = (struct link_ability){ 0 };
		}
		text_copy(rails[0]->inventory.board_id, ID_SIZE, rows[i].board);
		expect(rows[i].is_degraded ? "link_degraded warning rail1:1" : "");
		if (!rows[i].is_degraded)
			continue;
		expect_words("which a card of the same model runs at");
		request(REQUEST_ACCEPT, rails[0], 1);
		expect("alarm_withdrawn rail1:1");
		expect_quiet(HOURS(1));
	}
}

TEST(a_slow_link_that_is_meant_is_not_compared_with_its_sisters)
{
	for (int reason = 0; reason < 2; reason++, next_row()) {
		add_rails();
		set_rate(rails[0], 1, 4, SPEED_QDR);
		rails[0]->ports[1].ability = (struct link_ability){ 0 };
		if (reason)
			expect_of_this_host(0, 40);
		else
			for (unsigned rail = 0; rail < RAILS; rail++)
				rails[rail]->identity.system_guid = rails[0]->identity.guid;
		expect("");
	}
}

TEST(a_port_whose_counters_show_an_earlier_link_is_down)
{
	static const enum counter evidence[] = { COUNTER_LINK_DOWNED, COUNTER_RX_PACKETS };

	for (size_t i = 0; i < ARRAY_SIZE(evidence); i++, next_row()) {
		add_rails();
		unplug(rails[0], 1);
		rails[0]->ports[1].counters[evidence[i]] = 1;
		/* An uncabled port can count these. */
		unplug(rails[1], 1);
		rails[1]->ports[1].counters[COUNTER_SYMBOL_ERRORS] = 7;
		rails[1]->ports[1].counters[COUNTER_TX_PACKETS] = 7;
		/* A switch's free port keeps the counts of whatever was once cabled to it. */
		leaf1->ports[5].counters[evidence[i]] = 1;
		start_afresh();
		expect("link_down warning rail1:1");
		request(REQUEST_ACCEPT, rails[0], 1);
		expect("alarm_withdrawn rail1:1");
		expect_quiet(HOURS(1));
		assert_int_equal(health_of(NULL), HEALTH_OK);
		rails[0]->ports[1].counters[COUNTER_LINK_DOWNED]++;
		expect("link_down warning rail1:1");
	}
}

TEST(a_driver_reload_is_one_alarm_however_slowly_it_goes)
{
	add_rails();
	expect("");
	rails[1]->has_vanished = rails[2]->has_vanished = true;
	expect("device_unreachable critical rail2");
	expect_words("2 adapters have vanished from this host: mlx5_[2-3]");
	assert_non_null(
		strstr(alarm_remedy(&rig.events[0].alarm, (char[ALARM_TEXT_SIZE]){ "" }), "lspci"));
	rails[0]->has_vanished = rails[3]->has_vanished = true;
	expect("");
	assert_int_equal(health_of(rails[0]), HEALTH_WARNING);
	for (unsigned i = 0; i < RAILS; i++) {
		assert_int_equal(health_of(NULL), HEALTH_CRITICAL);
		rails[i]->has_vanished = false;
		unplug(rails[i], 1);
		expect(i < RAILS - 1 ? "" : "device_reachable rail2");
	}
	expect_words("4 adapters are back in this host: mlx5_[1-4]");
	assert_int_equal(health_of(NULL), HEALTH_WARNING);
	for (unsigned i = 0; i < RAILS - 1; i++) {
		replug(rails[i], 1);
		set_rate(rails[i], 1, 4, SPEED_NDR);
	}
	expect_after(SECONDS(50), "link_down warning rail4:1");
}

TEST(a_device_that_is_on_no_fabric_counts_for_nothing)
{
	add_rails();
	rails[0]->inventory.function = FUNCTION_NVSWITCH;
	rails[1]->inventory.function = FUNCTION_VIRTUAL;
	set_rate(rails[0], 1, 4, SPEED_SDR);
	expect_of_this_host(4, 100);
	expect("ports_missing warning cn01");
	expect_words("has 3 active");
	expect_of_this_host(3, 100);
	rails[0]->has_vanished = true;
	expect("ports_present cn01");
	assert_int_equal(health_of(NULL), HEALTH_OK);
	rails[2]->has_vanished = true;
	expect("device_unreachable critical rail3");
	expect_words("rail3 has vanished");
	rails[2]->has_vanished = false;
	expect("device_reachable rail3");
}

TEST(an_adapter_that_vanishes_much_later_has_its_own_alarm)
{
	add_rails();
	expect("");
	rails[0]->has_vanished = true;
	expect("device_unreachable critical rail1");
	expect_quiet(MINUTES(2));
	rails[1]->has_vanished = true;
	expect("device_unreachable critical rail2");
	rails[0]->has_vanished = false;
	expect("device_reachable rail1");
}

TEST(this_host_is_not_healthy_while_a_subnet_has_an_alarm_about_its_adapter)
{
	assert_int_equal(health_of(NULL), HEALTH_OK);
	cn[1]->ignores_counter_queries = true;
	expect("counters_unavailable warning cn01");
	assert_int_equal(health_of(NULL), HEALTH_WARNING);
	assert_int_equal(health_of(cn[1]), HEALTH_WARNING);
}

TEST(this_host_is_not_healthy_while_an_adapter_gives_no_state)
{
	add_rails();
	expect("");
	set_state(rails[0], 1, PORT_STATE_UNKNOWN);
	expect("");
	assert_int_equal(health_of(NULL), HEALTH_UNKNOWN);
	assert_int_equal(health_of(rails[0]), HEALTH_UNKNOWN);
}

TEST(a_hot_card_is_an_unhealthy_adapter)
{
	struct sensor *sensor = equipment_add_sensor(cn[4]->equipment, SENSOR_TEMPERATURE, "chip");

	sensor->value = 110;
	sensor->limits[LIMIT_HIGH_WARNING] = 105;
	expect("temperature_warning warning cn04 [chip]");
	assert_int_equal(health_of(cn[4]), HEALTH_WARNING);
}

int test_hosts(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(a_host_that_boots_without_an_expected_port_is_a_warning),
		ALARM_TEST(an_expected_port_that_has_its_own_alarm_gets_no_second),
		ALARM_TEST(the_fabric_counts_the_ports_of_the_hosts_that_match),
		ALARM_TEST(a_domain_and_letter_case_do_not_keep_a_host_from_matching),
		ALARM_TEST(a_reboot_is_only_notices_but_a_rail_that_stays_down_is_a_warning),
		ALARM_TEST(a_rail_behind_a_lost_switch_is_not_missing),
		ALARM_TEST(a_port_below_the_expected_rate_is_degraded_even_if_accepted),
		ALARM_TEST(the_expected_rate_is_the_one_on_the_label),
		ALARM_TEST(ports_beyond_the_expected_number_may_be_slower),
		ALARM_TEST(a_rail_far_slower_than_its_sisters_is_degraded),
		ALARM_TEST(a_slow_link_that_is_meant_is_not_compared_with_its_sisters),
		ALARM_TEST(a_port_whose_counters_show_an_earlier_link_is_down),
		ALARM_TEST(a_driver_reload_is_one_alarm_however_slowly_it_goes),
		ALARM_TEST(a_device_that_is_on_no_fabric_counts_for_nothing),
		ALARM_TEST(an_adapter_that_vanishes_much_later_has_its_own_alarm),
		ALARM_TEST(this_host_is_not_healthy_while_a_subnet_has_an_alarm_about_its_adapter),
		ALARM_TEST(this_host_is_not_healthy_while_an_adapter_gives_no_state),
		ALARM_TEST(a_hot_card_is_an_unhealthy_adapter),
	};

	return cmocka_run_group_tests_name("hosts", tests, NULL, NULL);
}
