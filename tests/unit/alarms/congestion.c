/* The roots of congestion. link_quality.c has the thresholds of a port that waits alone. */
#include "model/ledger/record.h"
#include "tests/unit/alarms/expect.h"

#define WORDS_PER_SECOND 3125000000 /* of 4X EDR; with Tick 0, a wait is worth a word */
#define HOLD MINUTES(5)

/* In percent of the rate of 4X EDR. */
static void set_load(struct rig_device *device, unsigned port, unsigned sending, unsigned waiting)
{
	device->ports[port].words_per_second = WORDS_PER_SECOND / 100 * sending;
	device->ports[port].waits_per_second = WORDS_PER_SECOND / 100 * waiting;
	ledger_chip_wait_tick(ledger_chip(rig.fabric, &device->identity), 0);
}

/* cn01 and cn02 send by spine1 to leaf2. */
static void hold_up_senders(void)
{
	set_load(cn[1], 1, 10, 90);
	set_load(cn[2], 1, 10, 90);
	set_load(leaf1, 9, 20, 80);
	set_load(spine1, 2, 20, 80);
}

static void slow_down_only(unsigned port)
{
	for (unsigned each = 1; each <= 6; each++)
		set_load(leaf2, each, each == port ? 20 : 0, each == port ? 80 : 0);
}

static void raise_at_cn03(void)
{
	hold_up_senders();
	slow_down_only(1);
	expect("");
	expect_after(HOLD, "congestion warning leaf2:1 cn03:1 [TXWait]");
}

static void override(const char *devices, struct policy policy)
{
	static struct alarm_override only;

	only = (struct alarm_override){ .kinds = "congestion",
					.devices = devices,
					.policy = policy };
	only.policy.hold = -1;
	rig.settings.overrides = (struct override_list){ &only, 1 };
	rig_configure();
}

static enum health health_of(const struct rig_device *device, unsigned port)
{
	struct reader reader = reader_open(rig.model);

	reader.now = rig.now;

	enum health health = reader_port_health(
		&reader, snapshot_fabric_port(reader.snapshot, device->identity.guid, port));

	reader_close(&reader);
	return health;
}

TEST(a_slow_receiver_has_one_alarm_and_its_victims_stay_healthy)
{
	raise_at_cn03();
	expect_words("cn03 is a slow receiver");
	expect_words("has 4 victims, and costs 420 Gb/s. Hosts that wait: cn[01-02]");
	assert_int_equal(health_of(leaf2, 1), HEALTH_WARNING);
	assert_int_equal(health_of(spine1, 2), HEALTH_OK);
	assert_int_equal(health_of(cn[2], 1), HEALTH_OK);
}

static void converge_on_cn03(void)
{
	for (unsigned host = 4; host <= 7; host++)
		set_load(cn[host], 1, 25, 75);
	set_load(leaf2, 1, 98, 0);
	expect("");
	expect_after(HOLD, "congestion warning leaf2:1 cn03:1 [TXWait]");
}

TEST(a_full_port_is_a_root_until_its_load_falls_well_below_full)
{
	converge_on_cn03();
	expect_words("its senders together send more to cn03 than the link carries");
	set_load(leaf2, 1, 82, 0);
	expect_quiet(HOURS(1));
	for (unsigned host = 4; host <= 7; host++)
		set_load(cn[host], 1, 20, 0);
	expect("congestion_ended leaf2:1");
}

TEST(a_full_port_alone_is_not_congestion)
{
	set_load(cn[4], 1, 100, 0);
	set_load(leaf2, 1, 100, 0);
	expect_quiet(HOURS(1));
}

TEST(a_root_does_not_end_or_double_while_its_switch_is_unreadable)
{
	converge_on_cn03();
	leaf2->ignores_counter_queries = true;
	expect("counters_unavailable warning leaf2");
	expect_quiet(HOURS(1));
}

TEST(short_bursts_raise_nothing)
{
	for (int burst = 0; burst < 10; burst++) {
		set_load(leaf2, 1, 20, 80);
		expect_quiet(HOLD - INTERVAL);
		set_load(leaf2, 1, 20, 0);
		expect("");
	}
}

TEST(a_root_that_keeps_moving_has_one_steady_alarm)
{
	hold_up_senders();
	for (unsigned sweep = 0; sweep < 200; sweep++) {
		slow_down_only(1 + sweep / 4 % 6);
		expect(sweep == HOLD / INTERVAL ? "congestion warning leaf2:2 cn04:1 [TXWait]"
						: "");
	}
}

TEST(a_root_that_has_moved_for_good_takes_the_alarm_over)
{
	raise_at_cn03();
	slow_down_only(2);
	expect("");
	expect_after(HOLD, "congestion warning leaf2:2 cn04:1 [TXWait]");
	expect("congestion_ended leaf2:1");
}

TEST(the_alarm_of_a_link_that_proves_to_be_a_victim_is_withdrawn)
{
	hold_up_senders();
	expect("");
	expect_after(HOLD, "congestion warning spine1:2 leaf2:9 [TXWait]");
	slow_down_only(1);
	expect("");
	expect_after(HOLD, "congestion warning leaf2:1 cn03:1 [TXWait]");
	expect("alarm_withdrawn spine1:2");
}

static void wait_in_a_ring(void)
{
	set_load(leaf1, 9, 0, 99);
	set_load(spine1, 2, 0, 100);
	set_load(leaf2, 10, 0, 99);
	set_load(spine2, 1, 0, 99);
	set_load(cn[2], 1, 0, 100);
	expect("");
}

TEST(a_cycle_without_a_root_may_be_a_credit_loop)
{
	wait_in_a_ring();
	expect_after(HOLD, "congestion warning spine1:2 leaf2:9 [TXWait]");
	expect_words("may be a credit loop");
	expect_words("has 4 victims");
}

TEST(two_trees_that_cross_are_no_credit_loop)
{
	set_load(leaf1, 1, 10, 90);
	set_load(leaf2, 1, 10, 90);
	wait_in_a_ring();
	expect_after(HOLD, "congestion warning leaf1:1 cn01:1 [TXWait]; "
			   "congestion warning leaf2:1 cn03:1 [TXWait]");
}

TEST(a_link_that_waits_both_ways_is_no_credit_loop)
{
	set_load(leaf1, 9, 10, 90);
	set_load(spine1, 1, 10, 80);
	expect("");
	expect_after(HOLD, "congestion warning spine1:1 leaf1:9 [TXWait]");
	expect_words("is congested: leaf1 waits for 90%");
}

TEST(a_host_that_waits_a_little_is_not_blamed_for_another_tree)
{
	set_load(leaf1, 2, 85, 15);
	raise_at_cn03();
	expect_quiet(HOURS(1));
}

TEST(an_override_of_a_root_holds_for_its_victims)
{
	const struct policy quiet[] = { { .severity = SEVERITY_OFF }, { .threshold = 95 } };

	for (size_t i = 0; i < ARRAY_SIZE(quiet); i++, next_row()) {
		override("cn03", quiet[i]);
		hold_up_senders();
		slow_down_only(1);
		expect_quiet(HOURS(1));
	}
}

TEST(a_victim_keeps_a_threshold_of_its_own)
{
	override("cn04", (struct policy){ .threshold = 4 });
	set_load(leaf2, 1, 80, 20);
	set_load(cn[5], 1, 40, 20);
	expect_quiet(HOURS(1));
	set_load(cn[4], 1, 38, 2);
	expect("");
	expect_after(HOLD, "congestion warning leaf2:1 cn03:1 [TXWait]");
	expect_words("cn04 port 1 waits for 5% of the time that it has data to send, against a "
		     "limit of 4%");
}

int test_congestion(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(a_slow_receiver_has_one_alarm_and_its_victims_stay_healthy),
		ALARM_TEST(a_full_port_is_a_root_until_its_load_falls_well_below_full),
		ALARM_TEST(a_full_port_alone_is_not_congestion),
		ALARM_TEST(a_root_does_not_end_or_double_while_its_switch_is_unreadable),
		ALARM_TEST(short_bursts_raise_nothing),
		ALARM_TEST(a_root_that_keeps_moving_has_one_steady_alarm),
		ALARM_TEST(a_root_that_has_moved_for_good_takes_the_alarm_over),
		ALARM_TEST(the_alarm_of_a_link_that_proves_to_be_a_victim_is_withdrawn),
		ALARM_TEST(a_cycle_without_a_root_may_be_a_credit_loop),
		ALARM_TEST(two_trees_that_cross_are_no_credit_loop),
		ALARM_TEST(a_link_that_waits_both_ways_is_no_credit_loop),
		ALARM_TEST(a_host_that_waits_a_little_is_not_blamed_for_another_tree),
		ALARM_TEST(an_override_of_a_root_holds_for_its_victims),
		ALARM_TEST(a_victim_keeps_a_threshold_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
