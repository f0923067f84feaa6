/* The logic of every kind of alarm. The tests are in alarms/, by subject, and take their expected
 * values from docs/alarms.md. */
#include "tests/unit/alarms/expect.h"

TEST(every_kind_was_raised_and_cleared)
{
	for (enum alarm_kind kind = 0; kind < ALARM_KIND_COUNT; kind++)
		if (!kind_was_cleared(kind))
			fail_msg("no test in tests/unit/alarms raises and clears %s",
				 alarm_descs[kind].name);
}

int main(void)
{
	const struct CMUnitTest last[] = { cmocka_unit_test(every_kind_was_raised_and_cleared) };
	int failed = test_links() + test_link_quality() + test_cabling() + test_devices() +
		     test_hardware() + test_cables() + test_adapters() + test_daemon() +
		     test_operators() + test_directors();

	failed += test_link_rates();
	failed += test_mass_failures();
	failed += test_congestion();
	failed += test_planes();
	failed += test_evidence();

	failed += test_hosts();
	failed += test_verdicts();
	failed += test_replacements();

	return cmocka_run_group_tests(last, NULL, NULL) || failed;
}
