/* max_size is shared out as follows. The write-ahead log may take an eighth. It is emptied before
 * it lacks room for the largest transaction, and a larger transaction is rolled back. SQLite
 * refuses to grow the file beyond the rest. Data is evicted early enough to leave room for a
 * transaction. */
#include "history/writer.h"

#include <stdlib.h>

#include "history/drops.h"
#include "history/events.h"
#include "history/segments.h"
#include "util/alloc.h"

#define PAGE_SIZE 4096
#define LARGEST_LOG ((int64_t)32 << 20)

/* The pages that a transaction has changed stay in memory, so it ends early at this size. */
#define COMFORTABLE_TRANSACTION ((int64_t)1 << 20)

static int64_t log_size(const struct history_writer *writer)
{
	return writer->max_size / 8 < LARGEST_LOG ? writer->max_size / 8 : LARGEST_LOG;
}

/* Of the log's other quarter, half holds earlier transactions. The rest is for its index, and for
 * pages that a commit adds. */
static int64_t largest_transaction(const struct history_writer *writer)
{
	return log_size(writer) / 4 * 3;
}

static int on_commit(void *context, UNUSED sqlite3 *db, UNUSED const char *name, int pages)
{
	struct history_writer *writer = context;

	writer->is_log_full = (int64_t)pages * PAGE_SIZE > log_size(writer) / 8;
	return SQLITE_OK;
}

static int64_t most_pages(const struct history_writer *writer)
{
	return (writer->max_size - log_size(writer)) / PAGE_SIZE;
}

static int64_t pragma(struct history_file *file, const char *sql)
{
	return file_number(file, file_start(file, sql, NULL, 0));
}

static void run(struct history_file *file, const char *sql)
{
	if (!file->rc)
		file_note(file, database_run(&file->database, sql));
}

/* At least the size that the transaction will have in the log. */
static int64_t cache_size(const struct history_writer *writer)
{
	int used = 0;
	int unused;

	sqlite3_db_release_memory(writer->file.database.db);
	sqlite3_db_status(writer->file.database.db, SQLITE_DBSTATUS_CACHE_USED, &used, &unused, 0);
	return used;
}

static void empty_log(struct history_writer *writer)
{
	struct history_file *file = &writer->file;

	if (!file->rc && writer->is_log_full)
		file_note(file, sqlite3_wal_checkpoint_v2(file->database.db, NULL,
							  SQLITE_CHECKPOINT_RESTART, NULL, NULL));
	writer->is_log_full &= file->rc != SQLITE_OK;
}

static void begin(struct history_writer *writer)
{
	empty_log(writer);
	run(&writer->file, "BEGIN IMMEDIATE");
}

static void commit(struct history_writer *writer, int64_t serial)
{
	struct history_file *file = &writer->file;

	if (cache_size(writer) > largest_transaction(writer))
		file_fail(file, SQLITE_TOOBIG, "max_size is too small for this many ports");
	run(file, "COMMIT");
	if (!file->rc)
		writer->written = serial;
	sqlite3_db_release_memory(file->database.db);
}

static bool is_large(const struct history_writer *writer)
{
	int64_t size = cache_size(writer);

	return size > COMFORTABLE_TRANSACTION || size > largest_transaction(writer) / 2;
}

static void commit_if_large(struct history_writer *writer, int64_t serial)
{
	if (!is_large(writer))
		return;
	commit(writer, serial);
	begin(writer);
}

static bool lacks_room(struct history_writer *writer)
{
	struct history_file *file = &writer->file;

	return pragma(file, "PRAGMA page_count") - pragma(file, "PRAGMA freelist_count") >
	       most_pages(writer) - log_size(writer) / PAGE_SIZE;
}

static bool tidy_once(struct history_writer *writer, int64_t date)
{
	struct history_file *file = &writer->file;

	return retention_expire(file, writer->trusted.date) ||
	       (lacks_room(writer) && retention_evict(file)) || retention_roll_up(file, date);
}

/* Pages that are freed and used again in one transaction are written only once. */
static void tidy(struct history_writer *writer, const struct history_batch *next, int64_t serial)
{
	trusted_date_advance(&writer->trusted, next->made_at, next->made_at_wall);
	while (tidy_once(writer, next->made_at_wall) && !writer->file.rc)
		commit_if_large(writer, serial);
}

/* Each row of the sheet follows two varints: its GUID and its size. */
static void insert_baselines(struct history_file *file, const struct source_baselines *saved)
{
	const struct encoded_sheet *sheet = &saved->sheet;
	struct strbuf data = { 0 };

	if (!sheet->count)
		return;
	for (const struct encoded_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
		varint_add(&data, row->guid);
		varint_add(&data, row->size);
		strbuf_add(&data, sheet->bytes.start + row->offset, row->size);
	}

	sqlite3_stmt *insert =
		file_start(file, "INSERT INTO baselines VALUES (NULL, ?, ?, ?)", NULL, 0);

	sqlite3_bind_text(insert, 1, saved->source, -1, SQLITE_STATIC);
	file_bind_bytes(insert, 2, encoded_sample(sheet));
	sqlite3_bind_blob(insert, 3, data.start, (int)data.length, SQLITE_STATIC);
	file_number(file, insert);
	free(data.start);
}

static bool restore_baselines(struct baselines *baselines, struct bytes sample, struct bytes data)
{
	struct decoder decoder;
	bool is_sound = decoder_start(&decoder, KIND_BASELINES, sample);

	while (is_sound && data.from < data.end) {
		uint64_t guid;
		struct bytes row;

		is_sound = varint_read(&data, &guid) && bytes_split(&data, &row) &&
			   decode_row(&decoder, guid, row, baselines_restore, baselines);
	}
	return is_sound;
}

static void insert_batch(struct history_writer *writer, const struct history_batch *batch)
{
	struct history_file *file = &writer->file;

	for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++)
		segment_insert(file, &(struct segment){ .kind = kind, .start = batch->minute },
			       &batch->sheets[kind], false);
	for (const struct span *span = batch->spans; span < batch->spans + batch->span_count;
	     span++) {
		sqlite3_stmt *insert =
			FILE_START(file, "REPLACE INTO spans VALUES (?, ?, ?, ?)",
				   span->period.since, span->period.until, span->is_subnet);

		sqlite3_bind_text(insert, 4, span->source, -1, SQLITE_STATIC);
		file_number(file, insert);
	}
	if (batch->has_all_baselines)
		run(file, "DELETE FROM baselines");
	for (size_t i = 0; i < batch->baseline_count; i++)
		insert_baselines(file, &batch->baselines[i]);
	for (size_t i = 0; i < batch->event_count; i++)
		event_insert(file, &batch->events[i]);
	for (size_t i = 0; i < batch->drop_count; i++)
		drop_insert(file, &batch->drops[i]);
	FILE_RUN(file, "UPDATE progress SET run = ?, serial = ?, was_last = ?, trusted_date = ?",
		 writer->run, batch->serial, batch->is_last, writer->trusted.date);
}

static void limit_size(struct history_writer *writer)
{
	char *sql = xasprintf("PRAGMA max_page_count = %" PRId64
			      "; PRAGMA journal_size_limit = %" PRId64,
			      most_pages(writer), log_size(writer) / 8 * 7);

	run(&writer->file, sql);
	free(sql);
}

/* For a max_size that has been lowered. SQLite's auto_vacuum could shrink the file without a copy,
 * but its maps of pages would add to every write. */
static void shrink(struct history_writer *writer)
{
	struct history_file *file = &writer->file;

	if (pragma(file, "PRAGMA page_count") <= most_pages(writer) || lacks_room(writer))
		return;
	run(file, "PRAGMA cache_spill = ON; PRAGMA temp_store = FILE; VACUUM");
	database_run(&file->database, "PRAGMA cache_spill = OFF; PRAGMA temp_store = MEMORY;"
				      " PRAGMA wal_checkpoint(TRUNCATE)");
}

/* Rolls back after a failure, and clears it. Returns 0 or -1. */
static int conclude(struct history_writer *writer, struct error *error)
{
	struct history_file *file = &writer->file;
	int rc = file->rc;

	if (!rc)
		return 0;
	*error = file->failure;
	file->rc = SQLITE_OK;
	file_drop_statements(file);
	database_run(&file->database, "ROLLBACK");
	/* SQLITE_ERROR is a missing table or column, and a constraint fails only on a bad index. */
	if (rc == SQLITE_CORRUPT || rc == SQLITE_NOTADB || rc == SQLITE_ERROR ||
	    rc == SQLITE_CONSTRAINT)
		history_writer_discard(writer);
	return -1;
}

int history_writer_write(struct history_writer *writer, const struct history_batch *const *batches,
			 size_t count, struct error *error)
{
	struct history_file *file = &writer->file;
	int64_t serial = writer->written;
	size_t i = 0;

	limit_size(writer);
	begin(writer);
	for (; i < count && !file->rc; i++) {
		commit_if_large(writer, serial);
		tidy(writer, batches[i], serial);
		insert_batch(writer, batches[i]);
		serial = batches[i]->serial;
	}
	commit(writer, serial);
	shrink(writer);
	if (file->rc == SQLITE_TOOBIG)
		writer->written = serial;
	return conclude(writer, error);
}

static void restore(struct history_file *file, struct recorder *recorder)
{
	sqlite3_stmt *row =
		file_start(file, "SELECT source, sample, data FROM baselines ORDER BY id", NULL, 0);

	while (file_next(file, row))
		if (!restore_baselines(&recorder_source(recorder, file_text(row, 0))->baselines,
				       file_bytes(row, 1), file_bytes(row, 2)))
			file_fail_on_record(file);
	row = file_start(file, "SELECT source, max(until) FROM spans GROUP BY source", NULL, 0);
	while (file_next(file, row))
		recorder_source(recorder, file_text(row, 0))->baselines.read_until =
			sqlite3_column_int64(row, 1);
	if (!pragma(file, "SELECT was_last FROM progress"))
		for (size_t i = 0; i < recorder->source_count; i++)
			baselines_forget_traffic(&recorder->sources[i]->baselines);
	events_restore_open(file, recorder);
	if (file->rc)
		recorder_clear(recorder);
}

int history_writer_open(struct history_writer *writer, struct recorder *recorder,
			struct error *error)
{
	struct history_file *file = &writer->file;

	if (history_writer_is_open(writer))
		return 0;
	if (database_open(&file->database, &history_format, writer->path, error) < 0 ||
	    !file->database.is_ready) {
		file_close(file);
		return -1;
	}
	writer->is_log_full = true;
	sqlite3_wal_hook(file->database.db, on_commit, writer);
	writer->trusted =
		(struct trusted_date){ .date = pragma(file, "SELECT trusted_date FROM progress") %
					       END_OF_TIME };
	if (!writer->trusted.date)
		writer->trusted.date = clock_to_wall(clock_now());
	if (recorder)
		restore(file, recorder);
	return conclude(writer, error);
}

bool history_writer_is_open(const struct history_writer *writer)
{
	return writer->file.database.is_ready;
}

void history_writer_discard(struct history_writer *writer)
{
	struct error unused; /* the next open fails for the same reason */

	file_drop_statements(&writer->file);
	if (history_writer_is_open(writer))
		database_set_aside(&writer->file.database, &unused);
	file_close(&writer->file);
}

void history_writer_close(struct history_writer *writer)
{
	file_close(&writer->file);
}
