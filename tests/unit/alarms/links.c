/* A link's state, width and speed. */
#include "tests/unit/alarms/expect.h"

TEST(a_link_between_switches_is_one_warning)
{
	unplug(leaf2, 9);
	expect("link_down warning spine1:2 leaf2:9");
	expect_words("The link between spine1 port 2 and leaf2 port 9 is down");
	expect_quiet(HOURS(1));
	replug(leaf2, 9);
	expect("link_up spine1:2");
	expect_words("is up at 4X EDR");
}

TEST(a_host_link_is_one_notice_at_its_switch_end)
{
	unplug(cn[4], 1);
	expect("link_down notice leaf2:2 cn04:1");
	expect_quiet(HOURS(1));
	replug(cn[4], 1);
	expect("link_up leaf2:2");
}

TEST(a_link_that_was_never_up_is_not_down)
{
	unplug(leaf2, 9);
	start_afresh();
	expect_quiet(HOURS(1));
}

TEST(four_hosts_are_four_notices)
{
	for (int host = 3; host <= 6; host++)
		power_off(cn[host]);
	expect("");
	expect("link_down notice leaf2:1 cn03:1; link_down notice leaf2:2 cn04:1; "
	       "link_down notice leaf2:3 cn05:1; link_down notice leaf2:4 cn06:1");
	expect_quiet(MINUTES(1));
	power_off(cn[7]);
	expect("link_down notice leaf2:5 cn07:1");
}

TEST(a_rack_that_goes_down_over_several_sweeps_is_one_notice)
{
	power_off(cn[3]);
	power_off(cn[4]);
	expect("");
	power_off(cn[5]);
	expect("");
	power_off(cn[6]);
	power_off(cn[7]);
	expect("host_links_down notice");
	expect_quiet(MINUTES(1));
	power_off(cn[8]);
	expect("");
	expect_quiet(HOURS(1));
}

TEST(five_hosts_in_one_sweep_are_one_notice_until_the_last_is_back)
{
	for (int host = 3; host <= 7; host++)
		power_off(cn[host]);
	expect("host_links_down notice");
	expect_words("5 host ports are down: cn[03-07]");
	for (int host = 3; host <= 6; host++)
		power_on(cn[host]);
	expect_quiet(HOURS(1));
	power_on(cn[7]);
	expect("host_links_up");
}

TEST(a_link_that_stays_inactive_for_two_minutes_is_stuck)
{
	static const enum port_state states[] = { PORT_STATE_INIT, PORT_STATE_ARMED };

	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		set_state(cn[4], 1, states[i]);
		expect("");
		expect_after(MINUTES(2), "link_stuck_in_init warning leaf2:2 cn04:1");
		expect_words(i ? "stuck in state Armed" : "stuck in state Init");
		set_state(cn[4], 1, PORT_STATE_ACTIVE);
		expect("link_active leaf2:2");
	}
}

TEST(the_hold_time_starts_again_after_a_recovery)
{
	set_state(cn[4], 1, PORT_STATE_INIT);
	expect_quiet(SECONDS(110));
	set_state(cn[4], 1, PORT_STATE_ACTIVE);
	expect("");
	set_state(cn[4], 1, PORT_STATE_INIT);
	expect("");
	expect_after(MINUTES(2), "link_stuck_in_init warning leaf2:2 cn04:1");
}

TEST(without_a_master_no_link_is_stuck)
{
	rig.master = NULL;
	set_state(cn[4], 1, PORT_STATE_INIT);
	start_afresh();
	expect("");
	expect_after(SECONDS(30), "no_master_sm critical");
	expect_quiet(HOURS(1));
}

TEST(a_narrow_or_slow_link_is_degraded)
{
	static const struct {
		unsigned lanes;
		enum link_speed speed;
		const char *words;
		int gigabits;
	} rows[] = {
		{ 1, SPEED_EDR, "runs at 1X EDR instead of 4X EDR", 25 },
		{ 4, SPEED_QDR, "runs at 4X QDR instead of 4X EDR", 32 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		/* No ledger has seen a better rate, so only the ends' abilities tell. */
		set_rate(cn[4], 1, rows[i].lanes, rows[i].speed);
		start_afresh();
		expect("link_degraded warning leaf2:2 cn04:1");
		expect_words(rows[i].words);
		assert_int_equal(rig.events[0].alarm.value, rows[i].gigabits);
		assert_int_equal(rig.events[0].alarm.limit, 100);
		set_rate(cn[4], 1, 4, SPEED_EDR);
		expect("link_restored leaf2:2");
	}
}

TEST(a_link_as_fast_as_its_slower_end_is_degraded_only_if_it_has_been_faster)
{
	cn[4]->ports[1].ability.speeds_enabled = 1 << SPEED_QDR;
	set_rate(cn[4], 1, 4, SPEED_QDR);
	expect("link_degraded warning leaf2:2 cn04:1");
	start_afresh();
	expect_quiet(HOURS(1));
}

TEST(a_degraded_link_that_goes_down_has_not_recovered)
{
	set_rate(leaf2, 9, 1, SPEED_EDR);
	expect("link_degraded warning spine1:2 leaf2:9");
	unplug(leaf2, 9);
	expect("alarm_withdrawn spine1:2; link_down warning spine1:2 leaf2:9");
}

TEST(five_losses_between_sweeps_are_flapping_until_a_quiet_window)
{
	uint64_t *downed = &cn[4]->ports[1].counters[COUNTER_LINK_DOWNED];

	*downed += 4;
	expect("");
	expect_quiet(MINUTES(10) - INTERVAL - SECONDS(1));
	*downed += 1;
	expect("link_flapping warning leaf2:2 cn04:1 [LinkDowned]");
	expect_words("has gone down 5 times within 10m, against a limit of 5");
	expect_quiet(MINUTES(9));
	*downed += 1;
	expect("");
	expect_after(MINUTES(10), "link_steady leaf2:2");
}

TEST(losses_more_than_a_window_apart_do_not_add_up)
{
	cn[4]->ports[1].counters[COUNTER_LINK_DOWNED] += 4;
	expect("");
	expect_quiet(MINUTES(10) - INTERVAL);
	cn[4]->ports[1].counters[COUNTER_LINK_DOWNED] += 4;
	expect("");
}

TEST(a_loss_that_is_both_seen_and_counted_is_one_loss)
{
	for (int loss = 1; loss <= 5; loss++) {
		unplug(leaf2, 9);
		leaf2->ports[9].counters[COUNTER_LINK_DOWNED]++;
		spine1->ports[2].counters[COUNTER_LINK_DOWNED]++;
		expect(loss < 5 ? "link_down warning spine1:2 leaf2:9"
				: "link_down warning spine1:2 leaf2:9; "
				  "link_flapping warning spine1:2 leaf2:9 [LinkDowned]");
		replug(leaf2, 9);
		expect("link_up spine1:2");
	}
}

TEST(losses_that_no_counter_shows_are_flapping_too)
{
	for (int loss = 1; loss <= 5; loss++) {
		unplug(cn[4], 1);
		expect(loss < 5 ? "link_down notice leaf2:2 cn04:1"
				: "link_down notice leaf2:2 cn04:1; "
				  "link_flapping warning leaf2:2 cn04:1 [LinkDowned]");
		replug(cn[4], 1);
		expect("link_up leaf2:2");
	}
}

static void drop_at_both_ends(const char *events)
{
	leaf2->ports[2].counters[COUNTER_LINK_DOWNED]++;
	cn[4]->ports[1].counters[COUNTER_LINK_DOWNED]++;
	expect(events);
}

static void drop_every_200_seconds(int drops)
{
	for (int drop = 1; drop <= drops; drop++) {
		expect_quiet(SECONDS(200) - INTERVAL);
		drop_at_both_ends(drop == 5 ? "link_flapping warning leaf2:2 cn04:1 [LinkDowned]"
					    : "");
	}
}

TEST(drops_too_slow_for_the_window_are_flapping_over_a_day)
{
	drop_every_200_seconds(5);
	expect_words("5 times within 1d, not counting restarts, against a limit of 5");
	/* Two are left once the third has aged. */
	expect_after(DAYS(1) - SECONDS(400), "link_steady leaf2:2");
	expect_words("has gone down only 2 times within 1d");
}

TEST(accepting_a_mended_link_forgets_the_drops_of_the_day)
{
	drop_every_200_seconds(24);
	request(REQUEST_ACCEPT, leaf2, 2);
	expect("alarm_withdrawn leaf2:2");
	expect_quiet(HOURS(1));
	drop_at_both_ends("");
}

TEST(a_short_spell_ends_and_the_next_drop_counts_the_day)
{
	for (int drop = 1; drop <= 5; drop++)
		drop_at_both_ends(drop == 5 ? "link_flapping warning leaf2:2 cn04:1 [LinkDowned]"
					    : "");
	expect_after(MINUTES(10), "link_steady leaf2:2");
	expect_quiet(HOURS(5));
	drop_at_both_ends("link_flapping warning leaf2:2 cn04:1 [LinkDowned]");
	expect_words("6 times within 1d");
}

/* The device that restarts begins to count at 0 again. */
TEST(restarts_of_either_end_are_not_flapping_over_a_day)
{
	for (int end = 0; end < 2; end++, next_row()) {
		struct rig_port *restarting = end ? &leaf2->ports[2] : &cn[4]->ports[1];

		drop_every_200_seconds(4);
		for (int restart = 0; restart < 20; restart++) {
			expect_quiet(MINUTES(20));
			restarting->counters[COUNTER_LINK_DOWNED] = 0;
			restarting->peer->counters[COUNTER_LINK_DOWNED]++;
			expect("");
		}
		drop_at_both_ends("link_flapping warning leaf2:2 cn04:1 [LinkDowned]");
	}
}

int test_links(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(a_link_between_switches_is_one_warning),
		ALARM_TEST(a_host_link_is_one_notice_at_its_switch_end),
		ALARM_TEST(a_link_that_was_never_up_is_not_down),
		ALARM_TEST(four_hosts_are_four_notices),
		ALARM_TEST(a_rack_that_goes_down_over_several_sweeps_is_one_notice),
		ALARM_TEST(five_hosts_in_one_sweep_are_one_notice_until_the_last_is_back),
		ALARM_TEST(a_link_that_stays_inactive_for_two_minutes_is_stuck),
		ALARM_TEST(the_hold_time_starts_again_after_a_recovery),
		ALARM_TEST(without_a_master_no_link_is_stuck),
		ALARM_TEST(a_narrow_or_slow_link_is_degraded),
		ALARM_TEST(a_link_as_fast_as_its_slower_end_is_degraded_only_if_it_has_been_faster),
		ALARM_TEST(a_degraded_link_that_goes_down_has_not_recovered),
		ALARM_TEST(five_losses_between_sweeps_are_flapping_until_a_quiet_window),
		ALARM_TEST(losses_more_than_a_window_apart_do_not_add_up),
		ALARM_TEST(a_loss_that_is_both_seen_and_counted_is_one_loss),
		ALARM_TEST(losses_that_no_counter_shows_are_flapping_too),
		ALARM_TEST(drops_too_slow_for_the_window_are_flapping_over_a_day),
		ALARM_TEST(accepting_a_mended_link_forgets_the_drops_of_the_day),
		ALARM_TEST(a_short_spell_ends_and_the_next_drop_counts_the_day),
		ALARM_TEST(restarts_of_either_end_are_not_flapping_over_a_day),
	};

	return cmocka_run_group_tests_name("links", tests, NULL, NULL);
}
