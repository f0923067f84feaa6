/* Counts the work of judging a subnet and of reading a configuration, so that neither becomes the
 * product of two sizes. rule_costs.mk has the linker route the counted functions through here. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "agent/config/config.h"
#include "tests/unit/fixture.h"
#include "util/alloc.h"
#include "util/shared.h"
#include "util/text.h"

#define HOSTS 1024
#define HOSTS_PER_LEAF 32
#define LEAVES (HOSTS / HOSTS_PER_LEAF)
#define FIRST_GUID 0x0002c90300000000

static struct work {
	size_t matches; /* of a name against a pattern */
	size_t steps;   /* those, and comparisons of names, and visits to a map's entries */
} work;

#define COUNTED(type, function, is_match, parameters, ...)                                         \
	type real_##function parameters __asm__("__real_" #function);                              \
	type counted_##function parameters __asm__("__wrap_" #function);                           \
	type counted_##function parameters                                                         \
	{                                                                                          \
		work.matches += (is_match);                                                        \
		work.steps++;                                                                      \
		return real_##function(__VA_ARGS__);                                               \
	}

COUNTED(bool, hostlist_match, true, (const char *list, const char *name), list, name)
COUNTED(bool, patterns_match, true, (const char *list, const char *name), list, name)
COUNTED(size_t, text_distance, true, (const char *a, const char *b), a, b)
COUNTED(int, strcmp, false, (const char *a, const char *b), a, b)
COUNTED(void *, map_next, false, (const struct map *map, size_t *cursor), map, cursor)

/* Every link leads from a leaf to a host, and has an alarm once it is down. */
static struct {
	struct ledger *ledger;
	struct ledger_settings settings;
	struct chip_record *leaves[LEAVES], *hosts[HOSTS];
	char lists[HOSTS][32]; /* four hosts each, from the one with that number */
	size_t links_down;
	msec_t now;
	const struct view *view;
} site;

static struct chip_record *name_chip(enum chip_kind kind, size_t number, const char *stem)
{
	struct chip_identity identity = { .guid = FIRST_GUID | (uint64_t)kind << 24 | number << 4,
					  .kind = kind,
					  .port_count = kind == CHIP_SWITCH ? HOSTS_PER_LEAF : 1 };

	text_format(identity.description, DESCRIPTION_SIZE, "%s%04zu", stem, number);
	return ledger_chip(site.ledger, &identity);
}

static struct work sweep(void)
{
	site.now += FIXTURE_INTERVAL;
	for (size_t i = 0; i < HOSTS; i++) {
		struct chip_record *leaf = site.leaves[i / HOSTS_PER_LEAF];
		struct port_record *ends[] = { ledger_port(leaf, 1 + i % HOSTS_PER_LEAF),
					       ledger_port(site.hosts[i], 1) };

		ledger_connect(ends[0], ends[1]);
		for (size_t end = 0; end < ARRAY_SIZE(ends); end++) {
			ledger_chip_seen(ends[end]->chip, site.now);
			ledger_port_link(ends[end],
					 i < site.links_down ? &fixture_link_down
							     : &fixture_link_up,
					 (struct stamp){ site.now, FIXTURE_INTERVAL });
		}
	}
	ledger_set_manager(site.ledger,
			   &(struct subnet_manager){ .stamp = { site.now, FIXTURE_INTERVAL },
						     .state = MANAGER_MASTER });
	shared_unref(site.view);
	work = (struct work){ 0 };
	site.view = ledger_commit(site.ledger, NULL, site.now);
	return work;
}

static int build_site(void **state UNUSED)
{
	memset(&site, 0, sizeof(site));
	site.now = DAYS(1);
	site.ledger = ledger_new(SOURCE_FABRIC, "IB", 1);
	site.settings =
		(struct ledger_settings){ .interval = FIXTURE_INTERVAL, .control = control_new() };
	ledger_configure(site.ledger, &site.settings);
	for (size_t i = 0; i < LEAVES; i++)
		site.leaves[i] = name_chip(CHIP_SWITCH, i, "leaf");
	for (size_t i = 0; i < HOSTS; i++) {
		site.hosts[i] = name_chip(CHIP_ADAPTER, i, "cn");
		text_format(site.lists[i], sizeof(site.lists[i]), "cn[%04zu-%04zu]", i, i + 3);
	}
	sweep();
	return 0;
}

static int free_site(void **state UNUSED)
{
	shared_unref(site.view);
	ledger_free(site.ledger);
	control_free(site.settings.control);
	return 0;
}

static size_t count_alarms(enum health severity, bool silenced)
{
	size_t count = 0;

	for (size_t i = 0; i < site.view->alarm_count; i++)
		count += site.view->alarms[i].severity == severity &&
			 site.view->alarms[i].silenced == silenced;
	return count;
}

TEST(overrides_are_matched_once_for_each_name)
{
	static struct alarm_override overrides[MAX_ALARM_SECTIONS];

	name_chip(CHIP_SWITCH, 0, "edge");

	/* A new name also has every chassis matched against the built-in profiles. */
	struct work rename = sweep();

	for (size_t i = 0; i < ARRAY_SIZE(overrides); i++)
		overrides[i] = (struct alarm_override){
			.devices = site.lists[4 * i],
			.policy = { .severity = HEALTH_CRITICAL, .hold = -1 },
		};
	site.settings.overrides = (struct override_list){ overrides, ARRAY_SIZE(overrides) };
	ledger_configure(site.ledger, &site.settings);
	site.links_down = HOSTS;
	assert_in_range(sweep().matches, HOSTS, 40 * HOSTS);
	assert_int_equal(count_alarms(HEALTH_CRITICAL, false), HOSTS);
	assert_int_equal(sweep().matches, 0);

	name_chip(CHIP_ADAPTER, 7, "login");
	assert_in_range(sweep().matches, rename.matches, rename.matches + 20);
	assert_int_equal(count_alarms(HEALTH_CRITICAL, false), HOSTS - 1);
}

TEST(silences_are_matched_once_for_each_name)
{
	struct silence silence;
	struct error error;

	for (size_t i = 0; i < 1000; i++) {
		silence = (struct silence){ .expires_at = site.now + HOURS(1) };
		text_copy(silence.devices, sizeof(silence.devices), site.lists[i]);
		assert_int_equal(
			control_add_silence(site.settings.control, &silence, site.now, &error), 0);
	}
	site.links_down = HOSTS;
	assert_in_range(sweep().matches, 1000, 100 * HOSTS);
	assert_int_equal(count_alarms(HEALTH_OK, true), 1003);
	assert_int_equal(sweep().matches, 0);

	assert_true(control_remove_silence(site.settings.control, silence.id, site.now));
	assert_in_range(sweep().matches, 0, 100 * HOSTS);
	assert_int_equal(count_alarms(HEALTH_OK, true), 1002);
}

TEST(host_groups_are_matched_once_for_each_name)
{
	static struct host_group groups[MAX_HOSTS_SECTIONS];

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		groups[i] = (struct host_group){ site.lists[4 * i], { .ports = 2 } };
	site.settings.host_groups = (struct host_group_list){ groups, ARRAY_SIZE(groups) };
	ledger_configure(site.ledger, &site.settings);
	assert_in_range(sweep().matches, HOSTS, 40 * HOSTS);
	assert_int_equal(count_alarms(HEALTH_WARNING, false), HOSTS);
	assert_int_equal(sweep().matches, 0);
}

TEST(many_waves_of_hosts_cost_no_more_than_their_links)
{
	while (site.links_down < HOSTS) {
		site.links_down += HOSTS / 32;
		site.now += MINUTES(2);
		sweep();
	}
	assert_int_equal(site.view->alarm_count, 32);
	assert_in_range(sweep().steps, HOSTS, 25 * HOSTS);
}

static struct work load_sections(size_t chassis)
{
	FILE *file = fopen("ibmond.conf", "w");
	struct error error;

	assert_non_null(file);
	for (size_t i = 1; i <= chassis; i++)
		fprintf(file,
			"[chassis:c%zu]\nguid = 0x%016zx\nmodel = m%04zu-a\n"
			"[model:m%zu]\nmatch = m%04zu-*\nfans = 4\n",
			i, i, i, i, i);
	for (size_t i = 1; i <= chassis / 4; i++)
		fprintf(file, "[alarm:a%zu]\nkinds = link_down\nseverity = critical\n", i);
	assert_int_equal(fclose(file), 0);
	work = (struct work){ 0 };

	const struct config *config = config_load("ibmond.conf", &error);

	if (!config)
		fail_msg("%s", error.text);
	shared_unref(config);
	return work;
}

TEST(reading_a_configuration_is_linear)
{
	struct work small = load_sections(MAX_CHASSIS_SECTIONS / 8);
	struct work large = load_sections(MAX_CHASSIS_SECTIONS);

	assert_in_range(large.steps, small.steps, 9 * small.steps);
}

#define SITE_TEST(name) cmocka_unit_test_setup_teardown(name, build_site, free_site)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SITE_TEST(overrides_are_matched_once_for_each_name),
		SITE_TEST(silences_are_matched_once_for_each_name),
		SITE_TEST(host_groups_are_matched_once_for_each_name),
		SITE_TEST(many_waves_of_hosts_cost_no_more_than_their_links),
		cmocka_unit_test(reading_a_configuration_is_linear),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
