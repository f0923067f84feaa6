/* The expected values are from GNU date. */
#include <stdlib.h>
#include <time.h>

#include "tests/unit/unit.h"
#include "util/moment.h"

/* 09:30 on the day that summer time began, 29 March 2026. */
#define NOW 1774769400
#define ZONE "CET-1CEST,M3.5.0,M10.5.0/3"

TEST(times_are_read_as_people_type_them)
{
	static const struct {
		const char *text;
		int64_t seconds;
	} cases[] = {
		{ "now", NOW },
		{ "8h", NOW - 8 * 3600 },
		{ "-8H", NOW - 8 * 3600 },
		{ "1d12h", NOW - 36 * 3600 },
		{ "1.5h", NOW - 5400 },
		{ "2 hours 5 mins ago", NOW - 7500 },
		{ "1w", NOW - 7 * 86400 },
		{ "today", 1774738800 },
		{ "Yesterday", 1774652400 },
		{ "yesterday 8:00", 1774681200 },
		{ "8:00", 1774764000 },
		{ "22:15", 1774732500 },
		{ "07:00Z", 1774767600 },
		{ "2026-03-01", 1772319600 },
		{ "2026-3-1 22:15", 1772399700 },
		{ "2025-07-01T22:15:07", 1751400907 },
		{ "2026-03-01T22:15:07.250Z", 1772403307 },
		{ "2026-03-01 22:15 UTC", 1772403300 },
		{ "2026-03-01T22:15:07+05:30", 1772383507 },
		{ "2026-03-01 22:15:07 -0500", 1772421307 },
		{ "2024-02-29", 1709161200 },
		{ "@1772403300", 1772403300 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct error error;
		int64_t wall;

		if (moment_parse(cases[i].text, SECONDS(NOW), &wall, &error))
			fail_msg("%s", error.text);
		if (wall != SECONDS(cases[i].seconds))
			fail_msg("%s gives %lld", cases[i].text, (long long)wall);
	}
}

TEST(what_is_no_time_is_refused_with_the_cause)
{
	static const struct {
		const char *text, *cause;
	} cases[] = {
		{ "", "is not a time" },
		{ "8", "needs a unit" },
		{ "8x", "is not a time" },
		{ "5ms", "is not a time" },
		{ "1 month", "is not a time" },
		{ "1h30", "is not a time" },
		{ "03/01/2026", "is not a time" },
		{ "2026-03-01 22", "is not a time" },
		{ "2026-03-0122:15", "is not a time" },
		{ "10:15pm", "is not a time" },
		{ "22:15+25:00", "is not a time" },
		{ "Unknown", "is not a time" },
		{ "99999999999999999999999d", "is not a time" },
		{ "@99999999999999999", "is not a time" },
		{ "2026-02-30", "there is no date" },
		{ "2026-13-01", "there is no date" },
		{ "24:30", "there is no date" },
		{ "22:15:61", "there is no date" },
		{ "1969-01-01", "before 1970" },
		{ "30000d", "before 1970" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct error error;
		int64_t wall;

		if (!moment_parse(cases[i].text, SECONDS(NOW), &wall, &error))
			fail_msg("%s is accepted", cases[i].text);
		assert_contains(error.text, cases[i].cause);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_are_read_as_people_type_them),
		cmocka_unit_test(what_is_no_time_is_refused_with_the_cause),
	};

	setenv("TZ", ZONE, 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
