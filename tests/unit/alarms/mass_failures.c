/* Many devices that stop answering together while their links stay up. */
#include "tests/unit/alarms/expect.h"

#include "model/snapshot/reader.h"
#include "util/text.h"

/* cn03 to cn08, the hosts of leaf2. */
static void set_rack(enum agent_state state)
{
	for (int host = 3; host <= HOSTS; host++)
		cn[host]->agent_state = state;
}

static void hang_rack(void)
{
	set_rack(AGENT_UNPROBED);
	expect("");
	cn[3]->agent_state = AGENT_MISSES_SMPS;
	expect("hosts_unreachable critical");
}

/* Of the device, or with NULL of the subnet. */
static enum health health_of(const struct rig_device *device)
{
	struct reader reader = { model_acquire(rig.model), rig.now };
	const struct chip *chip =
		device ? fleet_chip(reader.snapshot->fleet, device->identity.guid) : NULL;
	enum health health = chip ? reader_chip_health(&reader, chip)
				  : reader_view_health(&reader, reader.snapshot->fabrics[0]);

	if (chip)
		assert_int_equal(reader_chassis_health(&reader, chip->module->chassis), health);
	else
		assert_int_equal(reader_overall_health(&reader), health);
	reader_close(&reader);
	return health;
}

static void expect_standing(const char *text)
{
	struct reader reader = { model_acquire(rig.model), rig.now };

	assert_int_equal(reader.snapshot->alarm_count, 1);
	assert_string_equal(reader.snapshot->alarms[0]->text, text);
	reader_close(&reader);
}

static void silence(const char *devices)
{
	struct silence asked = { .expires_at = rig.now + HOURS(1) };
	struct error error;

	text_copy(asked.devices, sizeof(asked.devices), devices);
	assert_int_equal(control_add_silence(rig.settings.control, &asked, rig.now, &error), 0);
}

TEST(lost_counter_agents_are_one_alarm_at_the_second_sweep)
{
	set_rack(AGENT_UNPROBED);
	leaf2->agent_state = AGENT_ANSWERS_ONLY_SMPS;
	expect("");
	expect("many_counters_unavailable warning");
	expect_words("7 devices do not answer counter queries: cn[03-08],leaf2");
	assert_int_equal(health_of(cn[8]), HEALTH_WARNING);
	assert_int_equal(health_of(leaf2), HEALTH_WARNING);
	assert_int_equal(health_of(leaf1), HEALTH_OK);
	expect_quiet(HOURS(1));
	set_rack(AGENT_ANSWERS_ONLY_SMPS);
	leaf2->ignores_counter_queries = true;
	expect("");
	set_rack(AGENT_ANSWERS);
	expect("");
	expect_standing("1 device does not answer counter queries: leaf2");
	leaf2->ignores_counter_queries = false;
	leaf2->agent_state = AGENT_ANSWERS;
	expect("many_counters_available");
	assert_int_equal(health_of(NULL), HEALTH_OK);
}

TEST(one_sweep_without_counters_is_no_alarm)
{
	set_rack(AGENT_ANSWERS_ONLY_SMPS);
	expect("");
	assert_int_equal(health_of(NULL), HEALTH_OK);
	set_rack(AGENT_ANSWERS);
	expect_quiet(HOURS(1));
}

TEST(health_is_unknown_once_counters_are_stale_without_an_alarm)
{
	set_rack(AGENT_UNPROBED);
	expect_quiet(3 * INTERVAL);
	assert_int_equal(health_of(NULL), HEALTH_OK);
	expect("");
	assert_int_equal(health_of(NULL), HEALTH_UNKNOWN);
	assert_int_equal(health_of(cn[3]), HEALTH_UNKNOWN);
	assert_int_equal(health_of(cn[2]), HEALTH_OK);
	silence("cn[03-08]");
	expect("");
	assert_int_equal(health_of(NULL), HEALTH_OK);
	assert_int_equal(health_of(cn[3]), HEALTH_UNKNOWN);
}

TEST(hung_hosts_are_one_alarm_before_all_have_been_probed)
{
	hang_rack();
	expect_words("6 adapters do not answer although their links are up: cn[03-08]");
	assert_int_equal(health_of(cn[8]), HEALTH_CRITICAL);
	for (int host = 3; host <= HOSTS; host++) {
		cn[host]->unresponsive = true;
		expect_quiet(MINUTES(1));
	}
	power_off(cn[8]);
	expect("link_down notice leaf2:6 cn08:1");
	power_on(cn[8]);
	set_rack(AGENT_ANSWERS);
	for (int host = 3; host <= HOSTS; host++)
		cn[host]->unresponsive = false;
	expect("alarm_withdrawn; link_up leaf2:6");
}

TEST(a_hung_host_that_the_walk_finds_first_waits_for_the_others)
{
	set_rack(AGENT_UNPROBED);
	cn[5]->unresponsive = true;
	expect("");
	expect("hosts_unreachable critical");
	expect_words("cn[03-08]");
	set_rack(AGENT_ANSWERS);
	cn[5]->unresponsive = false;
	expect("hosts_reachable");
}

TEST(a_host_joins_the_alarm_only_within_a_window_of_the_last)
{
	hang_rack();
	for (int time = 0; time < 3; time++) {
		expect_quiet(MINUTES(1));
		cn[2]->unresponsive = true;
		expect("");
		expect_standing("7 adapters do not answer although their links are up: cn[02-08]");
		cn[2]->unresponsive = false;
	}
	expect_quiet(MINUTES(2));
	cn[2]->unresponsive = true;
	expect("device_unreachable critical cn02 leaf1:2");
}

TEST(a_suspect_that_answers_its_probe_leaves_the_alarm)
{
	hang_rack();
	cn[8]->agent_state = AGENT_ANSWERS_ONLY_SMPS;
	expect("");
	expect_standing("5 adapters do not answer although their links are up: cn[03-07]");
}

TEST(a_host_that_was_not_asked_is_not_blamed_with_the_others)
{
	cn[2]->agent_state = AGENT_SKIPPED;
	hang_rack();
	expect_words("6 adapters");
	expect_quiet(MINUTES(1));
	assert_int_equal(health_of(cn[2]), HEALTH_UNKNOWN);
}

TEST(silences_and_overrides_of_its_members_apply_to_the_one_alarm)
{
	static const struct alarm_override milder = {
		.kinds = "device_unreachable", .policy = { .severity = HEALTH_WARNING, .hold = -1 }
	};

	hang_rack();
	rig.settings.overrides = (struct override_list){ &milder, 1 };
	rig_configure();
	silence("cn[03-07]");
	expect("");
	assert_int_equal(health_of(NULL), HEALTH_WARNING);
	silence("cn08");
	expect("");
	assert_int_equal(health_of(NULL), HEALTH_OK);
}

int test_mass_failures(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(lost_counter_agents_are_one_alarm_at_the_second_sweep),
		ALARM_TEST(one_sweep_without_counters_is_no_alarm),
		ALARM_TEST(health_is_unknown_once_counters_are_stale_without_an_alarm),
		ALARM_TEST(hung_hosts_are_one_alarm_before_all_have_been_probed),
		ALARM_TEST(a_hung_host_that_the_walk_finds_first_waits_for_the_others),
		ALARM_TEST(a_host_joins_the_alarm_only_within_a_window_of_the_last),
		ALARM_TEST(a_suspect_that_answers_its_probe_leaves_the_alarm),
		ALARM_TEST(a_host_that_was_not_asked_is_not_blamed_with_the_others),
		ALARM_TEST(silences_and_overrides_of_its_members_apply_to_the_one_alarm),
	};

	return cmocka_run_group_tests_name("mass failures", tests, NULL, NULL);
}
