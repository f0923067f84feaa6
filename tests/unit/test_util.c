#include "tests/unit/unit.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "util/bytes.h"
#include "util/map.h"
#include "util/patterns.h"
#include "util/pool.h"
#include "util/shared.h"
#include "util/text.h"
#include "util/files/textfile.h"

TEST(untrusted_bytes_become_text)
{
	static const char *const cases[][2] = {
		{ "caf\xc3\xa9 \xf0\x9f\x99\x82", "caf\xc3\xa9 \xf0\x9f\x99\x82" },
		{ "a\nb\x1b[0m\x7f", "a?b?[0m?" },
		{ "\xc2\x9b"
		  "2J",
		  "?2J" },                            /* a C1 control */
		{ "\xe2\x80\xae\xe2\x80\xac", "??" }, /* a direction override, and its end */
		{ "\xc0\xaf", "??" },                 /* overlong */
		{ "\xed\xa0\x80", "?" },              /* a surrogate */
		{ "\xf4\x90\x80\x80", "????" },       /* beyond Unicode */
		{ "cut\xe2\x82", "cut??" },
	};
	char text[32];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		text_copy(text, sizeof(text), cases[i][0]);
		assert_string_equal(text, cases[i][1]);
	}
}

TEST(text_is_cut_between_characters)
{
	char text[4];

	text_copy(text, sizeof(text), "ab\xc3\xa9");
	assert_string_equal(text, "ab");
	text_clean(text, sizeof(text), (const char[]){ 'x', 'y' }, 2);
	assert_string_equal(text, "xy");
}

TEST(numbers_are_whole_and_never_octal)
{
	static const char *const bad[] = {
		"", "-1", " 1", "1 ", "1x", "0x", "18446744073709551616"
	};
	uint64_t value;

	assert_true(text_to_u64("010", 0, &value));
	assert_int_equal(value, 10);
	assert_true(text_to_u64("0XfF", 0, &value));
	assert_int_equal(value, 255);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(text_to_u64(bad[i], 0, &value));
}

TEST(hash_is_fnv_1a)
{
	assert_int_equal(text_hash("foobar"), 0x85944171f73967e8);
}

TEST(distance_counts_edits)
{
	assert_int_equal(text_distance("kitten", "SITTING"), 3);
	assert_int_equal(text_distance("", "abc"), 3);
}

TEST(bits_count_from_the_most_significant)
{
	static const uint8_t bytes[] = { 0x12, 0x34, 0x56, 0x78, 0x9a };

	assert_int_equal(get_bits(bytes, 4, 4), 0x2);
	assert_int_equal(get_bits(bytes, 4, 32), 0x23456789);
	assert_int_equal(get_bits(bytes, 10, 2), 0x3);
}

TEST(map_keeps_the_rest_when_entries_go)
{
	static char values[1000];
	struct map map = { 0 };

	for (uint64_t key = 0; key < sizeof(values); key++)
		assert_null(map_put(&map, key << 20, &values[key]));
	for (uint64_t key = 0; key < sizeof(values); key += 3)
		assert_ptr_equal(map_remove(&map, key << 20), &values[key]);
	for (uint64_t key = 0; key < sizeof(values); key++)
		assert_ptr_equal(map_get(&map, key << 20), key % 3 ? &values[key] : NULL);
	assert_int_equal(map.count, 666);
	map_clear(&map, NULL);
}

TEST(patterns_match_whole_names)
{
	assert_true(patterns_match("qib0,  mlx5_[12] i40*", "mlx5_2"));
	assert_false(patterns_match("mlx5_1", "mlx5_10"));
	assert_false(patterns_match(NULL, "mlx5_1"));
}

TEST(every_line_ending_is_one_line)
{
	struct textfile file;
	struct error error;

	write_file("lines", "\xef\xbb\xbfone\r\n two\t\rthree\n\nfive");
	assert_int_equal(textfile_open(&file, "lines", &error), 0);
	assert_string_equal(textfile_next(&file), "one");
	assert_string_equal(textfile_next(&file), "two");
	assert_string_equal(textfile_next(&file), "three");
	assert_string_equal(textfile_next(&file), "");
	assert_string_equal(textfile_next(&file), "five");
	assert_int_equal(file.line, 5);
	assert_null(textfile_next(&file));
	textfile_close(&file);
}

TEST(what_is_not_text_is_refused)
{
	struct textfile file;
	struct error error;

	write_file("wide", "\xff\xfe[");
	assert_int_equal(textfile_open(&file, "wide", &error), -1);
	assert_contains(error.text, "UTF-16");
	assert_int_equal(textfile_open(&file, "/dev/zero", &error), -1);
	assert_contains(error.text, "a device, not a plain file");
	assert_int_equal(textfile_open(&file, ".", &error), -1);
	assert_contains(error.text, "directory");
}

TEST(a_pool_keeps_each_string_once)
{
	struct pool pool = { 0 };
	char text[] = "port 1";
	const char *first = pool_keep(&pool, text);

	text[5] = '2';
	assert_string_equal(pool_keep(&pool, text), "port 2");
	assert_string_equal(first, "port 1");
	assert_ptr_equal(pool_keep(&pool, "port 1"), first);
	/* As if two strings had one hash. */
	map_put(&pool.by_hash, text_hash("port 3"), strdup("another"));
	assert_string_equal(pool_keep(&pool, "port 3"), "port 3");
	pool_clear(&pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(untrusted_bytes_become_text),
		cmocka_unit_test(text_is_cut_between_characters),
		cmocka_unit_test(numbers_are_whole_and_never_octal),
		cmocka_unit_test(a_pool_keeps_each_string_once),
		cmocka_unit_test(hash_is_fnv_1a),
		cmocka_unit_test(distance_counts_edits),
		cmocka_unit_test(bits_count_from_the_most_significant),
		cmocka_unit_test(map_keeps_the_rest_when_entries_go),
		cmocka_unit_test(patterns_match_whole_names),
		cmocka_unit_test(every_line_ending_is_one_line),
		cmocka_unit_test(what_is_not_text_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
