#include "agent/config/cabling_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/files/textfile.h"
#include "util/text.h"

#define MOST_CELLS 256
#define MOST_ROWS 262144
#define SEPARATORS ",;\t|"

enum column {
	COLUMN_DEVICE,
	COLUMN_PORT,
	COLUMN_PEER,
	COLUMN_PEER_PORT,
	COLUMN_RATE, /* the only one that may be left out */
	COLUMN_COUNT
};

static const char *const column_names[COLUMN_COUNT] = { "Device", "Port", "Peer", "Peer Port",
							"Rate" };

/* The names of whole links, and their rates in Gb/s as ibstat gives them. */
static const struct {
	const char *word;
	uint8_t lanes, speed;
} rate_words[] = {
	{ "10", 4, SPEED_SDR },     { "20", 4, SPEED_DDR },     { "40", 4, SPEED_QDR },
	{ "56", 4, SPEED_FDR },     { "100", 4, SPEED_EDR },    { "200", 4, SPEED_HDR },
	{ "400", 4, SPEED_NDR },    { "800", 4, SPEED_XDR },    { "hdr100", 2, SPEED_HDR },
	{ "hdr200", 4, SPEED_HDR }, { "ndr200", 2, SPEED_NDR }, { "ndr400", 4, SPEED_NDR },
};

struct table {
	struct textfile file;
	char separator;                 /* 0 until the header is found */
	size_t positions[COLUMN_COUNT]; /* MOST_CELLS for a column that it lacks */
	struct map rows_by_port;        /* 1 plus the row's index */
};

struct cells {
	char *items[MOST_CELLS + 1]; /* "" beyond the last */
	bool has_open_quote;
};

/* Cuts the line into cells, in place, and takes their quotes off. */
static void split(char *line, char separator, struct cells *cells)
{
	static char nothing[] = "";

	cells->has_open_quote = false;
	for (size_t i = 0; i <= MOST_CELLS; i++)
		cells->items[i] = nothing;
	for (size_t count = 0; line && count < MOST_CELLS; count++) {
		char *cell = line + strspn(line, " ");
		char *out = cell;
		bool is_quoted = *cell == '"';
		char *in = cell + is_quoted;

		for (; *in && (is_quoted || *in != separator); in++) {
			if (is_quoted && *in == '"' && in[1] != '"')
				is_quoted = false;
			else
				*out++ = *(in += is_quoted && *in == '"');
		}
		cells->has_open_quote |= is_quoted;
		line = *in ? in + 1 : NULL;
		*out = '\0';
		cells->items[count] = text_trim(cell);
	}
}

/* Only the letters and digits, in lower case. Returns key. */
static char *plain(const char *text, char key[NAME_SIZE])
{
	size_t length = 0;

	for (; *text && length < NAME_SIZE - 1; text++)
		if (isalnum((unsigned char)*text))
			key[length++] = (char)tolower((unsigned char)*text);
	key[length] = '\0';
	return key;
}

static bool is_heading(const char *cell, enum column column)
{
	char given[NAME_SIZE], wanted[NAME_SIZE];

	return !strcmp(plain(cell, given), plain(column_names[column], wanted));
}

/* Returns 1 if the line is not the header. */
static int take_header(struct table *table, char separator, struct error *error)
{
	char *copy = xstrdup(table->file.untrimmed);
	size_t counts[COLUMN_COUNT] = { 0 };
	struct cells cells;
	int rc = 0;

	split(copy, separator, &cells);
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		table->positions[column] = MOST_CELLS;
		for (size_t i = 0; i < MOST_CELLS; i++) {
			if (cells.items[i][0] && is_heading(cells.items[i], column)) {
				table->positions[column] = i;
				counts[column]++;
			}
		}
		rc |= !counts[column] && column != COLUMN_RATE;
	}
	free(copy);
	for (enum column column = 0; !rc && column < COLUMN_COUNT; column++)
		if (counts[column] > 1)
			rc = textfile_error(&table->file, error, "two columns are called %s",
					    column_names[column]);
	if (!rc)
		table->separator = separator;
	return rc;
}

/* A spreadsheet may write a whole number with decimals. */
static void drop_zero_decimals(char *cell)
{
	char *end = cell + strspn(cell, "0123456789");

	if (end != cell && (*end == '.' || *end == ',') && end[1] == '0' &&
	    !end[1 + strspn(end + 1, "0")] && strlen(end) <= strlen(".00"))
		*end = '\0';
}

/* "4xNDR", "NDR", "HDR100", "400" or "400 Gb/s". */
static bool parse_rate(const char *cell, struct plan_row *row)
{
	static const char *const units[] = { "", "g", "gb", "gbs", "gbps", "gbits", "gbsec" };
	char key[NAME_SIZE], name[NAME_SIZE];
	char *rest;
	unsigned long lanes = strtoul(plain(cell, key), &rest, 10);
	bool has_lanes = *rest == 'x' && rest != key;

	if (strpbrk(cell, ".,"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(rate_words); i++) {
		for (size_t u = 0; u < ARRAY_SIZE(units); u++) {
			text_format(name, sizeof(name), "%s%s", rate_words[i].word, units[u]);
			if (!strcmp(name, key)) {
				row->lanes = rate_words[i].lanes;
				row->speed = rate_words[i].speed;
			}
		}
	}
	for (enum link_speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++) {
		if (!strcasecmp(speed_names[speed], has_lanes ? rest + 1 : key) &&
		    lanes <= UINT8_MAX) {
			row->lanes = has_lanes ? lanes : 4;
			row->speed = speed;
		}
	}
	return !cell[0] || (row->lanes && row->lanes <= 12);
}

static uint64_t port_key(const struct plan_row *row, unsigned end)
{
	char *key = xasprintf("%s\n%s", row->devices[end], row->ports[end]);

	for (char *letter = key; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);

	uint64_t hash = text_hash(key);

	free(key);
	return hash;
}

/* A plan may list each cable from both its ends. */
static int check_ports(struct table *table, const struct cabling_plan *plan, struct error *error)
{
	const struct plan_row *row = &plan->rows[plan->row_count - 1];

	for (unsigned end = 0; end < 2; end++) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): a number, since the rows move */
		void *number = (void *)(uintptr_t)plan->row_count;
		uintptr_t found =
			(uintptr_t)map_put(&table->rows_by_port, port_key(row, end), number);
		const struct plan_row *earlier = found ? &plan->rows[found - 1] : NULL;

		if (earlier && (earlier == row || port_key(earlier, 0) != port_key(row, 1) ||
				port_key(earlier, 1) != port_key(row, 0)))
			return textfile_error(&table->file, error,
					      "\"%s\", port \"%s\" is used in row %u too",
					      row->devices[end], row->ports[end], earlier->line);
	}
	return 0;
}

/* ibmonctl's CSV has an apostrophe before what a spreadsheet would take for a formula. */
static char *own_copy(const char *cell)
{
	char clean[NAME_SIZE];

	text_copy(clean, sizeof(clean), cell + (cell[0] == '\'' && cell[1]));
	return xstrdup(clean);
}

static int take_row(struct table *table, struct cabling_plan *plan, struct error *error)
{
	const char *oddity = textfile_oddity(table->file.untrimmed, ODD_ENCODING);
	struct plan_row row = { .line = table->file.line };
	char *values[COLUMN_COUNT];
	struct cells cells;

	split(table->file.untrimmed, table->separator, &cells);
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		values[column] = cells.items[table->positions[column]];
	if (cells.has_open_quote)
		return textfile_error(
			&table->file, error,
			"a quote is not closed; take the line breaks out of this row's cells");
	/* An empty row, a note, a port that stays free, or the header again. */
	if ((!values[COLUMN_PEER][0] && !values[COLUMN_PEER_PORT][0]) ||
	    (is_heading(values[COLUMN_DEVICE], COLUMN_DEVICE) &&
	     is_heading(values[COLUMN_PORT], COLUMN_PORT)))
		return 0;
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		if (column != COLUMN_DEVICE && column != COLUMN_PEER)
			drop_zero_decimals(values[column]);
		if (!values[column][0] && column != COLUMN_RATE)
			return textfile_error(&table->file, error, "the cell under %s is empty",
					      column_names[column]);
		if (oddity && textfile_oddity(values[column], ODD_ENCODING))
			return textfile_error(&table->file, error,
					      "the cell under %s cannot be read",
					      column_names[column]);
	}
	if (!parse_rate(values[COLUMN_RATE], &row))
		return textfile_error(&table->file, error,
				      "\"%s\" is not a rate such as 4xNDR, HDR100 or 400",
				      values[COLUMN_RATE]);
	if (plan->row_count == MOST_ROWS)
		return textfile_error(&table->file, error, "too many rows: the limit is %d",
				      MOST_ROWS);
	for (unsigned end = 0; end < 2; end++) {
		row.devices[end] = own_copy(values[end ? COLUMN_PEER : COLUMN_DEVICE]);
		row.ports[end] = own_copy(values[end ? COLUMN_PEER_PORT : COLUMN_PORT]);
	}
	*ARRAY_APPEND(plan->rows, plan->row_count) = row;
	return check_ports(table, plan, error);
}

int cabling_table_read(const char *path, struct cabling_plan *plan, struct error *error)
{
	struct table table = { 0 };
	int rc = 1;

	if (textfile_open(&table.file, path, error) < 0)
		return -1;
	for (const char *line; rc > 0 && (line = textfile_next(&table.file));)
		for (const char *next = strcasestr(line, "peer") ? SEPARATORS : ""; rc > 0 && *next;
		     next++)
			rc = take_header(&table, *next, error);
	while (!rc && textfile_next(&table.file))
		rc = take_row(&table, plan, error);
	if (!rc && !plan->row_count)
		rc = error_set(error, "%s lists no link under its header", path);
	map_clear(&table.rows_by_port, NULL);
	textfile_close(&table.file);
	return rc;
}
