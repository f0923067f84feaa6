/* The history of the alarm tests' subnet, with a clock that is moved by hand. */
#include "tests/unit/unit.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "history/history.h"
#include "model/control/control.h"
#include "tests/unit/alarms/rig.h"
#include "tests/unit/dice.h"
#include "util/log.h"
#include "util/shared.h"
#include "util/text.h"

#define GIGABIT_WORDS (1000000000 / 32)
#define FOR_EVER ((struct period){ 0, INT64_MAX })

#define assert_near(value, expected) assert_true(fabs((value) - (expected)) <= 0.001 * (expected))

static struct history *history;
static int64_t max_size;
static int64_t midnight; /* the first sweep is five seconds after it */
static struct error error;

static int64_t date(void)
{
	return clock_to_wall(rig.now);
}

static void record(const struct ledger *ledger, unsigned source)
{
	const struct snapshot *snapshot = model_acquire(rig.model);
	struct history_delivery delivery = { .snapshot = snapshot,
					     .view = snapshot->views[source] };

	delivery.events = ledger_events(ledger, &delivery.event_count);
	delivery.quiet_ends = ledger_quiet_ends(ledger, &delivery.quiet_end_count);
	history_record(history, &delivery);
	shared_unref(snapshot);
}

static void sweep_without_waiting(msec_t elapsed)
{
	rig_sweep(elapsed);
	record(rig.fabric, 1);
	record(rig.host, HOST_SOURCE);
}

static void sweep(msec_t elapsed)
{
	sweep_without_waiting(elapsed);
	if (history_flush(history, &error) < 0)
		fail_msg("%s", error.text);
}

static void sweep_for(msec_t time)
{
	for (msec_t end = rig.now + time; rig.now < end;)
		sweep(rig.settings.interval);
}

static void restart(void)
{
	assert_true(history_close(history));
	history = history_open(".", max_size, &error);
	assert_non_null(history);
}

static void remove_files(void)
{
	static const char *const names[] = { "history.db", "history.db-wal", "history.db-shm",
					     "history.db.corrupt-1", "history.db.corrupt-1-wal" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		unlink(names[i]);
}

static int set_up(void **state UNUSED)
{
	int64_t today = clock_to_wall(clock_now());

	rig_build();
	midnight = today - today % DAYS(1) + DAYS(1);
	rig.now = clock_from_wall(midnight + SECONDS(5));
	max_size = (int64_t)1 << 30;
	restart();
	sweep(0);
	return 0;
}

static int tear_down(void **state UNUSED)
{
	assert_true(history_close(history));
	history = NULL;
	rig_free();
	remove_files();
	return 0;
}

/* Sweeps that are this far apart leave no gap. */
static void set_interval(msec_t interval)
{
	rig.settings.interval = interval;
	rig_configure();
}

static struct port_history total(const struct rig_device *device, unsigned port,
				 struct period period)
{
	struct port_history *ports;
	size_t count;

	assert_int_equal(
		history_ports(history, period, HISTORY_EVERYTHING, NULL, 0, &ports, &count, &error),
		0);

	const struct port_history *found =
		history_find_port(ports, count, device->identity.guid, port);
	struct port_history copy = found ? *found : (struct port_history){ 0 };

	free(ports);
	return copy;
}

static struct port_history *steps;
static size_t step_count;

static void read_series(const struct rig_device *device, unsigned port, struct period period,
			msec_t step)
{
	free(steps);
	assert_int_equal(history_port_series(history, device->identity.guid, port, period, step,
					     HISTORY_EVERYTHING, &steps, &step_count, &error),
			 0);
}

static msec_t length_of(struct period period)
{
	return period.until - period.since;
}

static msec_t observed(size_t expected_parts)
{
	struct period *parts;
	size_t count;
	msec_t sum = 0;

	assert_int_equal(history_observed(history, NULL, FOR_EVER, &parts, &count, &error), 0);
	assert_int_equal(count, expected_parts);
	for (size_t i = 0; i < count; i++)
		sum += length_of(parts[i]);
	free(parts);
	return (sum + 500) / 1000 * 1000;
}

#define TOLD_SIZE 1024

static bool tell(const struct history_event *event, void *text)
{
	size_t length = strlen(text);

	text_format((char *)text + length, TOLD_SIZE - length, "%s%s %s%s%s", length ? "; " : "",
		    event_name(&event->event), event->event.alarm.at.name,
		    event->event.alarm.silenced ? " silenced" : "", event->ended_at ? "" : " open");
	return true;
}

static const char *told(struct event_query query)
{
	static char text[TOLD_SIZE];

	text[0] = '\0';
	if (!query.period.until)
		query.period = FOR_EVER;
	assert_int_equal(history_events(history, &query, tell, text, &error), 0);
	return text;
}

static off_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

static off_t size_on_disk(void)
{
	return size_of("history.db") + size_of("history.db-wal") + size_of("history.db-shm");
}

static _Atomic off_t largest_size;

/* These replace the C library's, to save time. SQLite calls them when its files are largest. */
int fdatasync(int fd UNUSED)
{
	off_t size = size_on_disk();

	largest_size = size > largest_size ? size : largest_size;
	return 0;
}

int fsync(int fd)
{
	return fdatasync(fd);
}

TEST(a_minute_has_its_mean_and_its_peak)
{
	struct rig_port *port = &leaf2->ports[3];

	sweep_for(SECONDS(50));
	port->words_per_second = 10 * GIGABIT_WORDS;
	sweep_for(SECONDS(50));
	port->words_per_second = 70ULL * GIGABIT_WORDS;
	sweep(INTERVAL);
	read_series(leaf2, 3, FOR_EVER, 0);
	assert_int_equal(step_count, 2);
	assert_true(steps[0].mean[DIRECTION_TX] == 0);
	assert_int_equal(steps[1].period.since, midnight + MINUTES(1));
	assert_int_equal(steps[1].observed, MINUTES(1));
	assert_int_equal(steps[1].growth[COUNTER_TX_OCTETS], 4 * port->counters[COUNTER_TX_OCTETS]);
	assert_near(steps[1].mean[DIRECTION_TX], 20e9);
	assert_near(steps[1].peak[DIRECTION_TX], 70e9);
	assert_near(steps[1].link_rate, 100e9);
	/* The chip has not said how long a tick is. */
	assert_true(isnan(steps[1].lost_mean));
}

TEST(a_short_burst_of_congestion_is_kept)
{
	struct chip_record *record = ledger_hold_chip(rig.fabric, &leaf2->identity);

	ledger_chip_wait_tick(record, 7);
	ledger_release_chip(record);
	sweep_for(SECONDS(20));
	leaf2->ports[3].waits_per_second = 40000000000 / 64;
	sweep(INTERVAL);
	leaf2->ports[3].waits_per_second = 1000000000 / 64;
	sweep(INTERVAL);

	struct port_history port = total(leaf2, 3, FOR_EVER);

	assert_int_equal(port.congested, INTERVAL);
	assert_near(port.congested_peak, 40e9);
	assert_near(port.lost_mean, 41e9 / 4);
	assert_int_equal((port.congested_first - midnight + 500) / 1000, 35);
}

TEST(errors_count_when_and_where_they_happen)
{
	rig_start_afresh();
	assert_true(history_close(history));
	history = NULL;
	remove_files();
	restart();
	cn[4]->ports[1].counters[COUNTER_SYMBOL_ERRORS] = 1000;
	sweep_for(MINUTES(2));
	cn[4]->ports[1].counters[COUNTER_SYMBOL_ERRORS] += 3;
	sweep(INTERVAL);

	int64_t when = date();

	sweep_for(HOURS(1));
	assert_int_equal(total(cn[4], 1, FOR_EVER).growth[COUNTER_SYMBOL_ERRORS], 3);
	assert_int_equal(total(leaf2, 2, FOR_EVER).growth[COUNTER_SYMBOL_ERRORS], 0);
	assert_in_range(total(cn[4], 1, FOR_EVER).errors_first, when - 2, when + 2);
	assert_in_range(when - total(cn[4], 1, FOR_EVER).errors_after, INTERVAL - 2, INTERVAL + 2);
	assert_int_equal(total(cn[4], 1, (struct period){ 0, when - 1000 }).errors_first, 0);
	assert_int_equal(total(cn[4], 1, (struct period){ when + 1000, date() }).errors_first, 0);
}

TEST(a_drop_counts_once_however_it_shows)
{
	uint64_t *near = &leaf2->ports[1].counters[COUNTER_LINK_DOWNED];
	uint64_t *far = &cn[3]->ports[1].counters[COUNTER_LINK_DOWNED];

	/* Between two sweeps. */
	++*near, ++*far;
	sweep_for(2 * INTERVAL);
	/* In the state and in the counter; the host's counter is read only when it is back. */
	++*near, ++*far;
	unplug(leaf2, 1);
	sweep_for(3 * INTERVAL);
	restart();
	replug(leaf2, 1);
	sweep_for(2 * INTERVAL);
	/* In the counter a sweep before the state shows it. */
	++*near, ++*far;
	sweep(INTERVAL);
	unplug(leaf2, 1);
	sweep(INTERVAL);
	replug(leaf2, 1);
	sweep_for(2 * INTERVAL);
	/* Only in the state. */
	unplug(leaf2, 1);
	sweep(INTERVAL);
	assert_int_equal(total(leaf2, 1, FOR_EVER).drops, 4);
	assert_int_equal(total(cn[3], 1, FOR_EVER).drops, 4);
	assert_int_equal(total(leaf2, 1, FOR_EVER).down, 5 * INTERVAL);
	assert_int_equal(total(leaf2, 2, FOR_EVER).drops, 0);
}

TEST(a_gap_is_left_out_and_its_counts_are_not_lost)
{
	leaf2->ports[3].words_per_second = GIGABIT_WORDS;
	sweep_for(SECONDS(50));
	restart();
	leaf2->ports[3].words_per_second = 50ULL * GIGABIT_WORDS;
	leaf2->ports[3].counters[COUNTER_RX_ERRORS] = 2;
	sweep(MINUTES(10) + INTERVAL);
	leaf2->ports[3].words_per_second = GIGABIT_WORDS;
	sweep_for(SECONDS(50));
	read_series(leaf2, 3, FOR_EVER, MINUTES(1));
	assert_int_equal(step_count, 2);
	assert_int_equal(steps[1].period.since, midnight + MINUTES(11));
	assert_near(steps[1].peak[DIRECTION_TX], 1e9);
	assert_int_equal(steps[1].growth[COUNTER_RX_ERRORS], 2);
	assert_true(steps[1].errors_after < midnight + MINUTES(1));
	assert_int_equal(total(leaf2, 3, FOR_EVER).growth[COUNTER_TX_OCTETS],
			 4 * leaf2->ports[3].counters[COUNTER_TX_OCTETS]);
	assert_int_equal(observed(2), SECONDS(100));

	rig.open_failure = "the port is gone";
	sweep_for(MINUTES(5));
	assert_int_equal(observed(2), SECONDS(100));
}

TEST(light_and_sensors_keep_their_extremes)
{
	struct rig_port *port = &leaf2->ports[9];
	struct sensor *sensor = equipment_add_sensor(leaf2->equipment, SENSOR_TEMPERATURE, "chip");
	struct sensor_history *series;
	size_t count;

	port->cable = cable_unknown();
	port->cable.state = CAGE_PLUGGED;
	port->cable.medium = MEDIUM_ACTIVE_OPTICAL;
	port->cable.lane_mask = 0xf;
	for (int reading = 0; reading < 3; reading++) {
		for (unsigned lane = 0; lane < 4; lane++)
			port->monitors.values[MONITOR_RX_POWER][lane] =
				reading == 1 && lane == 2 ? 0.125F : 0.9F;
		port->monitors.values[MONITOR_TEMPERATURE][0] = -5.0F + (float)reading;
		receive(port, reading == 1 ? 3e-7 : 1e-12, 0, 0);
		sensor->value = reading == 1 ? 80 : 50;
		sweep(INTERVAL);
	}
	assert_near(total(leaf2, 9, FOR_EVER).rx_light, 0.125);
	assert_near(total(leaf2, 9, FOR_EVER).error_rates[RATE_RAW], 3e-7);
	assert_true(total(leaf2, 9, FOR_EVER).module_celsius == -3);
	assert_true(isnan(total(leaf2, 10, FOR_EVER).rx_light));

	struct reader reader = reader_open(rig.model);
	const struct chassis *chassis = fleet_chassis(reader.snapshot->fleet, leaf2->identity.guid);
	uint32_t index = reader_hardware(&reader, chassis)->sensors[0].index;

	reader_close(&reader);
	assert_int_equal(history_sensor_series(history, leaf2->identity.guid, index, FOR_EVER, 0,
					       &series, &count, &error),
			 0);
	assert_int_equal(count, 1);
	assert_true(series->least == 50 && series->mean == 60 && series->most == 80);
	free(series);
}

TEST(events_are_kept_with_the_silenced_ones)
{
	struct silence silence = { .devices = "spine2", .expires_at = rig.now + HOURS(1) };

	assert_int_equal(control_add_silence(rig.settings.control, &silence, rig.now, &error), 0);
	unplug(spine1, 2);
	sweep_for(2 * INTERVAL);

	int64_t between = date();

	restart();
	unplug(spine2, 1);
	replug(spine1, 2);
	sweep(INTERVAL);
	assert_string_equal(told((struct event_query){ .period = { between, INT64_MAX } }),
			    "link_up spine1; link_down spine2 silenced open");
	replug(spine2, 1);
	sweep(INTERVAL);
	assert_string_equal(
		told((struct event_query){ .period = { between, between + 1 }, .with_open = true }),
		"link_down spine1");
	assert_string_equal(told((struct event_query){ .devices = &leaf1->identity.guid,
						       .device_count = 1,
						       .newest_first = true }),
			    "link_up spine2 silenced; link_down spine2 silenced");
}

TEST(an_alarm_that_is_gone_after_a_restart_is_withdrawn)
{
	unplug(spine1, 2);
	sweep(INTERVAL);
	restart();
	rig_start_afresh();
	sweep(INTERVAL);
	assert_string_equal(told((struct event_query){ 0 }),
			    "link_down spine1; alarm_withdrawn spine1");
}

TEST(old_records_get_coarser_and_go_after_ninety_days)
{
	struct rig_port *port = &leaf2->ports[3];

	port->counters[COUNTER_RX_ERRORS] = 1;
	unplug(spine1, 2);
	sweep(INTERVAL);
	replug(spine1, 2);
	set_interval(HOURS(8));
	sweep_for(DAYS(3));
	port->counters[COUNTER_RX_ERRORS] += 2;
	unplug(spine2, 2);
	sweep(HOURS(8));
	replug(spine2, 2);

	int64_t fault = date();

	sweep_for(DAYS(90) - HOURS(8));
	read_series(leaf2, 3, FOR_EVER, MINUTES(1));
	for (const struct port_history *step = steps; step < steps + step_count; step++) {
		msec_t age = date() - step->period.since;

		assert_true(age < DAYS(92));
		if (age <= DAYS(1))
			assert_int_equal(length_of(step->period), MINUTES(1));
		if (age > HOURS(40) && age <= DAYS(21))
			assert_int_equal(length_of(step->period), HOURS(1));
		if (age > DAYS(24))
			assert_int_equal(length_of(step->period), DAYS(1));
	}
	assert_true(date() - steps[0].period.since >= DAYS(90));
	assert_int_equal(total(leaf2, 3, FOR_EVER).growth[COUNTER_RX_ERRORS], 2);
	assert_int_equal(total(leaf2, 3, (struct period){ fault - 1000, fault + 1000 })
				 .growth[COUNTER_RX_ERRORS],
			 2);
	assert_int_equal(total(leaf2, 3, (struct period){ fault + 1000, date() }).errors_first, 0);
	assert_string_equal(told((struct event_query){ 0 }), "link_down spine2; link_up spine2");
}

/* The expected sums are kept here, minute by minute. */
TEST(any_period_gives_the_sum_of_its_minutes)
{
	static uint64_t errors_until[4 * 24 * 60];
	uint64_t dice = 17;
	uint64_t *errors = &leaf2->ports[3].counters[COUNTER_RX_SWITCH_RELAY];
	size_t now = 0;

	set_interval(HOURS(1));
	leaf2->ports[3].words_per_second = GIGABIT_WORDS;
	while (now < ARRAY_SIZE(errors_until) - 61) {
		size_t minutes = 1 + roll(&dice, 60);

		for (size_t i = 1; i <= minutes; i++)
			errors_until[now + i] = *errors;
		*errors += roll(&dice, 5);
		now += minutes;
		sweep(MINUTES(minutes));
		if (!roll(&dice, 20))
			restart();
	}
	errors_until[++now] = *errors;
	for (int i = 0; i < 200; i++) {
		size_t from = roll(&dice, now);
		size_t to = from + roll(&dice, now - from + 1);
		struct period period = { midnight + MINUTES(from), midnight + MINUTES(to) };

		assert_int_equal(total(leaf2, 3, period).growth[COUNTER_RX_SWITCH_RELAY],
				 errors_until[to] - errors_until[from]);
	}
	for (msec_t step = MINUTES(1); step < DAYS(5); step *= 7) {
		uint64_t octets = 0;

		read_series(leaf2, 3, FOR_EVER, step);
		for (size_t i = 0; i < step_count; i++) {
			assert_true(!i || steps[i].period.since >= steps[i - 1].period.until);
			octets += steps[i].growth[COUNTER_TX_OCTETS];
		}
		assert_int_equal(octets, 4 * leaf2->ports[3].counters[COUNTER_TX_OCTETS]);
	}
}

/* Adds switches that hang on spine1 in a chain, and gives every port counters that vary. */
static void make_busy(uint64_t *dice)
{
	for (struct rig_device *last = spine1; rig.device_count < MOST_DEVICES;) {
		struct rig_device *next = add_device(CHIP_SWITCH, "extra");

		join(last, 5, next, 6);
		last = next;
	}
	for (size_t i = 0; i < rig.device_count; i++)
		for (unsigned port = 1; port <= SWITCH_PORTS; port++) {
			rig.devices[i].ports[port].words_per_second = roll(dice, GIGABIT_WORDS);
			rig.devices[i].ports[port].waits_per_second = roll(dice, 900);
		}
}

TEST(max_size_holds_and_the_finest_and_oldest_go_first)
{
	uint64_t dice = 5;

	/* Below what the configuration allows, so that this small subnet soon fills it. */
	max_size = 2 << 20;
	largest_size = 0;
	restart();
	set_interval(MINUTES(1));
	for (int minute = 0; minute < 20 * 60; minute++) {
		make_busy(&dice);
		sweep_without_waiting(MINUTES(1));
		if (minute % 10 == 0)
			assert_int_equal(history_flush(history, &error), 0);
	}
	assert_in_range(largest_size, max_size / 4 * 3, max_size);
	read_series(leaf2, 3, FOR_EVER, MINUTES(1));
	assert_int_equal(steps[0].period.since, midnight);
	assert_int_equal(length_of(steps[0].period), HOURS(1));
	assert_int_equal(length_of(steps[step_count - 120].period), MINUTES(1));

	size_t kept = step_count;

	max_size = 3 << 19;
	restart();
	sweep_for(MINUTES(2));
	assert_true(size_on_disk() <= max_size);
	read_series(leaf2, 3, FOR_EVER, MINUTES(1));
	assert_true(step_count < kept);
	assert_int_equal(total(leaf2, 3, FOR_EVER).growth[COUNTER_TX_OCTETS],
			 4 * leaf2->ports[3].counters[COUNTER_TX_OCTETS]);
}

static struct rlimit file_size_limit;

static void fill_disk(void)
{
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &file_size_limit);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, file_size_limit.rlim_max });
}

static void free_disk(void)
{
	setrlimit(RLIMIT_FSIZE, &file_size_limit);
}

TEST(a_full_disk_delays_records_and_then_leaves_a_gap)
{
	sweep_for(MINUTES(2));
	fill_disk();
	unplug(spine1, 2);
	for (int i = 0; i < 6 * 30; i++)
		sweep_without_waiting(INTERVAL);
	replug(spine1, 2);
	sweep_without_waiting(INTERVAL);

	int rc = history_flush(history, &error);
	char *unwritten = xstrdup(told((struct event_query){ .newest_first = true }));

	free_disk();
	assert_int_equal(rc, -1);
	assert_string_equal(unwritten, "link_up spine1; link_down spine1");
	free(unwritten);
	sweep_without_waiting(INTERVAL);
	unplug(spine2, 2);
	sweep(INTERVAL);
	restart();
	assert_string_equal(told((struct event_query){ 0 }),
			    "link_down spine1; link_up spine1; link_down spine2 open");
	read_series(leaf2, 3, FOR_EVER, MINUTES(1));
	assert_int_equal(step_count, 2 + 16 + 1);
	assert_int_equal(observed(2), total(leaf2, 3, FOR_EVER).observed);
}

static void run_sql(const char *sql)
{
	sqlite3 *db;

	assert_int_equal(sqlite3_open("history.db", &db), SQLITE_OK);
	assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
	sqlite3_close(db);
}

TEST(a_file_that_a_query_finds_corrupt_is_replaced)
{
	unplug(spine1, 2);
	sweep_for(MINUTES(3));
	free(steps);
	run_sql("UPDATE chunks SET data = x'01ff'");
	assert_int_equal(history_ports(history, FOR_EVER, HISTORY_LOAD, NULL, 0, &steps,
				       &step_count, &error),
			 -1);
	assert_contains(error.text, "malformed");
	sweep_for(MINUTES(2));
	assert_true(size_of("history.db.corrupt-1") > 0);
	assert_in_range(total(leaf2, 3, FOR_EVER).observed, MINUTES(2), MINUTES(3));
	assert_string_equal(told((struct event_query){ 0 }), "link_down spine1 open");
}

TEST(a_file_that_the_writer_finds_corrupt_is_replaced)
{
	sweep_for(MINUTES(3));
	run_sql("DROP TABLE chunks");
	sweep_for(MINUTES(2));
	assert_true(size_of("history.db.corrupt-1") > 0);
	assert_in_range(total(leaf2, 3, FOR_EVER).observed, MINUTES(2), MINUTES(3));
}

int main(void)
{
#define HISTORY_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		HISTORY_TEST(a_minute_has_its_mean_and_its_peak),
		HISTORY_TEST(a_short_burst_of_congestion_is_kept),
		HISTORY_TEST(errors_count_when_and_where_they_happen),
		HISTORY_TEST(a_drop_counts_once_however_it_shows),
		HISTORY_TEST(a_gap_is_left_out_and_its_counts_are_not_lost),
		HISTORY_TEST(light_and_sensors_keep_their_extremes),
		HISTORY_TEST(events_are_kept_with_the_silenced_ones),
		HISTORY_TEST(an_alarm_that_is_gone_after_a_restart_is_withdrawn),
		HISTORY_TEST(old_records_get_coarser_and_go_after_ninety_days),
		HISTORY_TEST(any_period_gives_the_sum_of_its_minutes),
		HISTORY_TEST(max_size_holds_and_the_finest_and_oldest_go_first),
		HISTORY_TEST(a_full_disk_delays_records_and_then_leaves_a_gap),
		HISTORY_TEST(a_file_that_a_query_finds_corrupt_is_replaced),
		HISTORY_TEST(a_file_that_the_writer_finds_corrupt_is_replaced),
	};

	log_set_level(LOG_CRIT);

	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	free(steps);
	return failed;
}
