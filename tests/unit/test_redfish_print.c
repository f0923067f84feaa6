/* Our printer against jansson's parser and printer. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "redfish/print.h"
#include "redfish/scratch.h"

static void assert_reads_back(json_t *value)
{
	char *text = print_json(value);
	json_t *read = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);

	if (!json_equal(read, value))
		fail_msg("%s", text);
	json_decref(read);
	json_decref(value);
	free(text);
}

TEST(the_layout_is_that_of_jansson)
{
	json_t *value = json_pack("{s:[], s:{}, s:[i, {s:n, s:[b, b]}], s:f, s:f, s:s}", "a", "b",
				  "c", -7, "d", "e", 1, 0, "f", 100.0, "g", -0.125, "h\"", "x\\y");
	char *ours = print_json(value);
	char *theirs = json_dumps(value, JSON_INDENT(2));

	assert_int_equal(strlen(ours), strlen(theirs) + 1);
	assert_memory_equal(ours, theirs, strlen(theirs));
	free(ours);
	free(theirs);
	json_decref(value);
}

TEST(every_character_reads_back)
{
	char ascii[128];
	static char controls[5000];

	for (size_t c = 0; c < sizeof(ascii); c++)
		ascii[c] = (char)c;
	assert_reads_back(json_stringn(ascii, sizeof(ascii)));
	assert_reads_back(json_stringn(controls, sizeof(controls)));
	assert_reads_back(json_string("caf\xc3\xa9 \xf0\x9f\x99\x82"));
}

TEST(an_escape_is_found_at_every_place_of_a_text)
{
	for (const char *special = "\"\\\n\x1f"; *special; special++) {
		for (size_t at = 0; at < 20; at++) {
			char text[] = "aaaaaaaaaaaaaaaaaaaa";

			text[at] = *special;
			assert_reads_back(json_string(text));
		}
	}
}

TEST(a_value_may_outgrow_its_scratch_and_hold_older_ones)
{
	struct scratch scratch;
	json_t *older = json_string("older");

	scratch_enable();
	scratch_begin(&scratch);

	json_t *list = json_array();

	json_array_append_new(list, older);
	for (int i = 1; i < SCRATCH_SIZE / 8; i++)
		json_array_append_new(list, json_integer(i));
	for (int i = 1; i < SCRATCH_SIZE / 8; i++)
		assert_int_equal(json_integer_value(json_array_get(list, i)), i);
	assert_true(scratch.used <= SCRATCH_SIZE);
	assert_reads_back(list);
	scratch_end();
}

TEST(numbers_keep_their_value_and_type)
{
	static const double reals[] = {
		0,     -3,      103.125, 1.5e-255, 999999999999999,  1e15,
		-1e19, -0.0001, 0.00005, 41.2,     99999999999.9999, 1234.56789
	};
	static const json_int_t integers[] = { 0, 10, INT64_MAX, INT64_MIN };

	for (size_t i = 0; i < ARRAY_SIZE(reals); i++)
		assert_reads_back(json_real(reals[i]));
	for (size_t i = 0; i < ARRAY_SIZE(integers); i++)
		assert_reads_back(json_integer(integers[i]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_layout_is_that_of_jansson),
		cmocka_unit_test(every_character_reads_back),
		cmocka_unit_test(an_escape_is_found_at_every_place_of_a_text),
		cmocka_unit_test(a_value_may_outgrow_its_scratch_and_hold_older_ones),
		cmocka_unit_test(numbers_keep_their_value_and_type),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
