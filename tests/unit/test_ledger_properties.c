/* Random histories of a small subnet, entered by a collector that holds records as the real ones
 * do. After each commit, the view and the events are checked against what really happened.
 * Run `test_ledger_properties FIRST COUNT` for other seeds than the usual ones. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "tests/unit/dice.h"
#include "tests/unit/fixture.h"
#include "util/shared.h"
#include "util/text.h"

#define STEPS 150
#define SOURCE 1
#define SPARES 3 /* devices, each with its own GUID, that can take turns in one place */
#define SWITCH_PORTS 6
#define DIRECTOR_GUID 0x0002c90300ff0000
#define COUNTER COUNTER_SYMBOL_ERRORS

enum place {
	LOCAL,
	EDGE,
	SPINE,
	LEAF1,
	LEAF2,
	RIVAL, /* says that it is in LEAF1's slot */
	FAR_EDGE,
	CN1,
	CN2,
	CN3,
	CN4,
	PLACES
};

static const char *const descriptions[PLACES] = {
	[LOCAL] = "local",
	[EDGE] = "edge",
	[SPINE] = "MF0;core:CS7510/S01/U1",
	[LEAF1] = "MF0;core:CS7510/L01/U1",
	[LEAF2] = "MF0;core:CS7510/L02/U1",
	[RIVAL] = "MF0;core:CS7510/L01/U1",
	[FAR_EDGE] = "far",
	[CN1] = "cn1",
	[CN2] = "cn2",
	[CN3] = "cn3",
	[CN4] = "cn4",
};

static const struct end {
	enum place place;
	unsigned port;
} cables[][2] = {
	{ { LOCAL, 1 }, { EDGE, 1 } },     { { EDGE, 2 }, { LEAF1, 1 } },
	{ { EDGE, 3 }, { LEAF2, 1 } },     { { EDGE, 4 }, { RIVAL, 1 } },
	{ { LEAF1, 2 }, { SPINE, 1 } },    { { LEAF2, 2 }, { SPINE, 2 } },
	{ { LEAF2, 3 }, { FAR_EDGE, 1 } }, { { EDGE, 5 }, { CN1, 1 } },
	{ { EDGE, 6 }, { CN2, 1 } },       { { FAR_EDGE, 2 }, { CN3, 1 } },
	{ { FAR_EDGE, 3 }, { CN4, 1 } },   { { LEAF1, 3 }, { CN4, 2 } },
};

struct device {
	struct chip_identity identity;
	enum place place;
	bool counters_silent;
	uint64_t errors; /* on each of its ports */

	/* What the collector holds. */
	struct chip_record *chip;
	struct port_record *ports[SWITCH_PORTS + 1];
	bool reached;

	/* What the ledger is expected to show. */
	bool listed, forget_requested, doomed;
	msec_t lost_at;
	uint64_t entered_errors;
};

static struct world {
	uint64_t dice;
	msec_t now;
	struct device devices[PLACES * SPARES];
	unsigned fitted[PLACES]; /* which of its spares */
	bool is_off[PLACES];
	bool is_pulled[ARRAY_SIZE(cables)];
	struct model *model;
	struct ledger *ledger;
	struct ledger_settings settings;
	struct reader reader;
	struct map raised; /* the ids of the alarms that have been raised and have not ended */
} world;

static uint64_t seed, first_seed = 1, seed_count = 100;

#define FOR_EACH_DEVICE(each)                                                                      \
	for (struct device * (each) = world.devices;                                               \
	     (each) < world.devices + ARRAY_SIZE(world.devices); (each)++)

static struct device *device_at(enum place place)
{
	return &world.devices[place * SPARES + world.fitted[place]];
}

static struct device *device_with(uint64_t guid)
{
	FOR_EACH_DEVICE(device)
		if (device->identity.guid == guid)
			return device;
	return NULL;
}

static bool is_board(enum place place)
{
	return place >= SPINE && place <= RIVAL;
}

static bool is_up(size_t cable)
{
	return !world.is_pulled[cable] && !world.is_off[cables[cable][0].place] &&
	       !world.is_off[cables[cable][1].place];
}

static struct stamp stamp(void)
{
	return (struct stamp){ world.now, FIXTURE_INTERVAL };
}

/* The collector. */

static void hold(struct device *device)
{
	device->reached = device->listed = true;
	if (device->chip)
		return;
	device->chip = ledger_hold_chip(world.ledger, &device->identity);
	for (unsigned number = 1; number <= device->identity.port_count; number++)
		device->ports[number] = ledger_port(device->chip, number);
}

static void release(bool all)
{
	FOR_EACH_DEVICE(device) {
		if (all || !device->reached) {
			ledger_release_chip(device->chip);
			device->chip = NULL;
		}
	}
}

static bool leads_on(const struct device *device)
{
	return device->reached && (device->identity.kind == CHIP_SWITCH || device->place == LOCAL);
}

static void walk(void)
{
	FOR_EACH_DEVICE(device)
		device->reached = false;
	hold(device_at(LOCAL));
	ledger_set_local_port(device_at(LOCAL)->ports[1]);
	for (unsigned hops = 0; hops < PLACES; hops++)
		for (size_t c = 0; c < ARRAY_SIZE(cables); c++)
			for (int e = 0; e < 2; e++)
				if (is_up(c) && leads_on(device_at(cables[c][e].place)))
					hold(device_at(cables[c][!e].place));
	for (size_t c = 0; c < ARRAY_SIZE(cables); c++) {
		for (int e = 0; e < 2; e++) {
			const struct device *near = device_at(cables[c][e].place);
			const struct device *far = device_at(cables[c][!e].place);
			struct port_record *port = near->ports[cables[c][e].port];

			if (!leads_on(near))
				continue;
			ledger_port_link(port, is_up(c) ? &fixture_link_up : &fixture_link_down,
					 stamp());
			if (!is_up(c))
				continue;
			ledger_connect(port, far->ports[cables[c][!e].port]);
			ledger_port_link(far->ports[cables[c][!e].port], &fixture_link_up, stamp());
		}
	}
	release(false);
}

static void see(struct device *device)
{
	struct counter_sample sample = { .known = COUNTER_BIT(COUNTER),
					 .raw[COUNTER] = device->errors };

	ledger_chip_counters_unresponsive(device->chip, device->counters_silent);
	if (!device->counters_silent) {
		ledger_port_counters(device->ports[1], COUNTERS_MAIN, &sample, stamp());
		device->entered_errors = device->errors;
	}
	ledger_chip_seen(device->chip, world.now);
	device->doomed = false;
}

/* Uses held records between sweeps, as inspectors and detail rounds do. A sanitizer reports any
 * that has been freed. */
static void work_between_sweeps(void)
{
	FOR_EACH_DEVICE(device) {
		if (!device->chip)
			continue;
		ledger_chip_equipment(device->chip, NULL);
		for (unsigned number = 1; number <= device->identity.port_count; number++)
			(void)ledger_port_was_up(device->ports[number]);
	}
}

/* The expected results of a commit. */

static bool is_replaced(const struct device *device)
{
	FOR_EACH_DEVICE(other)
		if (is_board(device->place) && other->reached &&
		    !strcmp(other->identity.description, device->identity.description))
			return true;
	return false;
}

/* A new adapter retires the old one only if it has the old one's neighbours, which
 * alarms/replacements.c tests. Here the ledger decides. */
static bool is_retired(const struct device *device)
{
	const struct chip_record *chip =
		map_get(&world.ledger->chips_by_guid, device->identity.guid);

	return device->identity.kind == CHIP_ADAPTER && device->listed && (!chip || chip->forget);
}

/* Returns whether the device is to be dropped. */
static bool predict(struct device *device, bool blocked)
{
	bool seen = !blocked && device->reached;
	msec_t forget_after = world.settings.forget_after;

	device->doomed |= device->forget_requested && device->lost_at && !seen;
	device->doomed |= !seen && is_retired(device);
	device->forget_requested = false;
	if (!blocked && device->listed) {
		device->lost_at = seen ? 0 : device->lost_at ? device->lost_at : world.now;
		device->doomed |= !seen && is_replaced(device);
		device->doomed |=
			!seen && forget_after && world.now - device->lost_at >= forget_after;
	}
	if (!device->doomed || device->chip)
		return false;
	device->listed = device->doomed = false;
	device->lost_at = 0;
	device->entered_errors = 0;
	return true;
}

static bool has_alarm(const struct view *view, enum alarm_kind kind, uint64_t guid)
{
	for (size_t i = 0; i < view->alarm_count; i++)
		if (view->alarms[i].kind == kind && view->alarms[i].at.guid == guid)
			return true;
	return false;
}

static void check_device(const struct view *view, const struct device *device, bool blocked)
{
	uint64_t guid = device->identity.guid;
	const struct chip *chip = topology_chip(view->topology, guid);

	assert_int_equal(chip != NULL, device->listed);
	assert_true(chip || !device->chip);
	if (!chip)
		return;
	assert_int_equal(view->chips[chip - view->topology->chips].lost_at, device->lost_at);
	assert_int_equal(view->ports[chip->ports - view->topology->ports].totals[COUNTER],
			 device->entered_errors);
	if (blocked || !device->reached)
		return;
	assert_false(has_alarm(view, ALARM_DEVICE_UNREACHABLE, guid));
	assert_int_equal(has_alarm(view, ALARM_COUNTERS_UNAVAILABLE, guid),
			 device->counters_silent);
	/* A board has its slot, unless two that are there both claim it. */
	if (is_board(device->place) && !(device_at(LEAF1)->reached && device_at(RIVAL)->reached))
		assert_int_equal(chip->module->chassis->guid, DIRECTOR_GUID);
}

static void check_links(const struct topology *topology)
{
	for (const struct port *port = topology->ports;
	     port < topology->ports + topology->port_count; port++)
		if (port->peer)
			assert_ptr_equal(port->peer->peer, port);
}

/* Each alarm is raised once and ended once, and is listed in between. */
static void check_alarms(const struct view *view)
{
	size_t count;
	const struct event *events = ledger_events(world.ledger, &count);

	for (size_t i = 0; i < count; i++) {
		if (events[i].kind == EVENT_RAISED)
			assert_null(map_put(&world.raised, events[i].alarm.id, &world));
		else
			assert_non_null(map_remove(&world.raised, events[i].alarm.id));
		for (size_t k = 0; k < i; k++)
			assert_int_not_equal(events[k].alarm.id, events[i].alarm.id);
	}
	assert_int_equal(view->alarm_count, world.raised.count);
	for (size_t i = 0; i < view->alarm_count; i++) {
		const struct alarm *alarm = &view->alarms[i];

		assert_non_null(map_get(&world.raised, alarm->id));
		/* local_port_down is the source's alarm, and outlasts a replaced adapter. */
		if (alarm->at.chip_kind && alarm->kind != ALARM_LOCAL_PORT_DOWN)
			assert_true(device_with(alarm->at.guid)->listed);
	}
}

static void commit(bool blocked)
{
	size_t dropped = 0;

	/* Entering a management module's data builds the topology before the commit marks chips as
	 * lost. */
	if (one_in(&world.dice, 2))
		ledger_chassis_equipment(world.ledger, DIRECTOR_GUID, NULL, NULL);

	const struct view *view = ledger_commit(world.ledger, NULL, world.now);

	FOR_EACH_DEVICE(device) {
		dropped += predict(device, blocked);
		check_device(view, device, blocked);
	}
	/* Act as the store, which deletes the forgotten chips and empties the list. */
	assert_int_equal(world.ledger->forgotten_count, dropped);
	while (world.ledger->forgotten_count)
		assert_false(device_with(world.ledger->forgotten[--world.ledger->forgotten_count])
				     ->listed);
	check_links(view->topology);
	check_alarms(view);
	model_publish(world.model, view);
	shared_unref(view);
	reader_close(&world.reader);
	world.reader = (struct reader){ model_acquire(world.model), world.now };
	work_between_sweeps();
}

/* The steps of a history. */

/* False if the local port is down. */
static bool collect(void)
{
	world.now += FIXTURE_INTERVAL;
	walk();
	if (!is_up(0)) {
		ledger_set_local_port_down(device_at(LOCAL)->ports[1]);
		return false;
	}
	ledger_set_blocked(world.ledger, NULL);
	ledger_set_manager(world.ledger, &(struct subnet_manager){ .stamp = stamp(),
								   .port_guid = 1,
								   .state = MANAGER_MASTER });
	FOR_EACH_DEVICE(device)
		if (device->reached)
			see(device);
	return true;
}

static void sweep(void)
{
	commit(!collect());
}

/* The fabric collector lets go of everything when it is blocked; the host's does not. */
static void sweep_blocked(void)
{
	world.now += FIXTURE_INTERVAL;
	if (one_in(&world.dice, 2))
		walk();
	if (one_in(&world.dice, 2))
		release(true);
	ledger_set_blocked(world.ledger, "the adapter has gone");
	commit(true);
}

/* It may interrupt a sweep, which is then not committed. */
static void reload(void)
{
	static const msec_t forget_after[] = { 0, 0, 1, 3 * FIXTURE_INTERVAL, HOURS(1) };

	if (one_in(&world.dice, 2))
		collect();
	release(true);
	world.settings.forget_after = PICK(&world.dice, forget_after);
	ledger_configure(world.ledger, &world.settings);
}

static struct device *any_device(void)
{
	return &PICK(&world.dice, world.devices);
}

static void request(enum request_kind kind, uint64_t guid, unsigned port)
{
	struct operator_request request = { .kind = kind, .guid = guid, .port = port };
	struct error error;

	if (!control_request(model_control(world.model), &world.reader, &request, &error) &&
	    kind == REQUEST_FORGET && !port)
		device_with(guid)->forget_requested = true;
}

static void forget_devices(void)
{
	FOR_EACH_DEVICE(device)
		if (one_in(&world.dice, 2))
			request(REQUEST_FORGET, device->identity.guid, 0);
}

static void forget_link(void)
{
	const struct end *end = PICK(&world.dice, cables);

	request(REQUEST_FORGET, device_at(end->place)->identity.guid, end->port);
}

/* As the host's collector does with virtual functions, held or not. */
static void forget_directly(void)
{
	struct device *device = any_device();

	ledger_forget(world.ledger, device->identity.guid);
	device->doomed = device->listed;
}

static void accept_something(void)
{
	uint64_t guid = device_at(any_device()->place)->identity.guid;

	request(REQUEST_ACCEPT, one_in(&world.dice, 5) ? DIRECTOR_GUID : guid,
		roll(&world.dice, 3));
}

static void replace_device(void)
{
	world.fitted[any_device()->place] = roll(&world.dice, SPARES);
}

static void switch_power(void)
{
	world.is_off[1 + roll(&world.dice, PLACES - 1)] ^= true;
}

static void move_plug(void)
{
	PICK(&world.dice, world.is_pulled) ^= true;
}

static void mend_everything(void)
{
	memset(world.is_off, 0, sizeof(world.is_off));
	memset(world.is_pulled, 0, sizeof(world.is_pulled));
}

static void upset_counters(void)
{
	struct device *device = device_at(any_device()->place);

	device->counters_silent = one_in(&world.dice, 2);
	device->errors += roll(&world.dice, 100);
}

static void let_time_pass(void)
{
	world.now += (msec_t)roll(&world.dice, HOURS(2));
}

static void begin(void)
{
	static const struct alarm_override two_hosts = { .kinds = "host_links_down",
							 .policy = { .threshold = 2, .hold = -1 } };

	world = (struct world){ .dice = seed, .now = HOURS(1) };
	FOR_EACH_DEVICE(device) {
		size_t number = device - world.devices;
		enum place place = number / SPARES;
		bool is_switch = place >= EDGE && place <= FAR_EDGE;
		/* In a random order, since the lower GUID wins ties. */
		uint64_t guid = 0x0002c90300000000 | roll(&world.dice, 128) << 16 | number << 8;

		device->place = place;
		device->identity = (struct chip_identity){
			.guid = guid,
			.system_guid = is_board(place) ? DIRECTOR_GUID : guid,
			.kind = is_switch ? CHIP_SWITCH : CHIP_ADAPTER,
			.port_count = is_switch ? SWITCH_PORTS : 2,
		};
		text_copy(device->identity.description, DESCRIPTION_SIZE, descriptions[place]);
	}
	world.is_off[RIVAL] = true;
	world.model = model_new(world.now);
	world.ledger = ledger_new(SOURCE_FABRIC, "IB", SOURCE);
	world.settings = (struct ledger_settings){ .interval = FIXTURE_INTERVAL,
						   .overrides = { &two_hosts, 1 },
						   .control = model_control(world.model) };
	ledger_configure(world.ledger, &world.settings);
	sweep();
}

/* Once all is mended, forgotten or accepted, no alarm may be left over. */
static void end(void)
{
	mend_everything();
	FOR_EACH_DEVICE(device)
		device->counters_silent = false;
	sweep();
	FOR_EACH_DEVICE(device)
		request(device->reached ? REQUEST_ACCEPT : REQUEST_FORGET, device->identity.guid,
			0);
	sweep();
	world.now += DAYS(2);
	sweep();
	assert_int_equal(world.raised.count, 0);
	assert_int_equal(world.ledger->chip_count, PLACES);
	release(true);
	reader_close(&world.reader);
	map_clear(&world.raised, NULL);
	ledger_free(world.ledger);
	model_free(world.model);
}

/* Also when a sanitizer ends the program. */
void __asan_on_error(void);
void __asan_on_error(void)
{
	fprintf(stderr, "Failed with seed %" PRIu64 "\n", seed);
}

static int name_failing_seed(void **state UNUSED)
{
	if (seed < first_seed + seed_count)
		__asan_on_error();
	return 0;
}

TEST(random_histories)
{
	static void (*const steps[])(void) = {
		sweep,          sweep,          sweep,           sweep,
		sweep,          sweep,          sweep_blocked,   reload,
		forget_devices, forget_link,    forget_directly, accept_something,
		replace_device, replace_device, switch_power,    switch_power,
		move_plug,      upset_counters, mend_everything, let_time_pass,
	};

	for (seed = first_seed; seed < first_seed + seed_count; seed++) {
		begin();
		for (unsigned step = 0; step < STEPS; step++)
			PICK(&world.dice, steps)();
		end();
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(random_histories, name_failing_seed),
	};

	if (argc != 1 && (argc != 3 || !text_to_u64(argv[1], 10, &first_seed) ||
			  !text_to_u64(argv[2], 10, &seed_count))) {
		fprintf(stderr, "Usage: %s [FIRST_SEED COUNT]\n", argv[0]);
		return EXIT_FAILURE;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
