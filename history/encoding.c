/* A record is a list of varints: a bit for each cell that differs from the record before it, and
 * those differences in zigzag form. A key is expected to be one more than the last. The first
 * record of a row is compared with the sheet's sample. Ports are much alike, so most cells cost
 * nothing. */
#include "history/encoding.h"

#include <stdlib.h>

#include "util/alloc.h"

#define LONGEST_VARINT 10
#define MOST_CELLS (1 + MOST_FIELDS)

_Static_assert(MOST_CELLS < 64, "each cell needs a bit");

static char *put_varint(char *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	return to;
}

void varint_add(struct strbuf *buffer, uint64_t value)
{
	const char *end = put_varint(strbuf_reserve(buffer, LONGEST_VARINT), value);

	buffer->length = (size_t)(end - buffer->start);
}

bool varint_read(struct bytes *bytes, uint64_t *value)
{
	uint64_t sum = 0;

	for (unsigned shift = 0; bytes->from < bytes->end && shift < 64; shift += 7) {
		uint8_t byte = *bytes->from++;

		sum |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80) {
			*value = sum;
			return true;
		}
	}
	return false;
}

bool bytes_split(struct bytes *bytes, struct bytes *front)
{
	uint64_t size;

	if (!varint_read(bytes, &size) || size > (size_t)(bytes->end - bytes->from))
		return false;
	*front = (struct bytes){ bytes->from, bytes->from + size };
	bytes->from = front->end;
	return true;
}

/* last holds the cells that are expected, and gets those that were written. */
static void encode_record(struct strbuf *bytes, enum record_kind kind, const uint64_t *record,
			  uint64_t last[MOST_CELLS])
{
	unsigned count = 1 + kind_fields(kind);
	uint64_t rounded = kind_rounded_fields(kind) << 1;
	char *to = strbuf_reserve(bytes, (size_t)(1 + count) * LONGEST_VARINT);
	uint64_t steps[MOST_CELLS];
	uint64_t changed = 0;

	for (unsigned i = 0; i < count; i++) {
		uint64_t cell = rounded >> i & 1 ? pack_real((double)record[i]) : record[i];

		steps[i] = cell - last[i];
		last[i] = cell;
		changed |= (uint64_t)(steps[i] != 0) << i;
	}
	to = put_varint(to, changed);
	for (; changed; changed &= changed - 1) {
		uint64_t step = steps[__builtin_ctzll(changed)];

		to = put_varint(to, step << 1 ^ -(step >> 63));
	}
	bytes->length = (size_t)(to - bytes->start);
}

struct encoded_sheet sheet_encode(const struct sheet *sheet)
{
	struct encoded_sheet encoded = { .rows = xcalloc(sheet->rows.count,
							 sizeof(*encoded.rows)) };
	size_t width = 1 + kind_fields(sheet->kind);
	uint64_t sample[MOST_CELLS] = { 0 };
	size_t cursor = 0;

	for (const struct row *row; (row = map_next(&sheet->rows, &cursor));) {
		uint64_t last[MOST_CELLS];

		if (!encoded.count) {
			encode_record(&encoded.bytes, sheet->kind, row->cells, sample);
			encoded.sample_size = encoded.bytes.length;
		}

		size_t start = encoded.bytes.length;

		memcpy(last, sample, sizeof(last));
		for (size_t i = 0; i < row->count; i++, last[0]++)
			encode_record(&encoded.bytes, sheet->kind, &row->cells[i * width], last);
		encoded.rows[encoded.count++] =
			(struct encoded_row){ row->guid, start, encoded.bytes.length - start };
	}
	return encoded;
}

void encoded_sheet_free(struct encoded_sheet *encoded)
{
	free(encoded->rows);
	free(encoded->bytes.start);
}

struct bytes encoded_sample(const struct encoded_sheet *encoded)
{
	const uint8_t *start = (const uint8_t *)encoded->bytes.start;

	return (struct bytes){ start, start + encoded->sample_size };
}

struct bytes encoded_row(const struct encoded_sheet *encoded, size_t position)
{
	const uint8_t *start =
		(const uint8_t *)encoded->bytes.start + encoded->rows[position].offset;

	return (struct bytes){ start, start + encoded->rows[position].size };
}

static bool decode_record(enum record_kind kind, struct bytes *bytes, uint64_t cells[MOST_CELLS])
{
	uint64_t changed;

	if (!varint_read(bytes, &changed) || changed >> (1 + kind_fields(kind)))
		return false;
	for (; changed; changed &= changed - 1) {
		uint64_t step;

		if (!varint_read(bytes, &step))
			return false;
		cells[__builtin_ctzll(changed)] += step >> 1 ^ -(step & 1);
	}
	return cells[0] && cells[0] <= UINT32_MAX;
}

bool decoder_start(struct decoder *decoder, enum record_kind kind, struct bytes sample)
{
	*decoder = (struct decoder){ .kind = kind };
	return decode_record(kind, &sample, decoder->sample);
}

static uint64_t unpack_count(uint64_t packed)
{
	double value = unpack_real(packed);

	return value >= 0 && value < 1e19 ? (uint64_t)value : 0;
}

bool decode_row(const struct decoder *decoder, uint64_t guid, struct bytes row, record_fn *take,
		void *context)
{
	uint64_t rounded = kind_rounded_fields(decoder->kind);
	size_t size = kind_fields(decoder->kind) * sizeof(uint64_t);
	uint64_t cells[MOST_CELLS];
	uint64_t fields[MOST_FIELDS];

	memcpy(cells, decoder->sample, sizeof(cells));
	for (; row.from < row.end; cells[0]++) {
		if (!decode_record(decoder->kind, &row, cells))
			return false;
		memcpy(fields, cells + 1, size);
		for (uint64_t left = rounded; left; left &= left - 1)
			fields[__builtin_ctzll(left)] = unpack_count(fields[__builtin_ctzll(left)]);
		take(context, guid, (uint32_t)cells[0], fields);
	}
	return true;
}
