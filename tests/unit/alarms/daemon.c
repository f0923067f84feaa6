/* The alarms about ibmond itself. */
#include "tests/unit/alarms/expect.h"

TEST(losing_the_local_port_is_one_alarm_and_others_stay_as_they_are)
{
	unplug(leaf2, 9);
	expect("link_down warning spine1:2 leaf2:9");
	unplug(cn[1], 1);
	replug(leaf2, 9);
	expect("local_port_down critical cn01:1 leaf1:1");
	expect_words("is down. It is this host's own");
	expect_quiet(HOURS(2));
	replug(cn[1], 1);
	expect("link_up spine1:2; local_port_up cn01:1");
}

TEST(a_port_that_cannot_be_opened_is_one_alarm)
{
	rig.open_failure = "no such device";
	expect("collector_blocked critical");
	expect_words("Nothing is being collected: no such device");
	expect_quiet(HOURS(2));
	rig.open_failure = NULL;
	expect("collector_running");
}

TEST(a_blocked_collector_whose_port_opens_without_a_link_has_not_recovered)
{
	rig.open_failure = "no such device";
	expect("collector_blocked critical");
	rig.open_failure = NULL;
	unplug(cn[1], 1);
	expect("alarm_withdrawn; local_port_down critical cn01:1 leaf1:1");
}

TEST(a_collector_is_stale_after_three_intervals_and_then_ten_seconds)
{
	rig.collector_hangs = true;
	expect_quiet(3 * INTERVAL);
	expect("");
	expect_after(SECONDS(10), "collector_stale critical [IB]");
	expect_words("The collector of IB has not finished a sweep for 50.0 s");
	rig.collector_hangs = false;
	expect("collector_fresh");
}

TEST(state_that_cannot_be_saved_is_a_warning)
{
	ledger_set_save_failure(rig.agent, "the disk is full");
	expect("state_unsaved warning");
	expect_words("State is not being saved: the disk is full");
	ledger_set_save_failure(rig.agent, NULL);
	expect("state_saved");
}

TEST(a_history_that_cannot_be_saved_is_a_warning_unless_the_state_has_one)
{
	ledger_set_history_failure(rig.agent, "the disk is full");
	ledger_set_save_failure(rig.agent, "the disk is full");
	expect("state_unsaved warning");
	expect_quiet(MINUTES(5));
	ledger_set_save_failure(rig.agent, NULL);
	expect("state_saved");
	expect_after(MINUTES(1), "history_unsaved warning");
	expect_words("The history is not being saved: the disk is full");
	ledger_set_history_failure(rig.agent, NULL);
	expect("history_saved");
}

int test_daemon(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(losing_the_local_port_is_one_alarm_and_others_stay_as_they_are),
		ALARM_TEST(a_port_that_cannot_be_opened_is_one_alarm),
		ALARM_TEST(a_blocked_collector_whose_port_opens_without_a_link_has_not_recovered),
		ALARM_TEST(a_collector_is_stale_after_three_intervals_and_then_ten_seconds),
		ALARM_TEST(state_that_cannot_be_saved_is_a_warning),
		ALARM_TEST(a_history_that_cannot_be_saved_is_a_warning_unless_the_state_has_one),
	};

	return cmocka_run_group_tests_name("daemon", tests, NULL, NULL);
}
