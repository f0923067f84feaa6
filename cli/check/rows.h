/* Rows of a table of IBMOND-MIB, as far as they have been read. */
#ifndef IBMOND_CLI_CHECK_ROWS_H
#define IBMOND_CLI_CHECK_ROWS_H

#include "cli/check/mib.h"
#include "util/snmp_client.h"

/* The longest index is a word of ibmondNameTable. */
#define INDEX_MAX 100

struct row {
	oid index[INDEX_MAX];
	size_t index_length;
	struct cell {
		bool is_number;
		long number;
		char *octets; /* terminated, or NULL */
		size_t length;
	} cells[COLUMN_LIMIT];
};

/* Sorted by index. A zeroed struct is an empty list. */
struct rows {
	struct row **items;
	size_t count;
};

/* Finds or adds the row. The list owns it. */
struct row *rows_at(struct rows *rows, const oid *index, size_t length);
struct row *rows_at_guid(struct rows *rows, uint64_t guid);
void rows_free(struct rows *rows);

/* A binding that has no value empties the cell. */
void row_store(struct row *row, unsigned column, const netsnmp_variable_list *binding);

bool row_has(const struct row *row, unsigned column);

/* For an absent cell, or one of another type, these return 0, "", 0 and false. The text is not
 * cleaned, so do not print it directly. */
long row_number(const struct row *row, unsigned column);
const char *row_text(const struct row *row, unsigned column);
uint64_t row_guid(const struct row *row, unsigned column);
bool row_bit(const struct row *row, unsigned column, unsigned bit);

uint64_t row_index_guid(const struct row *row);

#endif
