#include "cli/check/rows.h"

#include "util/alloc.h"
#include "util/bytes.h"

struct row *rows_at(struct rows *rows, const oid *index, size_t length)
{
	size_t place = 0;

	/* In a walk, a column with gaps runs far ahead of the others, so any row may be wanted. */
	for (size_t end = rows->count; place < end;) {
		size_t middle = place + (end - place) / 2;
		struct row *tried = rows->items[middle];
		int order = snmp_oid_compare(tried->index, tried->index_length, index, length);

		if (order == 0)
			return tried;
		if (order < 0)
			place = middle + 1;
		else
			end = middle;
	}

	struct row *row = xcalloc(1, sizeof(*row));

	memcpy(row->index, index, length * sizeof(*index));
	row->index_length = length;
	rows->items = array_extend(rows->items, rows->count, sizeof(*rows->items));
	memmove(&rows->items[place + 1], &rows->items[place],
		(rows->count++ - place) * sizeof(*rows->items));
	return rows->items[place] = row;
}

struct row *rows_at_guid(struct rows *rows, uint64_t guid)
{
	oid index[GUID_OCTETS];

	for (size_t i = GUID_OCTETS; i > 0; guid >>= 8)
		index[--i] = (uint8_t)guid;
	return rows_at(rows, index, GUID_OCTETS);
}

void rows_free(struct rows *rows)
{
	for (size_t i = 0; i < rows->count; i++) {
		for (unsigned column = 0; column < COLUMN_LIMIT; column++)
			free(rows->items[i]->cells[column].octets);
		free(rows->items[i]);
	}
	free(rows->items);
	*rows = (struct rows){ 0 };
}

void row_store(struct row *row, unsigned column, const netsnmp_variable_list *binding)
{
	struct cell *cell = &row->cells[column];

	free(cell->octets);
	*cell = (struct cell){ 0 };
	if (binding->type == ASN_OCTET_STR) {
		cell->length = binding->val_len;
		cell->octets = xcalloc(cell->length + 1, 1);
		if (cell->length)
			memcpy(cell->octets, binding->val.string, cell->length);
	} else if (binding->type == ASN_INTEGER || binding->type == ASN_GAUGE ||
		   binding->type == ASN_TIMETICKS) {
		cell->is_number = true;
		cell->number = *binding->val.integer;
	}
}

bool row_has(const struct row *row, unsigned column)
{
	return row->cells[column].is_number || row->cells[column].octets;
}

long row_number(const struct row *row, unsigned column)
{
	return row->cells[column].number;
}

const char *row_text(const struct row *row, unsigned column)
{
	return row->cells[column].octets ? row->cells[column].octets : "";
}

uint64_t row_guid(const struct row *row, unsigned column)
{
	const struct cell *cell = &row->cells[column];

	return cell->length == GUID_OCTETS ? get_be((uint8_t *)cell->octets, GUID_OCTETS) : 0;
}

bool row_bit(const struct row *row, unsigned column, unsigned bit)
{
	const struct cell *cell = &row->cells[column];

	return bit / 8 < cell->length && get_bits((uint8_t *)cell->octets, bit, 1);
}

uint64_t row_index_guid(const struct row *row)
{
	uint64_t guid = 0;

	for (size_t i = 0; i < row->index_length; i++)
		guid = guid << 8 | (uint8_t)row->index[i];
	return guid;
}
