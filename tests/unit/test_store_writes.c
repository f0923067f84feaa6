/* How much the store writes, and that what it leaves out is not missed after a crash. */
#include "tests/unit/unit.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/store.h"
#include "model/commit.h"
#include "model/ledger/record.h"
#include "tests/unit/fixture.h"
#include "util/shared.h"

#define SWITCHES 32
#define PORTS 32

static struct {
	struct model *model;
	struct store *store;
	struct ledger *ledger;
	msec_t now;
	uint64_t words;
	uint64_t errors[SWITCHES][PORTS];
	size_t alarm_count;
} world;

/* For SQLite. Only the daemon crashes here, so there is no need to wait for the disk. */
int fdatasync(int fd UNUSED)
{
	return 0;
}

static void start(void)
{
	struct error error;

	world.model = model_new(world.now);
	world.store = store_open("state", world.model, &error);
	assert_non_null(world.store);
	world.ledger = ledger_new(SOURCE_FABRIC, "IB", 1);
	ledger_configure(world.ledger, &(struct ledger_settings){ .interval = FIXTURE_INTERVAL });
	assert_int_equal(store_restore(world.store, world.ledger, &error), 0);
}

static void crash(void)
{
	ledger_free(world.ledger);
	assert_true(store_close(world.store));
	model_free(world.model);
}

static void read_switch(unsigned number, struct stamp stamp)
{
	struct chip_record *chip = ledger_chip(
		world.ledger, &(struct chip_identity){ LEAF_GUID + number, .kind = CHIP_SWITCH,
						       .port_count = PORTS });

	ledger_chip_seen(chip, stamp.at);
	for (unsigned i = 0; i < PORTS; i++) {
		struct port_record *port = ledger_port(chip, i + 1);
		struct counter_sample sample = { .known = UINT64_MAX, .wide = UINT64_MAX };

		sample.raw[COUNTER_TX_OCTETS] = sample.raw[COUNTER_RX_OCTETS] = world.words;
		sample.raw[COUNTER_SYMBOL_ERRORS] = world.errors[number][i];
		ledger_port_link(port, &fixture_link_up, stamp);
		ledger_port_counters(port, COUNTERS_MAIN, &sample, stamp);
	}
}

static off_t log_size(void)
{
	struct stat status;

	assert_int_equal(stat("state/state.db-wal", &status), 0);
	return status.st_size;
}

/* Returns the bytes that the sweep has added to SQLite's write-ahead log. */
static off_t sweep(void)
{
	struct stamp stamp = { world.now += FIXTURE_INTERVAL, FIXTURE_INTERVAL };
	off_t before = log_size();
	struct error error;

	world.words += 1000;
	for (unsigned number = 0; number < SWITCHES; number++)
		read_switch(number, stamp);

	const struct view *view = ledger_commit(world.ledger, NULL, world.now);

	world.alarm_count = 0;
	for (size_t i = 0; i < view->alarm_count; i++)
		world.alarm_count += view->alarms[i].kind == ALARM_LINK_ERRORS;
	shared_unref(view);
	ledger_number_events(world.ledger, world.ledger->stats.sweeps * SWITCHES * PORTS);
	store_save(world.store, world.ledger, SAVE_URGENT);
	assert_int_equal(store_flush(world.store, &error), 0);
	return log_size() - before;
}

static int begin(void **state UNUSED)
{
	unlink("state/state.db");
	memset(&world, 0, sizeof(world));
	/* In the past, since a saved time that lies ahead is restored as the present. */
	world.now = clock_now() - HOURS(1);
	world.words = 1ULL << 40;
	start();
	sweep();
	return 0;
}

static int end(void **state UNUSED)
{
	crash();
	return 0;
}

static void add_errors(unsigned first_port, unsigned last_port, uint64_t count)
{
	for (unsigned number = 0; number < SWITCHES; number++)
		for (unsigned port = first_port; port <= last_port; port++)
			world.errors[number][port - 1] += count;
}

TEST(one_more_alarm_writes_as_little_beside_many_others)
{
	world.errors[0][0] += 20;

	off_t calm = sweep();

	add_errors(2, PORTS, 20);
	sweep();
	assert_int_equal(world.alarm_count, SWITCHES * (PORTS - 1) + 1);
	world.errors[1][0] += 20;
	assert_in_range(sweep(), 1, 2 * calm);
}

TEST(errors_on_every_switch_write_as_little_as_on_one_port)
{
	world.errors[0][0]++;

	off_t one = sweep();

	add_errors(1, 1, 1);
	assert_in_range(sweep(), 1, 3 * one);
}

TEST(errors_before_and_after_a_crash_add_up_in_one_window)
{
	for (unsigned crashes = 0; crashes < 3; crashes++) {
		world.errors[0][0] += 3;
		sweep();
		world.errors[0][0] += 3;
		sweep();
		crash();
		start();
		sweep();
	}
	world.errors[0][0]++;
	sweep();
	assert_int_equal(world.alarm_count, 0);
	world.errors[0][0]++;
	sweep();
	assert_int_equal(world.alarm_count, 1);
}

TEST(only_the_alarms_that_stand_are_restored)
{
	add_errors(1, 1, 20);
	sweep();
	world.now += MINUTES(5);
	add_errors(2, 3, 20);
	sweep();
	world.now += MINUTES(5);
	sweep();
	assert_int_equal(world.alarm_count, 2 * SWITCHES);

	size_t standing = world.ledger->conditions.count;

	crash();
	start();
	assert_int_equal(world.ledger->conditions.count, standing);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(one_more_alarm_writes_as_little_beside_many_others,
						begin, end),
		cmocka_unit_test_setup_teardown(
			errors_on_every_switch_write_as_little_as_on_one_port, begin, end),
		cmocka_unit_test_setup_teardown(
			errors_before_and_after_a_crash_add_up_in_one_window, begin, end),
		cmocka_unit_test_setup_teardown(only_the_alarms_that_stand_are_restored, begin,
						end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
