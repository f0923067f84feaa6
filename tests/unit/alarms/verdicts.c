/* Why a link is bad and which part is blamed: one scenario for each kind of verdict. See
 * docs/bad-links.md. The link under test joins spine1 port 2 and leaf2 port 9. */
#include "model/ledger/phy.h"
#include "model/ledger/record.h"
#include "tests/unit/alarms/expect.h"

#include "model/snapshot/repairs.h"
#include "util/text.h"

#define NEAR (&spine1->ports[2])
#define FAR (&leaf2->ports[9])
#define SYMBOL_ALARM "bit_error_rate warning spine1:2 leaf2:9 [BitErrorRate]"
#define DOWN_ALARM "link_down warning spine1:2 leaf2:9"
#define BAD_RATE 1e-10

/* Codes of the register PDDR. */
enum {
	DROP_LOST_ALIGNMENT = 4,
	DROP_BY_COMMAND = 15,
	DROP_CABLE_PULLED = 23,
	DROP_MODULE_HOT = 25,
	DROP_DEVICE_RESET = 38,
	OBSTACLE_TRAINING = 5,
	OBSTACLE_MISMATCH = 9,
	OBSTACLE_INTERNAL = 18,
	OBSTACLE_NO_SIGNAL = 57,
	OBSTACLE_I2C_STUCK = 1026,
	OBSTACLE_UNSUPPORTED = 1029,
};

/* What the first entry of the repair list says. */
struct advice {
	size_t count;
	const char *suspect;
	char serial[32], cost[PULL_COST_SIZE];
	struct repair_text text;
};

static struct advice advice(void)
{
	struct reader reader = { model_acquire(rig.model), rig.now };
	struct advice found = { .count = reader.snapshot->repair_count };

	if (found.count) {
		repair_describe(&reader, reader.snapshot->repairs[0], &found.text);
		found.suspect = suspect_names[found.text.suspect];
		text_copy(found.serial, sizeof(found.serial), found.text.serial);
		text_copy(found.cost, sizeof(found.cost), reader.snapshot->repairs[0]->cost);
	}
	reader_close(&reader);
	return found;
}

static void expect_advice(const char *suspect, const char *where, const char *words)
{
	struct advice found = advice();

	assert_int_equal(found.count, 1);
	if (!strstr(found.text.remedy, words))
		fail_msg("\"%s\" does not say \"%s\"", found.text.remedy, words);
	assert_string_equal(found.suspect, suspect);
	assert_string_equal(found.text.where, where);
}

static void plug_both(enum cable_medium medium, const char *near, const char *far)
{
	plug(NEAR, medium, near);
	plug(FAR, medium, far);
}

static void plug_transceivers(void)
{
	plug_both(MEDIUM_TRANSCEIVER, "NEAR", "FAR");
	receive(NEAR, 0, 0, 0);
	receive(FAR, 0, 0, 0);
	expect("");
}

TEST(light_blames_the_sending_module_or_the_fibre)
{
	plug_transceivers();
	FAR->monitors.values[MONITOR_RX_POWER][2] = 0.01F;
	sweep_until_quiet();
	expect_advice("Fibre", "leaf2 port 9", "but little arrives, -20 dBm (lane 3)");

	NEAR->monitors.values[MONITOR_TX_POWER][2] = 0.1F;
	sweep_until_quiet();
	expect_advice("Module", "spine1 port 2", "too little light, -10 dBm (lane 3)");
	assert_string_equal(advice().serial, "NEAR");
}

TEST(little_light_from_an_unread_module_decides_nothing)
{
	plug(FAR, MEDIUM_TRANSCEIVER, "FAR");
	FAR->monitors.values[MONITOR_RX_POWER][0] = 0.01F;
	sweep_until_quiet();
	expect_advice("Unknown", "leaf2 port 9", "The part at fault is not known.");
}

TEST(errors_on_all_lanes_decide_nothing_and_on_one_blame_that_lane)
{
	plug_transceivers();
	receive(FAR, 1e-8, 0, 0);
	expect("signal_weak notice spine1:2 leaf2:9 [RawBitErrorRate]");
	expect_advice("Unknown", "spine1 port 2", "not known");

	FAR->lane_rates[1] = 1e-4;
	expect("");
	expect_advice("Lane", "leaf2 port 9", "one lane has nearly all the errors (lane 2)");
	assert_string_equal(advice().cost, "leaves leaf2 with 1 of 2 uplinks");
}

TEST(many_bad_links_blame_their_switch_or_its_cooling)
{
	for (unsigned number = 1; number <= 4; number++) {
		plug(&leaf2->ports[number], MEDIUM_ACTIVE_OPTICAL, events_of("AOC%u", number));
		receive(&leaf2->ports[number], 0, 0, number < 4 ? BAD_RATE : 0);
	}
	sweep_until_quiet();
	assert_int_equal(advice().count, 3);
	assert_non_null(strstr(advice().cost, "cuts off cn0"));

	receive(&leaf2->ports[4], 0, 0, BAD_RATE);
	sweep_until_quiet();
	expect_advice("Switch", "leaf2", "many of its links are bad at once, 4 links");

	leaf2->ports[1].monitors.values[MONITOR_TEMPERATURE][0] = 72;
	rig_sweep(INTERVAL);
	assert_string_equal(advice().suspect, "Cooling");
}

/* A change of cable takes the link down, which is too short here for a sweep to see. */
static void expect_fault_again(struct rig_port *port)
{
	receive(port, 0, 0, BAD_RATE);
	port->counters[COUNTER_LINK_DOWNED]++;
	sweep_until_quiet();
}

TEST(a_fault_that_outlasts_a_new_cable_blames_the_ports)
{
	plug_both(MEDIUM_PASSIVE_COPPER, "FIRST", "FIRST");
	expect_fault_again(FAR);
	expect_advice("Unknown", "spine1 port 2", "not known");
	plug_both(MEDIUM_PASSIVE_COPPER, "SECOND", "SECOND");
	expect_fault_again(FAR);
	expect_advice("Port", "spine1 port 2", "has outlasted a new cable");

	/* The operator follows that advice, with a third cable. */
	join(spine1, 5, leaf2, 9);
	plug(&spine1->ports[5], MEDIUM_PASSIVE_COPPER, "THIRD");
	plug(FAR, MEDIUM_PASSIVE_COPPER, "THIRD");
	expect_fault_again(FAR);
	expect_advice("Port", "leaf2 port 9", "a new cable and a new far end");
}

TEST(a_fault_that_outlasts_new_transceivers_blames_the_fibre)
{
	plug_transceivers();
	expect_fault_again(FAR);
	plug_both(MEDIUM_TRANSCEIVER, "NEAR2", "FAR2");
	expect_fault_again(FAR);
	expect_advice("Fibre", "spine1 port 2", "outlasted new modules at both ends");
}

TEST(a_fault_that_moves_with_a_cable_or_a_module_blames_that)
{
	for (int is_module = 0; is_module < 2; is_module++, next_row()) {
		enum cable_medium medium = is_module ? MEDIUM_TRANSCEIVER : MEDIUM_ACTIVE_OPTICAL;

		plug_both(medium, is_module ? "NEAR" : "BAD", "BAD");
		expect_fault_again(FAR);
		plug_both(medium, "NEW", is_module ? "NEW2" : "NEW");
		receive(FAR, 0, 0, 0);
		FAR->counters[COUNTER_LINK_DOWNED]++;
		sweep_until_quiet();
		assert_int_equal(advice().count, 0);

		plug(&spine2->ports[1], medium, is_module ? "OTHER" : "BAD");
		plug(&leaf1->ports[10], medium, "BAD");
		expect_fault_again(&leaf1->ports[10]);
		expect_advice(is_module ? "Module" : "Cable",
			      is_module ? "leaf1 port 10" : "spine2 port 1",
			      "has moved here with it");
		assert_string_equal(advice().serial, "BAD");
	}
}

TEST(the_firmware_says_why_a_link_is_down)
{
	static const struct {
		uint8_t drop;
		uint16_t obstacle;
		const char *words, *suspect;
	} rows[] = {
		{ DROP_CABLE_PULLED, 0, "Last drop at leaf2: the cable was pulled", "Cable" },
		{ DROP_MODULE_HOT, 0, "Last drop at leaf2: the module was too hot", "Cooling" },
		{ 0, OBSTACLE_MISMATCH, "Now at leaf2: the settings", "Settings" },
		{ 0, OBSTACLE_INTERNAL, "Now at leaf2: the device has an internal error", "Port" },
		{ 0, OBSTACLE_I2C_STUCK, "Now at leaf2: the module's I2C bus is stuck", "Module" },
		{ 0, OBSTACLE_UNSUPPORTED, "Now at leaf2: the cable is not supported", "Cable" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++, next_row()) {
		/* The other end only notices that the signal has gone. */
		NEAR->drop.local_code = rows[i].drop ? DROP_LOST_ALIGNMENT : 0;
		NEAR->obstacle = rows[i].obstacle ? OBSTACLE_NO_SIGNAL : 0;
		FAR->drop.local_code = rows[i].drop;
		FAR->obstacle = rows[i].obstacle;
		unplug(leaf2, 9);
		expect(DOWN_ALARM);
		expect_words(rows[i].words);
		expect_advice(rows[i].suspect, "leaf2 port 9", "leaf2 port 9");
	}
}

TEST(a_link_that_was_closed_on_purpose_needs_no_repair)
{
	FAR->drop.local_code = DROP_BY_COMMAND;
	unplug(leaf2, 9);
	expect(DOWN_ALARM);
	expect_words("a local command closed the port");
	assert_int_equal(advice().count, 0);
}

TEST(intended_drops_are_no_flaps)
{
	FAR->drop.local_code = DROP_DEVICE_RESET;
	for (int drop = 0; drop < 10; drop++) {
		FAR->counters[COUNTER_LINK_DOWNED]++;
		expect("");
	}
	FAR->drop.local_code = DROP_LOST_ALIGNMENT;
	for (int drop = 0; drop < 4; drop++) {
		FAR->counters[COUNTER_LINK_DOWNED]++;
		expect("");
	}
	FAR->counters[COUNTER_LINK_DOWNED]++;
	expect("link_flapping warning spine1:2 leaf2:9 [LinkDowned]");
	expect_words("Last drop at leaf2: the lanes lost alignment");
}

TEST(a_cable_that_never_gets_a_link_is_blocked_unless_it_is_a_spare)
{
	struct rig_port *port = &leaf2->ports[7];

	plug(port, MEDIUM_PASSIVE_COPPER, "SPARE");
	port->obstacle = OBSTACLE_NO_SIGNAL;
	expect_quiet(HOURS(1));
	port->obstacle = OBSTACLE_TRAINING;
	expect("");
	expect_after(MINUTES(2), "link_blocked warning leaf2:7");
	expect_words("has a cable, but gets no link: link training fails");
	join(leaf2, 7, spine1, 7);
	expect("link_unblocked leaf2:7");
}

TEST(symbol_errors_are_judged_by_their_growth_and_are_a_fault)
{
	/* The counters begin with a long bad past. */
	FAR->phy.raw[PHY_ERRORS + RATE_SYMBOL] = 1000000000;
	receive(FAR, 1e-10, 0, 0);
	expect_quiet(HOURS(1));
	receive(FAR, 1e-10, 0, 0.9e-13);
	expect_quiet(HOURS(1));
	receive(FAR, 1e-10, 0, 1e-10);
	expect(SYMBOL_ALARM);
	expect_words("against a limit of 1e-13");
	receive(FAR, 1e-10, 0, 0);
	expect_quiet(MINUTES(5));
	sweep_until_quiet();
	expect_quiet(HOURS(1));
	assert_true(kind_was_cleared(ALARM_BIT_ERROR_RATE));
	assert_int_equal(advice().count, 0);
}

TEST(a_far_end_that_counts_no_bits_keeps_no_alarm_open)
{
	struct phy_sample nothing = { .known = 1U << PHY_BITS };
	struct port_record *near = ledger_port(ledger_chip(rig.fabric, &spine1->identity), 2);

	expect_fault_again(FAR);
	assert_string_equal(active_alarms(), SYMBOL_ALARM);
	for (int reading = 0; reading < 2; reading++)
		ledger_port_phy(near, &nothing, (struct stamp){ rig.now, INTERVAL });
	receive(FAR, 0, 0, 0);
	sweep_until_quiet();
	assert_string_equal(active_alarms(), "");
}

TEST(a_cleared_counter_makes_no_rate)
{
	receive(FAR, 1e-10, 0, 0);
	expect_quiet(HOURS(1));
	FAR->phy = (struct phy_sample){ .known = FAR->phy.known };
	expect_quiet(HOURS(1));
}

TEST(limits_follow_speed_fec_and_medium)
{
	static const struct {
		enum fec_mode fec;
		enum cable_medium medium;
		double raw, effective;
		const char *item;
	} rows[] = {
		{ FEC_RS_544_PLR, MEDIUM_TRANSCEIVER, 9e-6, 9e-12, NULL },
		{ FEC_RS_544_PLR, MEDIUM_TRANSCEIVER, 2e-5, 0, "RawBitErrorRate" },
		{ FEC_RS_544_PLR, MEDIUM_TRANSCEIVER, 9e-6, 2e-11, "EffectiveBitErrorRate" },
		{ FEC_RS_544_PLR, MEDIUM_PASSIVE_COPPER, 9e-6, 0, "RawBitErrorRate" },
		{ FEC_RS_544, MEDIUM_TRANSCEIVER, 9e-6, 9e-12, "EffectiveBitErrorRate" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++, next_row()) {
		set_rate(leaf2, 9, 4, SPEED_NDR);
		plug_both(rows[i].medium, "NEAR", "FAR");
		FAR->fec = rows[i].fec;
		receive(FAR, rows[i].raw, rows[i].effective, 0);
		expect("");
		expect(rows[i].item
			       ? events_of("signal_weak notice spine1:2 leaf2:9 [%s]", rows[i].item)
			       : "");
	}
}

TEST(a_tail_near_what_fec_can_correct_is_an_early_warning)
{
	FAR->phy.bins = (struct fec_bins){ .count = FEC_BINS, .correctable = 15 };
	for (unsigned bin = 0; bin < FEC_BINS; bin++)
		FAR->phy.bins.least[bin] = FAR->phy.bins.most[bin] = bin;
	receive(FAR, 1e-10, 0, 0);
	expect("");
	FAR->phy.raw[PHY_BIN_BLOCKS + 11] += 1000;
	expect("");
	FAR->phy.raw[PHY_BIN_BLOCKS + 12] += 1000;
	expect("signal_weak notice spine1:2 leaf2:9 [FECHistogram]");
	expect_quiet(MINUTES(10));
	sweep_until_quiet();
	assert_string_equal(active_alarms(), "");
}

TEST(light_that_keeps_falling_is_an_early_warning_but_one_step_is_not)
{
	float *light = &FAR->monitors.values[MONITOR_RX_POWER][0];

	plug_transceivers();
	*light /= 2;
	expect_quiet(DAYS(10));
	for (int step = 0; step < 2; step++) {
		*light *= 0.8F;
		expect("");
	}
	*light *= 0.8F;
	expect("signal_weak notice spine1:2 leaf2:9 [FallingLight]");
	expect_advice("Fibre", "leaf2 port 9", "little arrives");
}

int test_verdicts(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(light_blames_the_sending_module_or_the_fibre),
		ALARM_TEST(little_light_from_an_unread_module_decides_nothing),
		ALARM_TEST(errors_on_all_lanes_decide_nothing_and_on_one_blame_that_lane),
		ALARM_TEST(many_bad_links_blame_their_switch_or_its_cooling),
		ALARM_TEST(a_fault_that_outlasts_a_new_cable_blames_the_ports),
		ALARM_TEST(a_fault_that_outlasts_new_transceivers_blames_the_fibre),
		ALARM_TEST(a_fault_that_moves_with_a_cable_or_a_module_blames_that),
		ALARM_TEST(the_firmware_says_why_a_link_is_down),
		ALARM_TEST(a_link_that_was_closed_on_purpose_needs_no_repair),
		ALARM_TEST(intended_drops_are_no_flaps),
		ALARM_TEST(a_cable_that_never_gets_a_link_is_blocked_unless_it_is_a_spare),
		ALARM_TEST(symbol_errors_are_judged_by_their_growth_and_are_a_fault),
		ALARM_TEST(a_far_end_that_counts_no_bits_keeps_no_alarm_open),
		ALARM_TEST(a_cleared_counter_makes_no_rate),
		ALARM_TEST(limits_follow_speed_fec_and_medium),
		ALARM_TEST(a_tail_near_what_fec_can_correct_is_an_early_warning),
		ALARM_TEST(light_that_keeps_falling_is_an_early_warning_but_one_step_is_not),
	};

	return cmocka_run_group_tests_name("verdicts", tests, NULL, NULL);
}
