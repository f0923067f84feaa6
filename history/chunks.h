/* The rows of a segment in history.db. They are stored in the order of their devices' ids, in
 * chunks of a few pages, which SQLite packs without waste. A chunk's key is its segment's id and
 * then its first device's, so a new segment is appended, whatever its time. */
#ifndef IBMOND_HISTORY_CHUNKS_H
#define IBMOND_HISTORY_CHUNKS_H

#include "history/encoding.h"
#include "history/file.h"

/* A chip or a chassis. Only the table of devices has GUIDs. */
struct device {
	int64_t id;
	uint64_t guid;
};

struct device_list {
	struct device *items; /* by id; the caller frees them */
	size_t count;
};

/* Those of these GUIDs that have ever had a row, or with NULL all that have. */
struct device_list devices_find(struct history_file *file, const uint64_t *guids, size_t count);

void chunks_insert(struct history_file *file, int64_t segment, const struct encoded_sheet *sheet);
void chunks_delete(struct history_file *file, int64_t segment);

/* Calls take for each record of these devices. */
void chunks_read(struct history_file *file, int64_t segment, const struct decoder *decoder,
		 struct device_list devices, record_fn *take, void *context);

#endif
