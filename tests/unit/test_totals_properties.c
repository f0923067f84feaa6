/* One port's totals, through random histories of traffic, clears, saturation and restarts, against
 * a count of what really happened. The daemon's restarts go through a real state file. */
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent/store/store.h"
#include "tests/unit/dice.h"
#include "tests/unit/fixture.h"
#include "util/shared.h"

#define SEEDS 20
#define STEPS 80
#define LANE_GAUGE COUNTER_COUNT /* the received data of virtual lane 0 */

enum hazard {
	FOREIGN_CLEARS = 1, /* of some counters by a tool, or of all by a restart of the device */
	SATURATION = 2,
	GAPS = 4, /* a counter is not read */
	OTHER_REGISTER = 8,
	CRASHES = 16,
};

struct gauge {
	uint64_t narrow, wide; /* the hardware's two registers */
	bool reads_wide;
	uint64_t happened;
	uint64_t served;
	uint64_t last_read;
	bool may_lag;   /* a crash has come since it was last read */
	bool disturbed; /* a clear or a change of register has come too */
	bool was_warned;
};

static struct world {
	uint64_t seed, dice;
	unsigned step, hazards;
	msec_t now;
	struct model *model;
	struct store *store;
	struct ledger *ledger;
	struct gauge gauges[COUNTER_COUNT + 1];
} world;

static struct {
	unsigned saturations, setbacks;
} seen;

#define CHECK(c, condition)                                                                        \
	do {                                                                                       \
		if (!(condition))                                                                  \
			fail_msg("seed %" PRIu64 ", step %u, counter %u: %s", world.seed,          \
				 world.step, c, #condition);                                       \
	} while (0)

static bool strikes(enum hazard hazard, unsigned rarity)
{
	return (world.hazards & hazard) && one_in(&world.dice, rarity);
}

static uint64_t ceiling_of(unsigned c)
{
	unsigned bits = c == LANE_GAUGE ? 32 : counter_descs[c].narrow.bits;

	return bits == 64 ? UINT64_MAX : (1ULL << bits) - 1;
}

static bool is_traffic(unsigned c)
{
	return c != LANE_GAUGE && counter_descs[c].class != COUNTS_ERRORS;
}

static bool has_two_registers(unsigned c)
{
	return c != LANE_GAUGE && counter_descs[c].wide_byte && counter_descs[c].narrow.attribute;
}

/* For SQLite. Only the daemon crashes here, so there is no need to wait for the disk. */
int fdatasync(int fd UNUSED)
{
	return 0;
}

static void start_daemon(void)
{
	struct error error;

	world.model = model_new(world.now);
	world.store = store_open("state", world.model, &error);
	assert_non_null(world.store);
	world.ledger = ledger_new(SOURCE_FABRIC, "IB", 1);
	ledger_configure(world.ledger, &(struct ledger_settings){ .interval = FIXTURE_INTERVAL });
	assert_int_equal(store_restore(world.store, world.ledger, &error), 0);
}

static void stop_daemon(bool crashes)
{
	if (!crashes)
		store_save(world.store, world.ledger, SAVE_FINAL);
	ledger_free(world.ledger);
	assert_true(store_close(world.store));
	model_free(world.model);
	for (unsigned c = 0; c < COUNTER_COUNT; c++)
		world.gauges[c].may_lag |= crashes && is_traffic(c);
}

static void run_hardware(void)
{
	bool restarts = strikes(FOREIGN_CLEARS, 12);
	/* A little traffic is not saved at once. */
	bool is_quiet = !restarts && !one_in(&world.dice, 4);

	for (unsigned c = 0; c <= LANE_GAUGE; c++) {
		struct gauge *gauge = &world.gauges[c];
		uint64_t ceiling = ceiling_of(c);
		uint64_t scale = ceiling < UINT32_MAX ? ceiling : UINT32_MAX;
		uint64_t room = (world.hazards & SATURATION) ? scale : ceiling - gauge->narrow;
		uint64_t events = roll(&world.dice, (room < scale ? room : scale) / 2 + 1) >>
				  roll(&world.dice, 6);

		if (is_quiet)
			events = is_traffic(c) ? events / 64 : 0;
		if (restarts || (!is_quiet && strikes(FOREIGN_CLEARS, 8))) {
			gauge->narrow = gauge->wide = 0;
			gauge->disturbed = true;
		}
		if (!is_quiet && has_two_registers(c) && strikes(OTHER_REGISTER, 10)) {
			gauge->reads_wide = !gauge->reads_wide;
			gauge->disturbed = true;
		}
		gauge->narrow = events < ceiling - gauge->narrow ? gauge->narrow + events : ceiling;
		gauge->wide += events;
		gauge->happened +=
			events * (c == LANE_GAUGE || counter_descs[c].class == COUNTS_DATA ? 4 : 1);
	}
}

static void check_total(unsigned c, uint64_t total, uint64_t raw)
{
	struct gauge *gauge = &world.gauges[c];

	CHECK(c, total <= gauge->happened);
	CHECK(c, (world.hazards & ~CRASHES) || total == gauge->happened);
	if (total < gauge->served) {
		/* The total fell: this traffic was not saved, and the hardware has lost it too.
		 * That must be announced as a discontinuity, unless the counter has nearly caught
		 * up again. */
		CHECK(c, gauge->may_lag && gauge->disturbed);
		CHECK(c, gauge->was_warned || raw >= gauge->last_read / 2);
		seen.setbacks++;
	}
	gauge->served = total;
	gauge->last_read = raw;
	gauge->may_lag = gauge->disturbed = gauge->was_warned = false;
}

static void check_port(const struct port_status *status, const struct counter_sample *sample)
{
	for (unsigned c = 0; c < COUNTER_COUNT; c++) {
		bool is_full = !world.gauges[c].reads_wide && sample->raw[c] == ceiling_of(c);

		world.gauges[c].was_warned |= status->slow->discontinuity_at == world.now;
		CHECK(c, !((status->known ^ sample->known) & COUNTER_BIT(c)));
		if (!(sample->known & COUNTER_BIT(c)))
			continue;
		CHECK(c, is_full == !!(status->saturated & COUNTER_BIT(c)));
		seen.saturations += is_full;
		check_total(c, status->totals[c], sample->raw[c]);
	}
	check_total(LANE_GAUGE, lanes_at(status->slow->lanes, 0).totals[LANE_RX_OCTETS], 0);
}

static void clear_own(struct port_record *port, const struct counter_sample *sample)
{
	counter_set cleared = sample->known & ~sample->wide & roll(&world.dice, UINT64_MAX);

	ledger_port_cleared(port, cleared);
	for (unsigned c = 0; c < COUNTER_COUNT; c++)
		if (cleared & COUNTER_BIT(c))
			world.gauges[c].narrow = 0;
}

/* In the daemon's order: read, clear, commit, save, and only then serve. */
static void sweep(void)
{
	struct stamp stamp = { world.now += FIXTURE_INTERVAL, FIXTURE_INTERVAL };
	struct chip_record *chip =
		ledger_chip(world.ledger, &(struct chip_identity){ LEAF_GUID, .kind = CHIP_SWITCH,
								   .port_count = 1 });
	struct port_record *port = ledger_port(chip, 1);
	struct counter_sample sample = { 0 };
	struct lane_sample lanes = { .known = 1 << LANE_RX_OCTETS };

	for (unsigned c = 0; c < COUNTER_COUNT; c++) {
		const struct gauge *gauge = &world.gauges[c];

		sample.known |= strikes(GAPS, 4) ? 0 : COUNTER_BIT(c);
		sample.wide |= gauge->reads_wide ? COUNTER_BIT(c) : 0;
		sample.raw[c] = gauge->reads_wide ? gauge->wide : gauge->narrow;
	}
	lanes.raw[LANE_RX_OCTETS][0] = world.gauges[LANE_GAUGE].narrow;
	ledger_chip_seen(chip, world.now);
	ledger_port_link(port, &fixture_link_up, stamp);
	for (enum counter_group group = 0; group < COUNTER_GROUP_COUNT; group++)
		ledger_port_counters(port, group, &sample, stamp);
	ledger_port_lanes(port, &lanes);
	if (one_in(&world.dice, 6))
		clear_own(port, &sample);

	const struct view *view = ledger_commit(world.ledger, NULL, world.now);

	store_save(world.store, world.ledger, one_in(&world.dice, 6) ? SAVE_TRAFFIC : SAVE_URGENT);
	check_port(&view->ports[0], &sample);
	shared_unref(view);
}

static void begin(uint64_t seed, unsigned hazards)
{
	world = (struct world){ seed, seed, .hazards = hazards, .now = clock_now() };
	for (unsigned c = 0; c < COUNTER_COUNT; c++)
		world.gauges[c].reads_wide = !counter_descs[c].narrow.attribute;
	unlink("state/state.db");
	start_daemon();
}

static void live_through(unsigned hazards)
{
	seen.saturations = seen.setbacks = 0;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		begin(seed, hazards);
		for (; world.step < STEPS; world.step++) {
			run_hardware();
			/* Also twice in a row, with no sweep in between. */
			while (one_in(&world.dice, 5)) {
				stop_daemon(strikes(CRASHES, 2));
				run_hardware();
				start_daemon();
			}
			sweep();
		}
		stop_daemon(false);
	}
}

TEST(restarts_crashes_and_own_clears_lose_nothing)
{
	live_through(CRASHES);
}

TEST(without_a_crash_no_total_ever_falls)
{
	live_through(FOREIGN_CLEARS | SATURATION | GAPS | OTHER_REGISTER);
	assert_true(seen.saturations > 100);
	assert_int_equal(seen.setbacks, 0);
}

TEST(after_a_crash_only_unsaved_traffic_can_fall_and_that_is_announced)
{
	live_through(FOREIGN_CLEARS | SATURATION | GAPS | OTHER_REGISTER | CRASHES);
	assert_true(seen.setbacks > 0);
}

/* The first run after the crash ends before it has read the port, or reads only some counters. */
TEST(a_setback_is_announced_however_late_it_shows)
{
	struct gauge *sent = &world.gauges[COUNTER_TX_OCTETS];

	seen.setbacks = 0;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		begin(seed, 0);
		for (uint64_t words = 1024; words >= 256; words /= 4) {
			sent->narrow += words;
			sent->happened += 4 * words;
			sweep();
		}
		stop_daemon(true);
		start_daemon();
		sent->narrow = 0;
		sent->disturbed = true;
		world.hazards = FOREIGN_CLEARS | GAPS;
		if (seed % 2) {
			stop_daemon(false);
			start_daemon();
		}
		while (sent->may_lag)
			sweep();
		stop_daemon(false);
	}
	assert_true(seen.setbacks > SEEDS / 3);
}

TEST(an_impossible_total_that_an_earlier_release_saved_is_dropped)
{
	begin(1, 0);
	sweep();

	struct port_record *port = world.ledger->chips[0]->ports[1];

	port->raw[COUNTER_RX_ERRORS] = port->status.totals[COUNTER_RX_ERRORS] = -40ULL;
	port->unsaved = UNSAVED_URGENT;
	stop_daemon(false);
	start_daemon();
	assert_int_equal(world.ledger->chips[0]->ports[1]->status.totals[COUNTER_RX_ERRORS], 0);
	stop_daemon(false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_impossible_total_that_an_earlier_release_saved_is_dropped),
		cmocka_unit_test(a_setback_is_announced_however_late_it_shows),
		cmocka_unit_test(restarts_crashes_and_own_clears_lose_nothing),
		cmocka_unit_test(without_a_crash_no_total_ever_falls),
		cmocka_unit_test(after_a_crash_only_unsaved_traffic_can_fall_and_that_is_announced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
