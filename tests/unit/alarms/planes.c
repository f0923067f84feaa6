/* Two Q3400 switches behind leaf1, each with one host. Every cable has four planes.
 *
 *     leaf1 [3-6] -- [8] xa [5] -- [5] xb          gpu1 -- [1] xa          gpu2 -- [1] xb
 */
#include "tests/unit/alarms/expect.h"

#include "model/snapshot/reader.h"
#include "util/text.h"

static struct rig_device *xa[MAX_PLANES + 1], *xb[MAX_PLANES + 1], *gpu1, *gpu2;

#define EACH_PLANE(plane) for (unsigned plane = 1; (plane) <= MAX_PLANES; (plane)++)

static struct rig_device *add_xdr_device(const char *description)
{
	struct rig_device *device = add_device(CHIP_SWITCH, description);

	for (unsigned port = 1; port <= SWITCH_PORTS; port++)
		device->ports[port].ability =
			(struct link_ability){ 1 << 1, 1 << 1, 1 << SPEED_XDR, 1 << SPEED_XDR };
	return device;
}

static void add_q3400(struct rig_device *chips[], const char *name)
{
	EACH_PLANE(plane)
	{
		char description[DESCRIPTION_SIZE];

		text_format(description, sizeof(description), "MF0;%s:Q3400_RA/U%u", name, plane);
		chips[plane] = add_xdr_device(description);
		chips[plane]->identity.system_guid = chips[1]->identity.guid + 8;
	}
}

static struct rig_device *add_connectx8(const char *name)
{
	struct rig_device *adapter = add_xdr_device(name);

	adapter->identity.kind = CHIP_ADAPTER;
	adapter->identity.port_count = MAX_PLANES;
	return adapter;
}

static void plug_planes(struct rig_device *chip, unsigned port)
{
	replug(chip, port);
	set_rate(chip, port, 1, SPEED_XDR);
}

static void join_plane(struct rig_device *a, unsigned a_port, struct rig_device *b, unsigned b_port)
{
	join(a, a_port, b, b_port);
	plug_planes(a, a_port);
}

static void build(void)
{
	add_q3400(xa, "xa");
	add_q3400(xb, "xb");
	gpu1 = add_connectx8("gpu1");
	gpu2 = add_connectx8("gpu2");
	EACH_PLANE(plane)
	{
		join_plane(xa[plane], 8, leaf1, 2 + plane);
		join_plane(xa[plane], 5, xb[plane], 5);
		join_plane(xa[plane], 1, gpu1, plane);
		join_plane(xb[plane], 1, gpu2, plane);
	}
}

static void start(void)
{
	build();
	expect("");
}

static const struct port_status *status_of(struct reader *reader, const struct rig_device *device,
					   unsigned number)
{
	return reader_port_status(
		reader, fleet_port(reader->snapshot->fleet, device->identity.guid, number));
}

/* What all planes of the cable between the switches show, at both ends. */
static void expect_cable(enum health health, bool degraded)
{
	struct reader reader = { model_acquire(rig.model), rig.now };

	EACH_PLANE(plane)
	{
		const struct port_status *ends[] = { status_of(&reader, xa[plane], 5),
						     status_of(&reader, xb[plane], 5) };

		for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
			assert_int_equal(ends[i]->health, health);
			assert_int_equal(ends[i]->degraded, degraded);
		}
	}
	reader_close(&reader);
}

static void a_pulled_cable_is_one_alarm(void **state UNUSED)
{
	start();
	EACH_PLANE(plane)
	unplug(xa[plane], 5);
	join_plane(xb[1], 8, leaf1, 7);
	EACH_PLANE(plane)
	join_plane(xb[plane], 9, xb[plane % MAX_PLANES + 1], 10);
	expect("link_down warning xa:5 xb:5");
	expect_words("The link between xa port 5 and xb port 5 is down");
	expect_cable(HEALTH_WARNING, false);
	EACH_PLANE(plane)
	plug_planes(xa[plane], 5);
	expect("link_up xa:5");
	expect_words("is up on 4 of 4 planes");
	expect_cable(HEALTH_OK, false);
}

static void a_lost_plane_is_a_degraded_link(void **state UNUSED)
{
	start();
	unplug(xa[3], 5);
	expect("");
	expect("link_degraded warning xa:5 xb:5");
	expect_words("xa port 5 and xb port 5 is up on 3 of 4 planes; plane 3 is down");
	assert_true(rig.events[0].alarm.value == 600 && rig.events[0].alarm.limit == 800);
	expect_cable(HEALTH_WARNING, true);

	/* The plane that keeps the alarm is lost too. */
	unplug(xa[1], 5);
	expect_quiet(MINUTES(1));
	plug_planes(xa[1], 5);
	expect_quiet(MINUTES(1));
	plug_planes(xa[3], 5);
	expect("link_restored xa:5");
	expect_cable(HEALTH_OK, false);
}

static void a_cable_pulled_during_a_sweep_is_only_down(void **state UNUSED)
{
	start();
	unplug(gpu1, 3);
	unplug(gpu1, 4);
	expect("");
	power_off(gpu1);
	expect("link_down notice xa:1 gpu1:1");
	expect_words("xa port 1 and gpu1 port 1 is down");

	plug_planes(gpu1, 2);
	expect("link_up xa:1");
	expect("link_degraded warning xa:1 gpu1:2");
}

static void a_plane_that_was_never_up_counts_until_it_is_accepted(void **state UNUSED)
{
	build();
	unplug(gpu1, 1);
	expect("link_degraded warning xa:1 gpu1:2");
	request(REQUEST_ACCEPT, xa[1], 1);
	expect("alarm_withdrawn xa:1");
	expect_quiet(MINUTES(1));
	unplug(gpu1, 4);
	expect("");
	expect("link_degraded warning xa:1 gpu1:2");
	expect_words("2 of 3 planes");
}

static void errors_on_several_planes_are_one_alarm(void **state UNUSED)
{
	start();
	EACH_PLANE(plane)
	xa[plane]->ports[5].counters[COUNTER_SYMBOL_ERRORS] += 5000;
	expect("link_errors warning xa:5 xb:5 [SymbolErrors]");
}

static void a_lost_switch_is_one_alarm(void **state UNUSED)
{
	start();
	EACH_PLANE(plane)
	power_off(xb[plane]);
	expect("device_unreachable critical xb xa:5");
	expect_words(
		"xb is unreachable, and the link from its port 5, plane 1 to xa port 5 is down");
	expect_words("It cuts off 1 adapter: gpu2");
	expect_quiet(MINUTES(1));

	request(REQUEST_FORGET, xb[1], 0);
	expect("alarm_withdrawn xb");
	expect_quiet(MINUTES(1));
}

static void a_lost_chip_is_one_alarm(void **state UNUSED)
{
	start();
	power_off(xb[2]);
	expect("device_unreachable critical xb xa:5");
	expect_words("xb chip 2 is unreachable");
	expect_quiet(MINUTES(1));
	plug_planes(xb[2], 1);
	plug_planes(xb[2], 5);
	expect("device_reachable xb");
}

static void a_chip_that_was_never_found_is_one_alarm(void **state UNUSED)
{
	build();
	power_off(xb[2]);
	expect("device_unreachable critical xb");
	expect_words("xb shows 3 of its 4 chips, so its links lack planes; chip 2 is not found");
	expect_quiet(MINUTES(1));
	plug_planes(xb[2], 1);
	plug_planes(xb[2], 5);
	expect("device_reachable xb");
}

static void a_fan_that_all_chips_report_is_one_alarm(void **state UNUSED)
{
	build();
	EACH_PLANE(plane)
	equipment_part(xa[plane]->equipment, PART_FAN, 1)->state = PART_WORKING;
	expect("");
	EACH_PLANE(plane)
	equipment_part(xa[plane]->equipment, PART_FAN, 1)->state = PART_FAILED;
	expect("fan_failed warning xa [fan 1]");
}

static void expect_of_gpu1(unsigned ports, unsigned rate)
{
	static struct host_group group;

	group = (struct host_group){ "gpu1", { ports, rate } };
	rig.settings.host_groups = (struct host_group_list){ &group, 1 };
	rig_configure();
}

static void a_cable_is_one_expected_port_at_the_whole_rate(void **state UNUSED)
{
	start();
	expect_of_gpu1(1, 800);
	expect_quiet(MINUTES(30));
	expect_of_gpu1(1, 1600);
	expect("link_degraded warning xa:1 gpu1:1");
	expect_words("4X XDR");

	next_row();
	build();
	expect_of_gpu1(2, 800);
	expect("ports_missing warning gpu1");
	expect_words("gpu1 has 1 active InfiniBand port,");
}

/* A Q3200 has all planes in one chip. The planes of an adapter's port share a GUID in the rig, as
 * they do on hardware. */
static void planes_on_one_chip_are_one_link(void **state UNUSED)
{
	struct rig_device *chip = add_xdr_device("MF0;xc:Q3200_RA/U1");

	gpu1 = add_connectx8("gpu1");
	join_plane(chip, 8, leaf1, 3);
	EACH_PLANE(plane)
	join_plane(chip, plane, gpu1, plane);
	expect("");
	power_off(gpu1);
	expect("link_down notice MF0;xc:Q3200_RA/U1:1 gpu1:1");
}

static void switches_that_share_a_system_guid_are_not_merged(void **state UNUSED)
{
	build();
	EACH_PLANE(plane)
	xb[plane]->identity.system_guid = xa[1]->identity.system_guid;
	expect("");

	struct reader reader = { model_acquire(rig.model), rig.now };

	assert_null(fleet_chassis(reader.snapshot->fleet, xa[1]->identity.system_guid));
	reader_close(&reader);
}

int test_planes(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(a_pulled_cable_is_one_alarm),
		ALARM_TEST(a_lost_plane_is_a_degraded_link),
		ALARM_TEST(a_cable_pulled_during_a_sweep_is_only_down),
		ALARM_TEST(a_plane_that_was_never_up_counts_until_it_is_accepted),
		ALARM_TEST(errors_on_several_planes_are_one_alarm),
		ALARM_TEST(a_lost_switch_is_one_alarm),
		ALARM_TEST(a_lost_chip_is_one_alarm),
		ALARM_TEST(a_chip_that_was_never_found_is_one_alarm),
		ALARM_TEST(a_fan_that_all_chips_report_is_one_alarm),
		ALARM_TEST(a_cable_is_one_expected_port_at_the_whole_rate),
		ALARM_TEST(planes_on_one_chip_are_one_link),
		ALARM_TEST(switches_that_share_a_system_guid_are_not_merged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
