#include "tests/unit/unit.h"

#include "tests/unit/fixture.h"

static void lose_link(struct fixture *fixture, struct chip_record *chip, unsigned port)
{
	ledger_port_link(ledger_port(chip, port), &fixture_link_down, fixture_stamp(fixture));
}

static const struct event *commit_expecting(struct fixture *fixture, size_t expected)
{
	size_t count;

	fixture_commit(fixture);

	const struct event *events = ledger_events(fixture->ledger, &count);

	assert_int_equal(count, expected);
	return events;
}

static void start_healthy(struct fixture *fixture)
{
	fixture_start(fixture);
	commit_expecting(fixture, 0);
}

TEST(uncabled_ports_raise_nothing)
{
	struct fixture fixture;

	start_healthy(&fixture);

	const struct port *port = fixture_port(&fixture, LEAF_GUID, 3);

	assert_int_equal(reader_port_condition(&fixture.reader, port), PORT_UNUSED);
	assert_int_equal(reader_link(&fixture.reader, port)->lanes, 0);
	assert_int_equal(reader_overall_health(&fixture.reader), HEALTH_OK);
	assert_int_equal(fixture.reader.snapshot->fabrics[0]->link_count, 3);
	fixture_stop(&fixture);
}

TEST(a_pulled_host_cable_is_one_alarm_and_one_clear)
{
	struct fixture fixture;
	uint64_t id = 0;

	start_healthy(&fixture);
	for (int sweep = 0; sweep < 3; sweep++) {
		fixture_sweep(&fixture, fixture.cn02);
		lose_link(&fixture, fixture.leaf, 2);
		commit_expecting(&fixture, sweep == 0);
		assert_int_equal(fixture.reader.snapshot->alarm_count, 1);
		id = fixture.reader.snapshot->alarms[0]->id;
	}
	assert_string_equal(fixture.reader.snapshot->alarms[0]->text,
			    "The link between leaf port 2 and cn02 port 1 is down");

	const struct port *far = fixture_port(&fixture, CN02_GUID, 1);

	assert_int_equal(reader_port_condition(&fixture.reader, far), PORT_DOWN);
	assert_int_equal(reader_port_health(&fixture.reader, far), HEALTH_WARNING);
	assert_int_equal(reader_reachability(&fixture.reader, far->chip), REACH_UNREACHABLE);

	fixture_sweep(&fixture, NULL);

	const struct event *event = commit_expecting(&fixture, 1);

	assert_int_equal(event->kind, EVENT_CLEARED);
	assert_int_equal(event->alarm.id, id);
	assert_contains(event->alarm.text, "is up at 4X EDR");
	fixture_stop(&fixture);
}

TEST(a_link_between_switches_is_one_alarm)
{
	struct fixture fixture;

	start_healthy(&fixture);
	fixture_sweep(&fixture, NULL);
	lose_link(&fixture, fixture.leaf, 4);
	lose_link(&fixture, fixture.spine, 1);
	assert_int_equal(commit_expecting(&fixture, 1)->alarm.at.guid, SPINE_GUID);
	fixture_stop(&fixture);
}

TEST(a_blind_collector_loses_no_device)
{
	struct fixture fixture;

	start_healthy(&fixture);
	fixture.now += 10 * FIXTURE_INTERVAL;
	ledger_set_blocked(fixture.ledger, "no port");
	assert_int_equal(commit_expecting(&fixture, 1)->alarm.kind, ALARM_COLLECTOR_BLOCKED);

	const struct chip *leaf = fleet_chip(fixture.reader.snapshot->fleet, LEAF_GUID);

	assert_int_equal(reader_reachability(&fixture.reader, leaf), REACH_UNKNOWN);
	assert_int_equal(reader_chip_health(&fixture.reader, leaf), HEALTH_UNKNOWN);
	fixture_stop(&fixture);
}

TEST(forgetting_a_chip_withdraws_its_alarm)
{
	struct fixture fixture;

	start_healthy(&fixture);
	fixture_sweep(&fixture, fixture.spine);
	assert_contains(commit_expecting(&fixture, 1)->alarm.text, "M_Key");
	fixture_sweep(&fixture, fixture.spine);
	ledger_forget(fixture.ledger, SPINE_GUID);
	assert_int_equal(commit_expecting(&fixture, 1)->kind, EVENT_WITHDRAWN);
	assert_null(fleet_chip(fixture.reader.snapshot->fleet, SPINE_GUID));
	assert_null(fixture_port(&fixture, LEAF_GUID, 4)->peer);
	fixture_stop(&fixture);
}

TEST(snapshots_are_immutable_and_share_their_topology)
{
	struct fixture fixture;

	start_healthy(&fixture);

	struct reader old = { model_acquire(fixture.model), fixture.now };

	fixture_sweep(&fixture, fixture.cn02);
	lose_link(&fixture, fixture.leaf, 2);
	fixture_commit(&fixture);
	assert_ptr_equal(old.snapshot->fleet, fixture.reader.snapshot->fleet);
	assert_int_equal(reader_port_condition(&old, fixture_port(&fixture, LEAF_GUID, 2)),
			 PORT_UP);

	const struct port *port = fixture_port(&fixture, LEAF_GUID, 2);

	assert_ptr_equal(port->chip->module->chips[0], port->chip);
	assert_string_equal(port->chip->module->chassis->context, "0002c90300000200");
	assert_int_equal(port->if_index, 2);
	reader_close(&old);
	fixture_stop(&fixture);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(uncabled_ports_raise_nothing),
		cmocka_unit_test(a_pulled_host_cable_is_one_alarm_and_one_clear),
		cmocka_unit_test(a_link_between_switches_is_one_alarm),
		cmocka_unit_test(a_blind_collector_loses_no_device),
		cmocka_unit_test(forgetting_a_chip_withdraws_its_alarm),
		cmocka_unit_test(snapshots_are_immutable_and_share_their_topology),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
