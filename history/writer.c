/* max_size is shared out as follows. The log may take an eighth: it is emptied after each
 * transaction, and a transaction that would not fit is rolled back. SQLite refuses to grow the file
 * beyond the rest. Data is evicted early enough to leave room in the file for one transaction. */
#include "history/writer.h"

#include <stdlib.h>

#include "history/events.h"
#include "history/segments.h"
#include "util/alloc.h"

#define PAGE_SIZE 4096
#define LARGEST_LOG ((int64_t)32 << 20)
#define PAGES_IN_A_STEP "32"

/* The pages that a transaction has changed stay in memory, so it ends early at this size. */
#define COMFORTABLE_TRANSACTION ((int64_t)1 << 20)

static int64_t log_size(const struct history_writer *writer)
{
	return writer->max_size / 8 < LARGEST_LOG ? writer->max_size / 8 : LARGEST_LOG;
}

/* The rest of the log's share is for its index, and for pages that a commit adds. */
static int64_t largest_transaction(const struct history_writer *writer)
{
	return log_size(writer) / 8 * 7;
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
	if (file->rc)
		return;
	writer->written = serial;
	writer->is_log_full = true;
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

/* Returns false if there is nothing to do. The file is too long if max_size has been lowered. */
static bool tidy_once(struct history_writer *writer, int64_t date)
{
	struct history_file *file = &writer->file;

	if (retention_expire(file, writer->trusted.date) ||
	    (lacks_room(writer) && retention_evict(file)))
		return true;
	if (pragma(file, "PRAGMA page_count") > most_pages(writer) &&
	    pragma(file, "PRAGMA freelist_count")) {
		int64_t before = pragma(file, "PRAGMA page_count");

		run(file, "PRAGMA incremental_vacuum(" PAGES_IN_A_STEP ")");
		if (pragma(file, "PRAGMA page_count") < before)
			return true;
	}
	return retention_roll_up(file, date);
}

/* Pages that are freed and used again in one transaction are written only once. */
static void tidy(struct history_writer *writer, const struct history_batch *next, int64_t serial)
{
	trusted_date_advance(&writer->trusted, next->made_at, next->made_at_wall);
	while (tidy_once(writer, next->made_at_wall) && !writer->file.rc)
		commit_if_large(writer, serial);
}

static void insert_baselines(struct history_file *file, const struct source_baselines *saved)
{
	const struct encoded_sheet *sheet = &saved->sheet;

	for (const struct encoded_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
		int64_t device = device_claim(file, row->guid);
		sqlite3_stmt *insert =
			FILE_START(file, "REPLACE INTO baselines VALUES (?, ?, ?)", device);

		sqlite3_bind_text(insert, 2, saved->source, -1, SQLITE_STATIC);
		sqlite3_bind_blob(insert, 3, sheet->bytes.start + row->offset, (int)row->size,
				  SQLITE_STATIC);
		file_number(file, insert);
	}
}

static void insert_batch(struct history_writer *writer, const struct history_batch *batch)
{
	struct history_file *file = &writer->file;

	for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++)
		if (batch->sheets[kind].count)
			segment_insert(file,
				       &(struct segment){ .kind = kind, .start = batch->minute },
				       &batch->sheets[kind], false);
	for (const struct span *span = batch->spans; span < batch->spans + batch->span_count;
	     span++) {
		sqlite3_stmt *insert =
			FILE_START(file, "REPLACE INTO spans VALUES (?, ?, ?, ?)",
				   span->period.since, span->period.until, span->is_subnet);

		sqlite3_bind_text(insert, 4, span->source, -1, SQLITE_STATIC);
		file_number(file, insert);
	}
	if (batch->is_last)
		run(file, "DELETE FROM baselines");
	for (size_t i = 0; i < batch->baseline_count; i++)
		insert_baselines(file, &batch->baselines[i]);
	for (size_t i = 0; i < batch->event_count; i++)
		event_insert(file, &batch->events[i]);
	FILE_RUN(file, "UPDATE progress SET run = ?, serial = ?, was_last = ?, trusted_date = ?",
		 writer->run, batch->serial, batch->is_last, writer->trusted.date);
}

static void limit_size(struct history_writer *writer)
{
	char *sql = xasprintf("PRAGMA max_page_count = %" PRId64
			      "; PRAGMA journal_size_limit = %" PRId64,
			      most_pages(writer), largest_transaction(writer));

	run(&writer->file, sql);
	free(sql);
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
	empty_log(writer);
	if (file->rc == SQLITE_TOOBIG)
		writer->written = serial;
	return conclude(writer, error);
}

static void restore(struct history_file *file, struct recorder *recorder)
{
	sqlite3_stmt *row = file_start(
		file, "SELECT source, guid, data FROM baselines JOIN devices ON id = device", NULL,
		0);

	while (file_next(file, row))
		row_read(file, row, 2, KIND_BASELINES, (uint64_t)sqlite3_column_int64(row, 1),
			 baselines_restore,
			 &recorder_source(recorder, file_text(row, 0))->baselines);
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
	writer->trusted =
		(struct trusted_date){ .date = pragma(file, "SELECT trusted_date FROM progress") %
					       END_OF_TIME };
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
