#include "cli/ctl/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "util/alloc.h"
#include "util/moment.h"
#include "util/patterns.h"
#include "util/text.h"

#define GAP 2
#define JSON_FLAGS (JSON_REAL_PRECISION(15))

static const struct {
	const char *words;
	const char *code;
} colours[] = {
	{ "OK Up Working healthy ok", "32" },
	{ "Warning Starting Disabled Degraded Unpowered Unknown unknown warning", "33" },
	{ "Critical Down Failed Unreachable unhealthy problem", "31" },
};

void row_set(json_t *row, const char *key, json_t *value)
{
	json_object_set_new(row, key, value ? value : json_null());
}

json_t *row_new(const struct column *columns, const json_t *resource)
{
	json_t *row = json_object();

	for (; columns->key; columns++) {
		json_t *value = columns->path ? value_at(resource, columns->path) : NULL;

		row_set(row, columns->key,
			value && columns->style == STYLE_GUID
				? json_sprintf("%016" PRIx64, guid_at(resource, columns->path))
				: json_incref(value));
	}
	return row;
}

json_t *row_add(json_t *rows, const struct column *columns, const json_t *resource)
{
	json_t *row = row_new(columns, resource);

	json_array_append(rows, row);
	json_decref(row);
	return json_array_get(rows, json_array_size(rows) - 1);
}

const char *severity_of(const json_t *alarm)
{
	return text_is(alarm, "Severity", "OK") ? "Notice" : text_at(alarm, "Severity");
}

struct ranked {
	json_t *row;
	size_t position;
	row_order_fn *order;
};

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left;
	const struct ranked *b = right;
	int order = a->order(a->row, b->row);

	return order ? order : COMPARE(a->position, b->position);
}

void rows_sort(json_t *rows, row_order_fn *order)
{
	size_t count = json_array_size(rows);
	struct ranked *ranked = xcalloc(count + 1, sizeof(*ranked));

	for (size_t i = 0; i < count; i++)
		ranked[i] = (struct ranked){ json_incref(json_array_get(rows, i)), i, order };
	array_sort(ranked, count, sizeof(*ranked), compare_ranked);
	for (size_t i = 0; i < count; i++)
		json_array_set_new(rows, i, ranked[i].row);
	free(ranked);
}

bool prints_text(const struct call *call)
{
	return !call->options[OPT_JSON] && !call->options[OPT_CSV];
}

void json_print(const json_t *value)
{
	json_dumpf(value, stdout, JSON_FLAGS | JSON_INDENT(2));
	putchar('\n');
}

/* An object becomes "name=value name=value". */
static void format_plain(char cell[CELL_SIZE], json_t *value)
{
	const char *name;
	json_t *member;

	cell[0] = '\0';
	if (json_is_string(value))
		text_copy(cell, CELL_SIZE, json_string_value(value));
	else if (json_is_integer(value))
		snprintf(cell, CELL_SIZE, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	else if (json_is_real(value))
		snprintf(cell, CELL_SIZE, "%.15g", json_real_value(value));
	else if (json_is_boolean(value))
		snprintf(cell, CELL_SIZE, "%s", json_is_true(value) ? "yes" : "no");
	json_object_foreach(value, name, member) {
		char inner[CELL_SIZE];

		format_plain(inner, member);
		text_format(cell, CELL_SIZE, "%s%s%s=%s", cell, cell[0] ? " " : "", name, inner);
	}
}

static void format_bit_rate(char cell[CELL_SIZE], double rate)
{
	static const char *const units[] = { "b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s" };
	size_t unit = 0;

	for (; rate >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		rate /= 1000;
	snprintf(cell, CELL_SIZE, "%.*f %s", unit > 0, rate, units[unit]);
}

static void format_local_time(char cell[CELL_SIZE])
{
	struct tm parts = { 0 };

	if (!strptime(cell, "%Y-%m-%dT%H:%M:%S+00:00", &parts))
		return;

	time_t moment = timegm(&parts);

	if (localtime_r(&moment, &parts))
		strftime(cell, CELL_SIZE, "%Y-%m-%d %H:%M:%S", &parts);
}

const char *cell_format(char cell[CELL_SIZE], enum style style, json_t *value)
{
	format_plain(cell, value);
	if (cell[0] && style == STYLE_PERCENT)
		snprintf(cell, CELL_SIZE, "%.1f%%", json_number_value(value));
	else if (cell[0] && style == STYLE_BIT_RATE)
		format_bit_rate(cell, json_number_value(value));
	else if (cell[0] && style == STYLE_DURATION)
		duration_describe((msec_t)(json_number_value(value) * 1000), cell);
	else if (style == STYLE_TIME)
		format_local_time(cell);
	return cell;
}

/* With row NULL, formats the column's title. */
static void format_cell(char cell[CELL_SIZE], const struct column *column, const json_t *row)
{
	if (!*cell_format(cell, column->style, value_at(row, column->key)))
		text_copy(cell, CELL_SIZE, row ? "-" : column->title);
}

static size_t width_of(const char *cell)
{
	wchar_t wide[CELL_SIZE];
	size_t count = mbstowcs(wide, cell, CELL_SIZE);
	int width = count < CELL_SIZE ? wcswidth(wide, count) : -1;

	return width < 0 ? strlen(cell) : (size_t)width;
}

static void put_cell(const char *cell, enum style style)
{
	const char *no_colour = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");
	bool coloured = style == STYLE_STATE && !(no_colour && *no_colour) &&
			!(terminal && !strcmp(terminal, "dumb")) && isatty(STDOUT_FILENO);

	for (size_t i = 0; coloured && i < ARRAY_SIZE(colours); i++) {
		if (patterns_match(colours[i].words, cell)) {
			printf("\033[%sm%s\033[0m", colours[i].code, cell);
			return;
		}
	}
	fputs(cell, stdout);
}

static void put_text_line(const struct column *columns, const json_t *row, const size_t *widths)
{
	size_t owed = 0; /* pending spaces, dropped at the end of a line */

	for (size_t i = 0; columns[i].key; i++) {
		enum style style = columns[i].style;
		bool to_right =
			style == STYLE_NUMBER || style == STYLE_PERCENT || style == STYLE_BIT_RATE;
		char cell[CELL_SIZE];

		if (!columns[i].title)
			continue;
		format_cell(cell, &columns[i], row);

		size_t width = width_of(cell);
		size_t spare = widths[i] > width ? widths[i] - width : 0;

		printf("%*s", (int)(owed + (to_right ? spare : 0)), "");
		put_cell(cell, row ? style : STYLE_TEXT);
		owed = GAP + (to_right ? 0 : spare);
	}
	putchar('\n');
}

static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

/* Guards against formula injection: a spreadsheet runs a field that starts like a formula, even in
 * quotes. Some split at ';' instead of ',', so a field can also start after a ';'. */
static void put_csv_text(const char *text)
{
	bool quoted = strpbrk(text, "\",;") != NULL;

	fputs(quoted ? "\"" : "", stdout);
	for (const char *next = text; *next; next++) {
		if ((next == text || next[-1] == ';') && starts_formula(next))
			putchar('\'');
		if (*next == '"')
			putchar('"');
		putchar(*next);
	}
	fputs(quoted ? "\"" : "", stdout);
}

static void put_csv_line(const struct column *columns, const json_t *row)
{
	for (size_t i = 0; columns[i].key; i++) {
		json_t *value = value_at(row, columns[i].key);
		char cell[CELL_SIZE];

		format_plain(cell, value);
		fputs(i ? "," : "", stdout);
		if (json_is_number(value))
			fputs(cell, stdout);
		else
			put_csv_text(row ? cell : columns[i].key);
	}
	putchar('\n');
}

void line_print(const struct call *call, const struct column *columns, const json_t *row,
		const size_t *widths)
{
	if (prints_text(call))
		put_text_line(columns, row, widths);
	else if (call->options[OPT_CSV])
		put_csv_line(columns, row);
	else if (row && !json_dumpf(row, stdout, JSON_FLAGS))
		putchar('\n');
}

static size_t *measure(const struct column *columns, const json_t *rows)
{
	size_t *widths = NULL;

	for (size_t count = 0; columns->key; columns++) {
		size_t *width = ARRAY_APPEND(widths, count);

		/* One past the last row is NULL, which gives the title. */
		for (size_t i = 0; columns->title && i <= json_array_size(rows); i++) {
			char cell[CELL_SIZE];

			format_cell(cell, columns, json_array_get(rows, i));
			if (width_of(cell) > *width)
				*width = width_of(cell);
		}
	}
	return widths;
}

void table_print(const struct call *call, const struct column *columns, const json_t *rows,
		 const char *if_empty)
{
	if (call->options[OPT_JSON]) {
		json_print(rows);
	} else if (prints_text(call) && !json_array_size(rows)) {
		puts(if_empty);
	} else {
		size_t *widths = measure(columns, rows);

		line_print(call, columns, NULL, widths);
		for (size_t i = 0; i < json_array_size(rows); i++)
			line_print(call, columns, json_array_get(rows, i), widths);
		free(widths);
	}
}

void record_print(const struct call *call, const struct column *columns, const json_t *row)
{
	size_t width = 0;

	if (call->options[OPT_JSON]) {
		json_print(row);
		return;
	}
	if (call->options[OPT_CSV]) {
		put_csv_line(columns, NULL);
		put_csv_line(columns, row);
		return;
	}
	for (const struct column *column = columns; column->key; column++)
		if (column->title && strlen(column->title) > width)
			width = strlen(column->title);
	for (const struct column *column = columns; column->key; column++) {
		char cell[CELL_SIZE];

		if (!column->title || (!value_at(row, column->key) && column->style != STYLE_STATE))
			continue;
		format_cell(cell, column, row);
		printf("%-*s", (int)(width + GAP), column->title);
		put_cell(cell, column->style);
		putchar('\n');
	}
}

int buffer_print(struct buffer *buffer, int result)
{
	char *text = buffer_close(buffer);

	if (result >= 0)
		fputs(text, stdout);
	free(text);
	return result;
}
