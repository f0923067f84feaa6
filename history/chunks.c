/* In a chunk, each row follows two varints: how much its device's id exceeds the last, and its
 * size. */
#include "history/chunks.h"

#include <stdlib.h>

#include "util/alloc.h"

#define DEVICE_BITS 24
#define LAST_DEVICE ((1 << DEVICE_BITS) - 1)

/* Larger chunks waste less room, and make the query for one port slower. */
#define CHUNK_SIZE 12000

static int64_t chunk_id(int64_t segment, int64_t device)
{
	return (int64_t)((uint64_t)segment << DEVICE_BITS) | (device & LAST_DEVICE);
}

static int64_t device_find(struct history_file *file, uint64_t guid)
{
	return FILE_RUN(file, "SELECT id FROM devices WHERE guid = ?", (int64_t)guid);
}

static int64_t device_claim(struct history_file *file, uint64_t guid)
{
	int64_t id = device_find(file, guid);

	if (!id) {
		FILE_RUN(file, "INSERT INTO devices (guid) VALUES (?)", (int64_t)guid);
		id = sqlite3_last_insert_rowid(file->database.db);
	}
	if (id < 0 || id > LAST_DEVICE)
		file_fail(file, SQLITE_CORRUPT, "too many devices");
	return id;
}

/* Also for a struct placed_row. */
static int compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

struct device_list devices_find(struct history_file *file, const uint64_t *guids, size_t count)
{
	struct device_list list = { 0 };

	if (!guids) {
		sqlite3_stmt *row =
			file_start(file, "SELECT id, guid FROM devices ORDER BY id", NULL, 0);

		while (file_next(file, row))
			*ARRAY_APPEND(list.items, list.count) =
				(struct device){ sqlite3_column_int64(row, 0),
						 (uint64_t)sqlite3_column_int64(row, 1) };
		return list;
	}
	for (size_t i = 0; i < count; i++) {
		struct device device = { device_find(file, guids[i]), guids[i] };

		if (device.id)
			*ARRAY_APPEND(list.items, list.count) = device;
	}
	array_sort(list.items, list.count, sizeof(*list.items), compare_ids);
	return list;
}

struct placed_row {
	int64_t device;
	struct bytes bytes;
};

/* Returns how many of the rows it took. */
static size_t insert_chunk(struct history_file *file, int64_t segment,
			   const struct placed_row *rows, size_t count)
{
	struct strbuf chunk = { 0 };
	size_t taken = 0;

	for (int64_t last = rows->device; taken < count && chunk.length < CHUNK_SIZE; taken++) {
		size_t size = (size_t)(rows[taken].bytes.end - rows[taken].bytes.from);

		varint_add(&chunk, (uint64_t)(rows[taken].device - last));
		varint_add(&chunk, size);
		strbuf_add(&chunk, (const char *)rows[taken].bytes.from, size);
		last = rows[taken].device;
	}

	sqlite3_stmt *insert = FILE_START(file, "INSERT INTO chunks VALUES (?, ?)",
					  chunk_id(segment, rows->device));

	sqlite3_bind_blob(insert, 2, chunk.start, (int)chunk.length, SQLITE_STATIC);
	file_number(file, insert);
	free(chunk.start);
	return taken;
}

void chunks_insert(struct history_file *file, int64_t segment, const struct encoded_sheet *sheet)
{
	struct placed_row *rows = xcalloc(sheet->count, sizeof(*rows));

	for (size_t i = 0; i < sheet->count; i++)
		rows[i] = (struct placed_row){ device_claim(file, sheet->rows[i].guid),
					       encoded_row(sheet, i) };
	array_sort(rows, sheet->count, sizeof(*rows), compare_ids);
	for (size_t done = 0; done < sheet->count && !file->rc;)
		done += insert_chunk(file, segment, rows + done, sheet->count - done);
	free(rows);
}

void chunks_delete(struct history_file *file, int64_t segment)
{
	FILE_RUN(file, "DELETE FROM chunks WHERE id BETWEEN ? AND ?", chunk_id(segment, 0),
		 chunk_id(segment, LAST_DEVICE));
}

/* Moves past the devices before this id, and returns whether the next one has it. */
static bool skip_to(struct device_list *devices, int64_t id)
{
	size_t low = 0;

	for (size_t high = devices->count; low < high && devices->items[low].id < id;) {
		size_t middle = (low + high) / 2;

		if (devices->items[middle].id < id)
			low = middle + 1;
		else
			high = middle;
	}
	devices->items += low;
	devices->count -= low;
	return devices->count && devices->items->id == id;
}

/* Moves past the devices that the chunk has. False if it is malformed. */
static bool read_chunk(int64_t device, struct bytes chunk, const struct decoder *decoder,
		       struct device_list *devices, record_fn *take, void *context)
{
	while (chunk.from < chunk.end && devices->count) {
		uint64_t step;
		struct bytes row;

		if (!varint_read(&chunk, &step) || step > LAST_DEVICE || !bytes_split(&chunk, &row))
			return false;
		device += (int64_t)step;
		if (!skip_to(devices, device))
			continue;
		if (!decode_row(decoder, devices->items->guid, row, take, context))
			return false;
		devices->items++;
		devices->count--;
	}
	return true;
}

void chunks_read(struct history_file *file, int64_t segment, const struct decoder *decoder,
		 struct device_list devices, record_fn *take, void *context)
{
	if (!devices.count)
		return;

	/* From the chunk that would hold the first device to the one that would hold the last. */
	sqlite3_stmt *row =
		FILE_START(file,
			   "SELECT id, data FROM chunks WHERE id <= ?3 AND id >="
			   " coalesce((SELECT max(id) FROM chunks WHERE id BETWEEN ?1 AND ?2), ?2)",
			   chunk_id(segment, 0), chunk_id(segment, devices.items->id),
			   chunk_id(segment, devices.items[devices.count - 1].id));

	while (file_next(file, row))
		if (!read_chunk(sqlite3_column_int64(row, 0) & LAST_DEVICE, file_bytes(row, 1),
				decoder, &devices, take, context))
			file_fail_on_record(file);
}
