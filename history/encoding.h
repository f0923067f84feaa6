/* The form in which sheets are stored. */
#ifndef IBMOND_HISTORY_ENCODING_H
#define IBMOND_HISTORY_ENCODING_H

#include "history/sheet.h"
#include "util/strbuf.h"

struct bytes {
	const uint8_t *from, *end;
};

/* All zeroes is an empty one. */
struct encoded_sheet {
	struct encoded_row {
		uint64_t guid;
		uint32_t offset, size; /* in bytes */
	} * rows;
	size_t count;
	size_t sample_size; /* the bytes start with a sample record, which each row needs */
	struct strbuf bytes;
};

struct encoded_sheet sheet_encode(const struct sheet *sheet);
void encoded_sheet_free(struct encoded_sheet *encoded);

struct bytes encoded_sample(const struct encoded_sheet *encoded);
struct bytes encoded_row(const struct encoded_sheet *encoded, size_t position);

struct decoder {
	enum record_kind kind;
	uint64_t sample[1 + MOST_FIELDS];
};

/* Both return false if the bytes are malformed. The second calls take for each record. */
bool decoder_start(struct decoder *decoder, enum record_kind kind, struct bytes sample);
bool decode_row(const struct decoder *decoder, uint64_t guid, struct bytes row, record_fn *take,
		void *context);

/* Seven bits to a byte, the lowest first. Reading advances the bytes. */
void varint_add(struct strbuf *buffer, uint64_t value);
bool varint_read(struct bytes *bytes, uint64_t *value);

/* Reads a varint, and takes that many bytes off the front. */
bool bytes_split(struct bytes *bytes, struct bytes *front);

#endif
