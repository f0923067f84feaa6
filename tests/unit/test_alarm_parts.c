/* Host lists and tallies. */
#include "tests/unit/unit.h"

#include "model/ledger/window_count.h"
#include "util/hostlist.h"

static void consider(void *matched, const char *name, const char *pattern, size_t number UNUSED)
{
	*(bool *)matched |= hostlist_match(pattern, name);
}

static bool matches_through_index(const char *list, const char *name)
{
	struct prefix_index index = { 0 };
	bool matched = false;

	hostlist_index(&index, list, 0);
	prefix_index_find(&index, name, consider, &matched);
	prefix_index_clear(&index);
	return matched;
}

TEST(a_host_list_matches_what_it_expands_to)
{
	static const struct {
		const char *list, *name;
		bool matches;
	} cases[] = {
		{ "cn[001-500]", "cn001", true },    { "cn[001-500]", "CN500", true },
		{ "cn[001-500]", "cn501", false },   { "cn[001-500]", "cn01", false },
		{ "cn[1-10]", "cn10", true },        { "cn[1-10]", "cn01", false },
		{ "cn[1-2,7],login?", "cn7", true }, { "cn[1-2,7],login?", "login2", true },
		{ "r[1-2]n[01-02]", "r2n01", true }, { "r[1-2]n[01-02]", "r3n01", false },
		{ "cn[1-2]", "cn1-ib", false },      { "cn[1-10]", "cn5", true },
		{ "cn[098-102]", "cn100", true },    { "cn[08-100]", "cn99", true },
		{ "CN[11-12,21-22]", "cn22", true }, { "a, *[1-2]", "cn2", true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (hostlist_match(cases[i].list, cases[i].name) != cases[i].matches ||
		    matches_through_index(cases[i].list, cases[i].name) != cases[i].matches)
			fail_msg("%s against %s", cases[i].name, cases[i].list);
}

TEST(a_broken_host_list_is_refused)
{
	static const char *const lists[] = { "cn[1-", "cn[5-1]", "cn[]", "cn[a-b]" };
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (hostlist_check(lists[i], &error) == 0)
			fail_msg("%s was taken", lists[i]);
}

TEST(names_are_folded_into_a_list)
{
	const char *names[] = { "cn010", "login", "cn002", "cn001", "cn003", "cn002" };
	char text[64];

	hostlist_format(text, sizeof(text), names, ARRAY_SIZE(names));
	assert_string_equal(text, "cn[001-003,010],login");
}

TEST(a_window_count_never_counts_what_is_outside_its_window)
{
	struct window_count *list = NULL;

	for (msec_t at = 1; at <= 1000; at++)
		window_count_add(&list, COUNTER_SYMBOL_ERRORS, at, 1);
	window_count_add(&list, WINDOW_SEEN_DOWN, 1000, 7);
	assert_int_equal(window_count_since(&list, COUNTER_SYMBOL_ERRORS, 0), 1000);
	assert_in_range(window_count_since(&list, COUNTER_SYMBOL_ERRORS, 500), 375, 500);
	assert_int_equal(window_count_since(&list, COUNTER_SYMBOL_ERRORS, 1000), 0);
	assert_int_equal(window_count_since(&list, WINDOW_SEEN_DOWN, 999), 7);
	assert_int_equal(window_count_since(&list, WINDOW_SEEN_DOWN, 1000), 0);
	assert_null(list);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_host_list_matches_what_it_expands_to),
		cmocka_unit_test(a_broken_host_list_is_refused),
		cmocka_unit_test(names_are_folded_into_a_list),
		cmocka_unit_test(a_window_count_never_counts_what_is_outside_its_window),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
