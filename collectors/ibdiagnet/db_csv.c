#include "collectors/ibdiagnet/db_csv.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

#define START "START_"
#define END "END_"
#define INDEX "INDEX_TABLE"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define MOST_COLUMNS 1024
#define UNREAD_COUNTER (UINT64_MAX - 1)
#define ABSENT MOST_COLUMNS

struct field {
	char *start, *end;
};

struct row {
	const struct csv_section *section;
	size_t count;                         /* of the section's columns in the file */
	uint16_t places[MOST_WANTED_COLUMNS]; /* of each wanted column among those, or ABSENT */
	struct field fields[MOST_COLUMNS];
	struct error refusal; /* "" unless it is refused */
};

struct reading {
	struct lines *lines;
	const struct csv_format *format;
	uint64_t found; /* bit n: sections[n] was in the file */
	bool awaits_index;
	struct run *run;
	struct row row;
};

static const char *after(const char *line, const char *prefix)
{
	return strncmp(line, prefix, strlen(prefix)) ? NULL : line + strlen(prefix);
}

static bool is_blank(const char *line)
{
	return !line[strspn(line, " \t")];
}

/* ibdiagnet does not escape quotes. Text ends at the first quote that ends a field, or with
 * to_last_quote at the last such quote of the line. */
static char *closing_quote(char *text, bool to_last_quote)
{
	char *closing = NULL;

	for (char *quote = text; (quote = strchr(quote, '"')); quote++) {
		if (quote[1] != ',' && quote[1])
			continue;
		closing = quote;
		if (!to_last_quote)
			break;
	}
	return closing;
}

/* Finds the fields, and leaves the line as it is. Returns their number, which is above MOST_COLUMNS
 * if they do not fit, and 0 if a quote is not closed. */
static size_t split(struct row *row, char *next, bool to_last_quote)
{
	for (size_t count = 0; count < MOST_COLUMNS; count++) {
		struct field *field = &row->fields[count];

		while (*next == ' ')
			next++;
		if (*next == '"') {
			*field = (struct field){ next + 1, closing_quote(next + 1, to_last_quote) };
			if (!field->end)
				return 0;
			next = field->end + 1;
		} else {
			*field = (struct field){ next, strchrnul(next, ',') };
			next = field->end;
			while (field->end > field->start && field->end[-1] == ' ')
				field->end--;
		}
		if (!*next++)
			return count + 1;
	}
	return MOST_COLUMNS + 1;
}

static void terminate_fields(struct row *row)
{
	for (size_t i = 0; i < row->count; i++)
		*row->fields[i].end = '\0';
}

static uint16_t place_of(const struct row *row, const char *wanted)
{
	for (size_t i = 0; wanted && i < row->count; i++) {
		const char *name = row->fields[i].start;

		if (!strcasecmp(strcasecmp(name, "PortNumber") ? name : "PortNum", wanted))
			return i;
	}
	return ABSENT;
}

static void take_columns(struct row *row, char *line)
{
	const struct csv_section *section = row->section;

	row->count = split(row, line, false);
	if (row->count > MOST_COLUMNS) {
		row_refuse(row, "there are more than %d columns", MOST_COLUMNS);
		return;
	}
	terminate_fields(row);
	for (unsigned column = 0; column < section->column_count; column++) {
		row->places[column] = place_of(row, section->columns[column]);
		if (row->places[column] == ABSENT && column < section->needed_columns)
			row_refuse(row, "the column %s is missing", section->columns[column]);
	}
}

static void take_row(struct row *row, char *line, struct run *run)
{
	size_t count = split(row, line, false);

	/* Any host can put quotes and commas in its own description. */
	if (count != row->count && split(row, line, true) != row->count) {
		if (count)
			row_refuse(row, "the row has %zu fields, not %zu", count, row->count);
		else
			row_refuse(row, "a quote is not closed");
		return;
	}
	terminate_fields(row);
	row->section->take(run, row);
}

/* NULL for a section that is not wanted. */
static const struct csv_section *note_section(struct reading *reading, const char *name)
{
	reading->awaits_index &= strcmp(name, INDEX) != 0;
	for (size_t i = 0; i < reading->format->section_count; i++) {
		if (!strcmp(reading->format->sections[i]->name, name)) {
			reading->found |= (uint64_t)1 << i;
			return reading->format->sections[i];
		}
	}
	return NULL;
}

static int read_section(struct reading *reading, const char *name, struct error *error)
{
	struct lines *lines = reading->lines;
	struct row *row = &reading->row;
	bool has_columns = false;
	char *line;
	int rc;

	row->section = note_section(reading, name);
	if (row->section && row->section->begin)
		row->section->begin(reading->run);
	while ((rc = lines_next(lines, &line, error)) > 0) {
		if (after(line, END) && !strcmp(after(line, END), name))
			return 0;
		if (lines->is_cut_short)
			break;
		if (after(line, START) && !line[strspn(line, NAME_CHARACTERS)])
			return lines_error(lines, error, END "%s is missing", name);
		if (!row->section || is_blank(line))
			continue;
		row->refusal.text[0] = '\0';
		if (has_columns)
			take_row(row, line, reading->run);
		else
			take_columns(row, line);
		if (row_is_refused(row) && !row->section->is_lenient)
			return lines_error(lines, error, "%s: %s", name, row->refusal.text);
		if (row_is_refused(row) && !has_columns)
			row->section = NULL;
		has_columns = true;
	}
	if (rc < 0)
		return -1;
	lines->is_cut_short = true;
	return lines_error(lines, error, "the file ends inside section %s", name);
}

static int check_end(struct reading *reading, struct error *error)
{
	const char *missing = reading->awaits_index ? INDEX : NULL;

	for (size_t i = reading->format->section_count; i-- > 0;)
		if (reading->format->sections[i]->is_needed && !(reading->found >> i & 1))
			missing = reading->format->sections[i]->name;
	reading->lines->is_cut_short = missing;
	return missing ? lines_error(reading->lines, error, "the file ends without section %s",
				     missing)
		       : 0;
}

static int read_sections(struct reading *reading, struct error *error)
{
	char *line;
	int rc;

	while ((rc = lines_next(reading->lines, &line, error)) > 0) {
		const char *started = after(line, START);
		char name[128];

		/* ibdiagnet announces its index first, and writes the index last. */
		reading->awaits_index |= after(line, INDEX_COMMENT) != NULL;
		if (*line == '#')
			reading->format->take_comment(reading->run, line);
		if (*line == '#' || is_blank(line))
			continue;
		if (!started || strlen(started) >= sizeof(name) ||
		    started[strspn(started, NAME_CHARACTERS)])
			return lines_error(reading->lines, error,
					   "expected the " START " line of a section of a db_csv");
		text_copy(name, sizeof(name), started);
		if (read_section(reading, name, error) < 0)
			return -1;
	}
	return rc < 0 ? -1 : check_end(reading, error);
}

int db_csv_read(struct lines *lines, const struct csv_format *format, struct run *run,
		struct error *error)
{
	struct reading reading = { .lines = lines, .format = format, .run = run };

	return read_sections(&reading, error);
}

const char *row_text(const struct row *row, unsigned column)
{
	const char *text =
		row->places[column] == ABSENT ? "" : row->fields[row->places[column]].start;

	return strcmp(text, "N/A") ? text : "";
}

uint64_t row_number(struct row *row, unsigned column, uint64_t most)
{
	static const char *const no_values[] = { "N/A", "NA", "-1", "ERR" };
	uint64_t number;

	if (row->places[column] == ABSENT)
		return NO_VALUE;

	const char *text = row->fields[row->places[column]].start;
	const char *name = row->section->columns[column];

	if (text_to_u64(text, 0, &number)) {
		if (number >= UNREAD_COUNTER)
			return NO_VALUE;
		if (number <= most)
			return number;
		row_refuse(row, "%s is above %" PRIu64, name, most);
		return NO_VALUE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(no_values); i++)
		if (!strcmp(text, no_values[i]))
			return NO_VALUE;
	row_refuse(row, "%s is not a number", name);
	return NO_VALUE;
}

uint64_t row_code(struct row *row, unsigned column, uint64_t most)
{
	uint64_t number = row_number(row, column, most);

	return number == NO_VALUE ? 0 : number;
}

uint64_t row_needed(struct row *row, unsigned column, uint64_t least, uint64_t most)
{
	uint64_t number;

	if (text_to_u64(row_text(row, column), 0, &number) && number >= least && number <= most)
		return number;
	row_refuse(row, "%s is not a number from %" PRIu64 " to %" PRIu64,
		   row->section->columns[column], least, most);
	return 0;
}

uint64_t row_guid(struct row *row, unsigned column)
{
	uint64_t guid;

	if (text_to_guid(row_text(row, column), &guid))
		return guid;
	row_refuse(row, "%s is not a GUID", row->section->columns[column]);
	return 0;
}

void row_refuse(struct row *row, const char *format, ...)
{
	va_list args;

	if (row_is_refused(row))
		return;
	va_start(args, format);
	vsnprintf(row->refusal.text, sizeof(row->refusal.text), format, args);
	va_end(args);
}

bool row_is_refused(const struct row *row)
{
	return row->refusal.text[0];
}
