/* Error counters, congestion, and counters that have filled. */
#include "tests/unit/alarms/expect.h"

#include "model/ledger/record.h"

static enum counter counter_named(const char *name)
{
	enum counter counter = 0;

	while (counter < COUNTER_COUNT && strcmp(counter_descs[counter].name, name) != 0)
		counter++;
	assert_true(counter < COUNTER_COUNT);
	return counter;
}

TEST(each_error_counter_has_its_threshold)
{
	static const struct {
		const char *counter;
		unsigned threshold;
	} rows[] = {
		{ "LocalLinkIntegrityErrors", 1 },
		{ "ExcessiveBufferOverrunErrors", 1 },
		{ "LinkErrorRecoveries", 3 },
		{ "RXErrors", 10 },
		{ "SymbolErrors", 20 },
		{ "RXRemotePhysicalErrors", 100 },
		{ "TXConstraintErrors", 100 },
		{ "RXConstraintErrors", 100 },
		{ "TXDiscards", 1000 },
		{ "VL15Dropped", 1000 },
		{ "QP1Dropped", 1000 },
		{ "RXSwitchRelayErrors", 10000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++, next_row()) {
		uint64_t *errors = &leaf2->ports[2].counters[counter_named(rows[i].counter)];

		*errors += rows[i].threshold - 1;
		expect("");
		expect_quiet(MINUTES(10));
		*errors += rows[i].threshold;
		expect(events_of("link_errors warning leaf2:2 cn04:1 [%s]", rows[i].counter));
		assert_int_equal(rig.events[0].alarm.value, rows[i].threshold);
		assert_int_equal(rig.events[0].alarm.limit, rows[i].threshold);
		expect_after(MINUTES(10), "link_errors_ended leaf2:2");
	}
}

TEST(errors_at_the_far_end_add_up_and_clear_below_half)
{
	uint64_t *errors = &cn[4]->ports[1].counters[COUNTER_SYMBOL_ERRORS];

	*errors += 10;
	expect("");
	*errors += 1;
	expect("");
	*errors += 9;
	expect("link_errors warning leaf2:2 cn04:1 [SymbolErrors]");
	expect_words("has counted 20 SymbolErrors at cn04 within 10m, against a limit of 20");
	/* One interval before this, the window still holds 10 errors, which is not below half. */
	expect_after(MINUTES(10) - INTERVAL, "link_errors_ended leaf2:2");
}

TEST(totals_found_at_start_up_raise_nothing)
{
	leaf2->ports[2].counters[COUNTER_SYMBOL_ERRORS] = 5000;
	leaf2->ports[2].counters[COUNTER_LINK_DOWNED] = 100;
	start_afresh();
	expect_quiet(HOURS(1));
}

TEST(the_errors_of_a_link_that_is_coming_up_raise_nothing)
{
	unplug(cn[4], 1);
	expect("link_down notice leaf2:2 cn04:1");
	replug(cn[4], 1);
	leaf2->ports[2].counters[COUNTER_SYMBOL_ERRORS] += 5000;
	expect("link_up leaf2:2");
	expect_quiet(HOURS(1));
}

static void set_waiting(unsigned percent)
{
	leaf2->ports[9].waits_per_second = percent * 1000000ULL;
	leaf2->ports[9].words_per_second = (100 - percent) * 1000000ULL;
}

TEST(congestion_is_raised_above_50_percent_for_five_minutes_and_clears_at_half)
{
	set_waiting(50);
	expect_quiet(HOURS(1));
	set_waiting(51);
	expect("");
	expect_after(MINUTES(5), "congestion warning spine1:2 leaf2:9 [TXWait]");
	expect_words("is congested: leaf2 waits for 51% of the time");
	set_waiting(26);
	expect_quiet(HOURS(1));
	set_waiting(25);
	expect("congestion_ended spine1:2");
}

TEST(congestion_takes_a_million_ticks_a_second)
{
	leaf2->ports[9].waits_per_second = 999000;
	expect_quiet(HOURS(1));
	leaf2->ports[9].waits_per_second = 1001000;
	expect("");
	expect_after(MINUTES(5), "congestion warning spine1:2 leaf2:9 [TXWait]");
}

TEST(congestion_weighs_a_tick_by_its_length)
{
	/* As many ticks as words would be 50% if a tick were a word. */
	set_waiting(50);
	ledger_chip_wait_tick(ledger_chip(rig.fabric, &leaf2->identity), 7);
	expect("");
	expect_after(MINUTES(5), "congestion warning spine1:2 leaf2:9 [TXWait]");
	expect_words("waits for 67% of the time");
	expect_words("and loses 3.2 Gb/s");
}

TEST(congestion_is_not_raised_from_a_stale_sample)
{
	set_waiting(90);
	expect("");
	leaf2->ignores_counter_queries = true;
	expect("counters_unavailable warning leaf2");
	expect_quiet(HOURS(1));
}

TEST(congestion_does_not_end_because_its_end_is_unreadable)
{
	set_waiting(90);
	expect("");
	expect_after(MINUTES(5), "congestion warning spine1:2 leaf2:9 [TXWait]");
	leaf2->ignores_counter_queries = true;
	expect("counters_unavailable warning leaf2");
	expect_quiet(HOURS(1));
	set_waiting(0);
	leaf2->ignores_counter_queries = false;
	/* This reading is the average over the hour. */
	expect("counters_available leaf2");
	expect("congestion_ended spine1:2");
}

TEST(errors_do_not_end_because_their_end_is_unreadable)
{
	for (int at_host = 0; at_host < 2; at_host++, next_row()) {
		struct rig_device *device = at_host ? cn[4] : leaf2;
		const char *name = device->identity.description;

		device->ports[at_host ? 1 : 2].counters[COUNTER_SYMBOL_ERRORS] += 25;
		expect("link_errors warning leaf2:2 cn04:1 [SymbolErrors]");
		device->ignores_counter_queries = true;
		expect(events_of("counters_unavailable warning %s", name));
		expect_quiet(HOURS(1));
		device->ignores_counter_queries = false;
		expect(events_of("counters_available %s; link_errors_ended leaf2:2", name));
	}
}

TEST(errors_end_though_the_other_end_is_unreadable)
{
	leaf2->ports[2].counters[COUNTER_SYMBOL_ERRORS] += 25;
	cn[4]->ignores_counter_queries = true;
	expect("counters_unavailable warning cn04; link_errors warning leaf2:2 cn04:1 "
	       "[SymbolErrors]");
	expect_after(MINUTES(10), "link_errors_ended leaf2:2");
}

TEST(errors_do_not_end_because_their_counter_is_impossible)
{
	leaf2->ports[2].counters[COUNTER_RX_ERRORS] += 25;
	expect("link_errors warning leaf2:2 cn04:1 [RXErrors]");
	leaf2->ports[2].counters[COUNTER_RX_ERRORS] = -40ULL;
	expect_quiet(HOURS(1));
}

TEST(a_counter_that_fills_is_an_alarm_of_its_own_port)
{
	uint64_t *dropped = &cn[4]->ports[1].counters[COUNTER_VL15_DROPPED];

	*dropped = UINT16_MAX - 1;
	start_afresh();
	expect_quiet(HOURS(1));
	*dropped = UINT16_MAX;
	expect("counter_saturated warning cn04:1 leaf2:2");
	expect_words("cn04 port 1 has stopped counting VL15Dropped");
	expect_quiet(HOURS(1));
	*dropped = 0;
	expect("counter_counting cn04:1");
}

TEST(counters_that_were_full_when_first_read_are_one_summary)
{
	leaf2->ports[1].counters[COUNTER_SYMBOL_ERRORS] = UINT16_MAX;
	leaf2->ports[2].counters[COUNTER_LINK_DOWNED] = UINT8_MAX;
	start_afresh();
	expect("counters_found_saturated warning");
	expect_words("on 2 ports, such as SymbolErrors on leaf2 port 1");
	leaf2->ports[1].counters[COUNTER_SYMBOL_ERRORS] = 0;
	expect_quiet(HOURS(1));
	leaf2->ports[2].counters[COUNTER_LINK_DOWNED] = 0;
	expect("counters_counting");
}

TEST(errors_do_not_end_because_their_counter_is_full)
{
	leaf2->ports[2].counters[COUNTER_SYMBOL_ERRORS] = UINT16_MAX;
	expect("counter_saturated warning leaf2:2 cn04:1; "
	       "link_errors warning leaf2:2 cn04:1 [SymbolErrors]");
	expect_quiet(HOURS(1));
}

int test_link_quality(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(each_error_counter_has_its_threshold),
		ALARM_TEST(errors_at_the_far_end_add_up_and_clear_below_half),
		ALARM_TEST(totals_found_at_start_up_raise_nothing),
		ALARM_TEST(the_errors_of_a_link_that_is_coming_up_raise_nothing),
		ALARM_TEST(
			congestion_is_raised_above_50_percent_for_five_minutes_and_clears_at_half),
		ALARM_TEST(congestion_takes_a_million_ticks_a_second),
		ALARM_TEST(congestion_weighs_a_tick_by_its_length),
		ALARM_TEST(congestion_is_not_raised_from_a_stale_sample),
		ALARM_TEST(congestion_does_not_end_because_its_end_is_unreadable),
		ALARM_TEST(errors_do_not_end_because_their_end_is_unreadable),
		ALARM_TEST(errors_end_though_the_other_end_is_unreadable),
		ALARM_TEST(errors_do_not_end_because_their_counter_is_impossible),
		ALARM_TEST(a_counter_that_fills_is_an_alarm_of_its_own_port),
		ALARM_TEST(counters_that_were_full_when_first_read_are_one_summary),
		ALARM_TEST(errors_do_not_end_because_their_counter_is_full),
	};

	return cmocka_run_group_tests_name("link_quality", tests, NULL, NULL);
}
