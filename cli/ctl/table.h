/* Rows for a terminal, as JSON or as CSV. A row is a flat object, which is what --json prints, so
 * all three forms have the same names. What is unknown is "-", null or an empty field. */
#ifndef IBMOND_CLI_CTL_TABLE_H
#define IBMOND_CLI_CTL_TABLE_H

#include "cli/ctl/call.h"
#include "cli/ctl/value.h"
#include "util/buffer.h"

/* How a value looks on a terminal. JSON and CSV have it as it is. */
enum style {
	STYLE_TEXT,
	STYLE_STATE, /* a word such as Critical or Up, which has a colour */
	STYLE_NUMBER,
	STYLE_PERCENT,
	STYLE_BIT_RATE,
	STYLE_TIME, /* shown in the local zone */
	STYLE_GUID, /* 16 hex digits in all forms */
};

struct column {
	const char *key;   /* NULL ends a list */
	const char *title; /* NULL keeps it to JSON and CSV */
	const char *path;  /* in the resource that a row is made from; NULL to set it by hand */
	enum style style;
};

/* The caller drops it. */
json_t *row_new(const struct column *columns, const json_t *resource);

/* Adds such a row to an array, and returns it, borrowed. */
json_t *row_add(json_t *rows, const struct column *columns, const json_t *resource);

/* Takes over value, which may be NULL. */
void row_set(json_t *row, const char *key, json_t *value);

/* The Severity of an alarm as users know it, where Redfish calls a notice OK. */
const char *severity_of(const json_t *alarm);

/* Stable, so that a second sort keeps the first one's order among equals. */
typedef int row_order_fn(const json_t *a, const json_t *b);
void rows_sort(json_t *rows, row_order_fn *order);

bool prints_text(const struct call *call);

/* On a terminal, if_empty stands for a table without rows. */
void table_print(const struct call *call, const struct column *columns, const json_t *rows,
		 const char *if_empty);

/* One row, on a terminal with a line for each value that is known. */
void record_print(const struct call *call, const struct column *columns, const json_t *row);

/* A row of a table without end: JSON on one line, or text in columns of those widths. A NULL row
 * is the heading. */
void line_print(const struct call *call, const struct column *columns, const json_t *row,
		const size_t *widths);

void json_print(const json_t *value);

/* Closes the buffer, and prints it unless result is a failure: half a file is worse than none.
 * Returns result. */
int buffer_print(struct buffer *buffer, int result);

#endif
