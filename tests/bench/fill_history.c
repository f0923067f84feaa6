/* Drives ibmond's history with a moved clock, to make in a minute what would take months.
 *
 *     fill_history DIRECTORY DAYS MINUTES <CHIPS
 *
 * Each line of CHIPS is a GUID and a number of ports, in the order of the GUIDs. The history gets
 * DAYS days, the last 25 hours of them by the minute, and then MINUTES minutes at the default
 * interval. It prints what those minutes cost, as JSON. Every port has random traffic and waits,
 * bit error rates and FEC counters; two thirds of a switch's ports have optical cables; one port in
 * 200 has errors. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "history/history.h"
#include "tests/unit/dice.h"
#include "util/alloc.h"

#define LINK_RATE 400e9
#define CABLE_PERIOD MINUTES(5)
#define SWITCH_SENSORS 6
#define ALARMS 4

static struct history *history;
static struct topology topology;
static struct view view = { .kind = SOURCE_FABRIC, .name = "IB", .source = 1 };
static struct slow_status *slow;
static struct phy_status *phys;
static struct cable *cables;
static struct cable_monitors *monitors;
static struct hardware *hardware;
static uint64_t dice = 1;
static double recording_seconds, longest_recording;

static double cpu_seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double writer_seconds(void)
{
	return cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
}

/* What was given to write(), or what reached the block layer if that is more. */
static double bytes_written(void)
{
	FILE *io = fopen("/proc/self/io", "r");
	char name[32];
	double value;
	double most = 0;

	while (io && fscanf(io, "%31s %lf", name, &value) == 2)
		if (!strcmp(name, "wchar:") || !strcmp(name, "write_bytes:"))
			most = fmax(most, value);
	if (io)
		fclose(io);
	return most;
}

static float between(double least, double most)
{
	return (float)(least + (most - least) * (double)roll(&dice, 1 << 24) / (1 << 24));
}

static void build(void)
{
	uint64_t guid;
	size_t ports;

	while (scanf("%" SCNu64 " %zu", &guid, &ports) == 2) {
		*ARRAY_APPEND(topology.chips, topology.chip_count) =
			(struct chip){ .identity.guid = guid, .port_count = ports, .source = 1 };
		ARRAY_APPEND(topology.chassis, topology.chassis_count)->guid = guid;
		topology.port_count += ports;
	}
	topology.ports = xcalloc(topology.port_count, sizeof(*topology.ports));
	view.topology = &topology;
	view.ports = xcalloc(topology.port_count, sizeof(*view.ports));
	view.hardware = xcalloc(topology.chip_count, sizeof(*view.hardware));
	view.alarms = xcalloc(ALARMS, sizeof(*view.alarms));
	slow = xcalloc(topology.port_count, sizeof(*slow));
	phys = xcalloc(topology.port_count, sizeof(*phys));
	cables = xcalloc(topology.port_count, sizeof(*cables));
	monitors = xcalloc(topology.port_count, sizeof(*monitors));
	hardware = xcalloc(topology.chip_count, sizeof(*hardware));
	for (size_t c = 0, p = 0; c < topology.chip_count; c++) {
		struct chip *chip = &topology.chips[c];

		chip->ports = &topology.ports[p];
		hardware[c].sensor_count = chip->port_count > 1 ? SWITCH_SENSORS : 1;
		hardware[c].sensors = xcalloc(hardware[c].sensor_count, sizeof(struct sensor));
		view.hardware[c] = &hardware[c];
		for (size_t number = 1; number <= chip->port_count; number++, p++) {
			topology.ports[p] = (struct port){ .chip = chip, .number = number };
			cables[p] = (struct cable){ .medium = MEDIUM_ACTIVE_OPTICAL,
						    .monitors = &monitors[p] };
			slow[p].cable = chip->port_count > 1 && number % 3 ? &cables[p] : NULL;
			phys[p] = (struct phy_status){ .known_totals = 0xf,
						       .bins = { 1, 15 },
						       .blocks = { 1 } };
			slow[p].phy = &phys[p];
			slow[p].cable_verdict.judged_lanes = 1;
			view.ports[p] = (struct port_status){
				.link = { PORT_STATE_ACTIVE, PHYS_LINK_UP, 4, SPEED_NDR },
				.was_up = true,
				.known = ALL_COUNTERS,
				.slow = &slow[p],
			};
		}
	}
}

static void read_cable(size_t p, struct stamp stamp)
{
	cables[p].stamp = phys[p].stamp = stamp;
	monitors[p].values[MONITOR_TEMPERATURE][0] = between(35, 60);
	monitors[p].values[MONITOR_RX_POWER][0] = between(0.5, 1.5);
	monitors[p].values[MONITOR_TX_POWER][0] = between(0.5, 1.5);
	phys[p].rates[RATE_RAW] = phys[p].lane_rates[0] = between(1e-9, 1e-6);
	phys[p].bins.least[0] = 3 + roll(&dice, 4);
	phys[p].totals[PHY_CORRECTED_BLOCKS] += roll(&dice, 1 << 24);
	phys[p].totals[PHY_UNCORRECTABLE_BLOCKS] += roll(&dice, 3);
	phys[p].totals[PHY_RETRANSMISSIONS] += roll(&dice, 3);
	phys[p].rates[RATE_EFFECTIVE] = between(1e-16, 1e-14);
}

static void read_port(size_t p, msec_t now, msec_t elapsed)
{
	static const enum counter octets[] = { COUNTER_TX_OCTETS, COUNTER_RX_OCTETS };
	struct port_status *status = &view.ports[p];
	struct stamp stamp = { now - (msec_t)roll(&dice, 20), elapsed };
	double seconds = (double)elapsed / 1000;
	msec_t turn = MINUTES(topology.ports[p].chip - topology.chips);
	bool is_troubled = p % 200 == 7;

	status->link_stamp = status->main_stamp = stamp;
	for (enum direction d = 0; d < DIRECTION_COUNT; d++) {
		status->rates[d].bits_per_second = between(0, 0.8 * LINK_RATE);
		status->totals[octets[d]] += status->rates[d].bits_per_second * seconds / 8;
	}
	status->lost_bits_per_second = between(0, (is_troubled ? 0.2 : 0.05) * LINK_RATE);
	status->totals[COUNTER_TX_WAIT] += status->lost_bits_per_second * seconds / 64;
	status->totals[COUNTER_SYMBOL_ERRORS] += is_troubled ? roll(&dice, 3) : 0;
	if ((now + turn) % CABLE_PERIOD < elapsed)
		read_cable(p, stamp);
}

/* Each hour has other alarms. */
static void set_alarms(msec_t now)
{
	for (view.alarm_count = 0; view.alarm_count < ALARMS; view.alarm_count++) {
		uint64_t id = (uint64_t)(now / HOURS(1)) * ALARMS + view.alarm_count;
		const struct port *port = &topology.ports[id * 7919 % topology.port_count];

		view.alarms[view.alarm_count] = (struct alarm){
			.id = id,
			.kind = ALARM_LINK_DOWN,
			.severity = HEALTH_WARNING,
			.at = { .guid = port->chip->identity.guid,
				.chip_kind = CHIP_SWITCH,
				.port = port->number,
				.name = "switch" },
			.source = "IB",
			.text = "The link is down",
		};
	}
}

static void sweep(msec_t now, msec_t elapsed)
{
	static const struct snapshot snapshot = { .fabrics = { &view }, .fabric_count = 1 };
	struct error error;

	view.swept_at = view.read_at = now;
	view.interval = elapsed;
	for (size_t p = 0; p < topology.port_count; p++)
		read_port(p, now, elapsed);
	for (size_t c = 0; c < topology.chip_count; c++)
		for (size_t i = 0; i < hardware[c].sensor_count; i++)
			hardware[c].sensors[i] = (struct sensor){
				.index = FIRST_SENSOR_INDEX + 1000000 * i,
				.value = between(40, 90),
				.stamp = { now, elapsed },
			};
	set_alarms(now);

	double before = cpu_seconds(CLOCK_THREAD_CPUTIME_ID);

	history_record(history, &(struct history_delivery){ .snapshot = &snapshot, .view = &view });

	double seconds = cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - before;

	recording_seconds += seconds;
	longest_recording = fmax(longest_recording, seconds);
	if (history_flush(history, &error) < 0) {
		fprintf(stderr, "%s\n", error.text);
		exit(EXIT_FAILURE);
	}
}

int main(int count, char **arguments)
{
	struct error error;

	if (count != 4)
		return EXIT_FAILURE;

	msec_t minutes = MINUTES(atoi(arguments[3]));
	msec_t steady = clock_now() - minutes;
	msec_t now = steady - DAYS(atoi(arguments[2]));

	build();
	history = history_open(arguments[1], (int64_t)1 << 30, &error);
	/* Sweeps need be no closer than the records that will be left of them. */
	for (sweep(now, SECONDS(10)); now < steady;) {
		msec_t age = steady - now;
		msec_t step = age > DAYS(23) ? DAYS(1) : age > HOURS(25) ? HOURS(1) : MINUTES(1);

		sweep(now += step, step);
	}
	recording_seconds = longest_recording = 0;

	double writing = writer_seconds();
	double written = bytes_written();

	while (now < steady + minutes)
		sweep(now += SECONDS(10), SECONDS(10));
	printf("{\"recording\": %g, \"longest\": %g, \"writing\": %g, \"bytes\": %g}\n",
	       recording_seconds, longest_recording, writer_seconds() - writing,
	       bytes_written() - written);
	return history_close(history) ? EXIT_SUCCESS : EXIT_FAILURE;
}
