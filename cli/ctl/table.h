/* Prints rows as a terminal table, JSON or CSV. A row is a flat JSON object, so all three forms use
 * the same names. An unknown value is "-", null or an empty field. */
#ifndef IBMOND_CLI_CTL_TABLE_H
#define IBMOND_CLI_CTL_TABLE_H

#include "cli/ctl/call.h"
#include "cli/ctl/value.h"
#include "util/buffer.h"

/* How a value is formatted on a terminal. JSON and CSV print it unchanged. */
enum style {
	STYLE_TEXT,
	STYLE_STATE, /* a word such as Critical or Up, which has a colour */
	STYLE_NUMBER,
	STYLE_PERCENT,
	STYLE_BIT_RATE,
	STYLE_DURATION, /* in seconds */
	STYLE_TIME,     /* shown in the local zone */
	STYLE_GUID,     /* 16 hex digits in all forms */
};

struct column {
	const char *key;   /* NULL ends a list */
	const char *title; /* NULL: only in JSON and CSV */
	const char *path;  /* of the value in the resource; NULL if set by hand */
	enum style style;
};

#define CELL_SIZE 1024

/* A value as a terminal shows it; "" if it is unknown. Returns cell. */
const char *cell_format(char cell[CELL_SIZE], enum style style, json_t *value);

/* Makes a row from a resource. The caller releases it. */
json_t *row_new(const struct column *columns, const json_t *resource);

/* Makes a row and appends it to rows. Returns a borrowed reference. */
json_t *row_add(json_t *rows, const struct column *columns, const json_t *resource);

/* Takes ownership of value, which may be NULL. */
void row_set(json_t *row, const char *key, json_t *value);

/* An alarm's severity in ibmond's terms. Redfish reports a notice as OK. */
const char *severity_of(const json_t *alarm);

/* Stable, so that a second sort keeps the first one's order among equals. */
typedef int row_order_fn(const json_t *a, const json_t *b);
void rows_sort(json_t *rows, row_order_fn *order);

bool prints_text(const struct call *call);

/* On a terminal, prints if_empty instead of a table without rows. */
void table_print(const struct call *call, const struct column *columns, const json_t *rows,
		 const char *if_empty);

/* Prints one row. On a terminal, each known value gets a line. */
void record_print(const struct call *call, const struct column *columns, const json_t *row);

/* Prints one row of a streamed table: JSON on one line, or text in columns of these widths. With
 * row NULL, prints the heading. */
void line_print(const struct call *call, const struct column *columns, const json_t *row,
		const size_t *widths);

void json_print(const json_t *value);

/* Closes the buffer and prints it, unless result is a failure, so that output is never partial.
 * Returns result. */
int buffer_print(struct buffer *buffer, int result);

#endif
