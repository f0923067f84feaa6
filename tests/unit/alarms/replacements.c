/* A new device in the place of a lost one, and a plan that goes by names. */
#include "tests/unit/alarms/expect.h"

#include "util/alloc.h"
#include "util/shared.h"

static struct rig_device *swap(struct rig_device *old, const char *description)
{
	struct rig_device *fresh = add_device(old->identity.kind, description);

	for (unsigned number = 1; number <= old->identity.port_count; number++) {
		const struct rig_port *far = old->ports[number].peer;

		if (far)
			join(fresh, number, far->device, far->number);
	}
	return fresh;
}

static void replace(const struct rig_device *old, const struct rig_device *fresh)
{
	submit(&(struct operator_request){ .kind = REQUEST_REPLACE,
					   .guid = old->identity.guid,
					   .successor = fresh->identity.guid });
}

TEST(a_swapped_switch_is_one_line_more_than_its_loss)
{
	power_off(leaf2);
	expect("device_unreachable critical leaf2 spine1:2");

	struct rig_device *fresh = swap(leaf2, "Quantum Mellanox Technologies");

	expect("alarm_withdrawn leaf2");
	expect_words("To hand over, run: ibmonctl replace");
	expect_quiet(HOURS(1));
	replace(leaf2, fresh);
	expect_quiet(HOURS(1));
	unplug(fresh, 9);
	expect("link_down warning spine1:2 leaf2:9");
}

TEST(a_switch_that_was_swapped_between_two_sweeps_is_one_notice)
{
	struct rig_device *fresh = swap(spine2, "new");

	expect("device_replaced notice new");
	expect_quiet(HOURS(1));
	replace(spine2, fresh);
	expect("device_handed_over spine2");
	expect_quiet(HOURS(1));
}

TEST(a_link_that_the_new_switch_lacks_is_down)
{
	struct rig_device *fresh = swap(leaf2, "new");

	unplug(fresh, 10);
	rig_sweep(INTERVAL);
	replace(leaf2, fresh);
	rig_sweep(INTERVAL);
	rig_sweep(INTERVAL);
	assert_string_equal(active_alarms(), "link_down warning spine2:2 leaf2:10");
}

TEST(an_adapter_is_handed_over_by_itself)
{
	power_off(cn[4]);
	expect("link_down notice leaf2:2 cn04:1");
	swap(cn[4], "cn04");
	sweep_until_quiet();
	assert_string_equal(active_alarms(), "");

	const struct snapshot *snapshot = model_acquire(rig.model);

	assert_null(topology_chip(snapshot->views[1]->topology, cn[4]->identity.guid));
	shared_unref(snapshot);
}

TEST(another_host_in_that_place_replaces_nothing)
{
	swap(cn[4], "cn99");
	expect("peer_changed notice leaf2:2 cn99:1");
	expect_quiet(HOURS(1));
}

static void plan_row(const char *device, const char *port, const char *peer, const char *peer_port)
{
	struct plan_row *row = ARRAY_APPEND(rig.plan.rows, rig.plan.row_count);

	*row = (struct plan_row){ .line = rig.plan.row_count + 1,
				  .devices = { xstrdup(device), xstrdup(peer) },
				  .ports = { xstrdup(port), xstrdup(peer_port) } };
	rig.settings.cabling_plan = &rig.plan;
	rig_configure();
}

TEST(a_row_with_an_ambiguous_name_is_refused_until_the_name_is_clear)
{
	strcpy(spine2->identity.description, "spine1");
	start_afresh();
	plan_row("spine1", "1", "leaf1", "9");
	rig_sweep(INTERVAL);
	expect_after(MINUTES(5), "plan_row_refused warning");
	expect_words("row 2");
	strcpy(spine2->identity.description, "spine2");
	sweep_until_quiet();
	assert_true(kind_was_cleared(ALARM_PLAN_REFUSED));
}

int test_replacements(void)
{
	const struct CMUnitTest tests[] = {
		ALARM_TEST(a_swapped_switch_is_one_line_more_than_its_loss),
		ALARM_TEST(a_switch_that_was_swapped_between_two_sweeps_is_one_notice),
		ALARM_TEST(a_link_that_the_new_switch_lacks_is_down),
		ALARM_TEST(an_adapter_is_handed_over_by_itself),
		ALARM_TEST(another_host_in_that_place_replaces_nothing),
		ALARM_TEST(a_row_with_an_ambiguous_name_is_refused_until_the_name_is_clear),
	};

	return cmocka_run_group_tests_name("replacements", tests, NULL, NULL);
}
