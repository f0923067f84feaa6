#include "history/file.h"

#include <stdlib.h>

#include "util/alloc.h"

#define FORMAT 1

/* How long a reader waits for a lock, which the writer holds only while it opens the file. */
#define READER_PATIENCE_MS 1000

/* A new file goes through all of them. To change the format, add an entry; never edit one that has
 * been released. Times are milliseconds since 1970. segments.h explains the first three tables. */
/* clang-format off */
static const char *const migrations[] = {
	[1] =
	"CREATE TABLE devices (id INTEGER PRIMARY KEY, guid INTEGER UNIQUE);"
	"CREATE TABLE segments (id INTEGER PRIMARY KEY, kind INTEGER, tier INTEGER, start INTEGER,"
	" sample BLOB, is_rolled_up INTEGER DEFAULT 0, is_thinned INTEGER DEFAULT 0);"
	"CREATE INDEX segments_by_time ON segments (kind, tier, start);"
	"CREATE INDEX segments_to_roll_up ON segments (tier, kind, start) WHERE is_rolled_up = 0;"
	"CREATE TABLE chunks (id INTEGER PRIMARY KEY, data BLOB);"
	/* A later row overrides an earlier one. */
	"CREATE TABLE baselines (id INTEGER PRIMARY KEY, source TEXT, sample BLOB, data BLOB);"
	"CREATE TABLE spans (since INTEGER, until INTEGER, is_subnet INTEGER, source TEXT,"
	" PRIMARY KEY (since, source)) WITHOUT ROWID;"
	"CREATE TABLE events (id INTEGER PRIMARY KEY, at INTEGER, raised_at INTEGER,"
	" ended_at INTEGER, kind INTEGER, sequence INTEGER, is_silenced INTEGER, alarm_id INTEGER,"
	" guid INTEGER, chassis INTEGER, peer_guid INTEGER, peer_chassis INTEGER,"
	" alarm TEXT);"
	"CREATE INDEX events_by_time ON events (at);"
	"CREATE INDEX raises_by_end ON events (ended_at, alarm_id, at) WHERE kind = 0;"
	"CREATE TABLE drops (guid INTEGER, port INTEGER, at INTEGER, local_code INTEGER,"
	" remote_code INTEGER, blame INTEGER, intent INTEGER, peer_guid INTEGER,"
	" peer_port INTEGER, serial TEXT);"
	"CREATE INDEX drops_by_port ON drops (guid, port, at);"
	"CREATE INDEX drops_by_time ON drops (at);"
	/* The last batch that was written. trusted_date is explained in retention.h. Before
	 * kept_since, some records or events have been dropped. */
	"CREATE TABLE progress (run INTEGER, serial INTEGER, was_last INTEGER,"
	" trusted_date INTEGER, kept_since INTEGER);"
	"INSERT INTO progress VALUES (0, 0, 0, 0, 0);",
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(migrations) == FORMAT + 1, "each format needs a migration");

const struct database_format history_format = {
	.tag = "history",
	.loss = "the history starts again",
	.application_id = 0x69626d68, /* "ibmh" */
	.latest = FORMAT,
	.migrations = migrations,
	.open_pragmas = "PRAGMA busy_timeout = 2000; PRAGMA cache_size = -384;"
			" PRAGMA temp_store = MEMORY",
	/* Without spilling, the log gets nothing before the commit, so its size is known by then.
	 */
	.write_pragmas = "PRAGMA page_size = 4096; PRAGMA auto_vacuum = NONE;"
			 " PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
			 " PRAGMA secure_delete = OFF; PRAGMA cache_spill = OFF;"
			 " PRAGMA wal_autocheckpoint = 0",
	.is_large = true,
};

void file_note(struct history_file *file, int rc)
{
	if (file->rc || rc == SQLITE_OK || rc == SQLITE_ROW || rc == SQLITE_DONE)
		return;
	file->rc = rc;
	database_explain(&file->database, &file->failure);
}

void file_fail(struct history_file *file, int rc, const char *cause)
{
	if (file->rc)
		return;
	file->rc = rc;
	error_format(&file->failure, "%s: %s", file->database.path, cause);
}

void file_fail_on_record(struct history_file *file)
{
	file_fail(file, SQLITE_CORRUPT, "a record is malformed");
}

void file_open_reading(struct history_file *file, const char *path)
{
	*file = (struct history_file){ .database = { .path = xstrdup(path) } };
	file_note(file, sqlite3_open_v2(path, &file->database.db,
					SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL));
	if (file->rc)
		return;
	sqlite3_busy_timeout(file->database.db, READER_PATIENCE_MS);
	file_note(file, database_run(&file->database, "PRAGMA temp_store = MEMORY; BEGIN"));
}

static void finalize(void *statement)
{
	sqlite3_finalize(statement);
}

void file_drop_statements(struct history_file *file)
{
	map_clear(&file->statements, finalize);
}

void file_close(struct history_file *file)
{
	file_drop_statements(file);
	database_close(&file->database);
	file->database = (struct database){ 0 };
}

sqlite3_stmt *file_start(struct history_file *file, const char *sql, const int64_t *numbers,
			 size_t count)
{
	sqlite3_stmt *statement = map_get(&file->statements, (uintptr_t)sql);

	if (!file->rc && !statement) {
		file_note(file, sqlite3_prepare_v2(file->database.db, sql, -1, &statement, NULL));
		if (statement)
			map_put(&file->statements, (uintptr_t)sql, statement);
	}
	if (file->rc)
		return NULL;
	sqlite3_reset(statement);
	for (size_t i = 0; i < count; i++)
		sqlite3_bind_int64(statement, (int)i + 1, numbers[i]);
	return statement;
}

bool file_next(struct history_file *file, sqlite3_stmt *statement)
{
	int rc = file->rc ? file->rc : sqlite3_step(statement);

	file_note(file, rc);
	return rc == SQLITE_ROW;
}

bool file_row(struct history_file *file, sqlite3_stmt *statement, int64_t *values, int count)
{
	bool has_row = file_next(file, statement);

	for (int i = 0; i < count; i++)
		values[i] = has_row ? sqlite3_column_int64(statement, i) : 0;
	sqlite3_reset(statement);
	return has_row;
}

int64_t file_number(struct history_file *file, sqlite3_stmt *statement)
{
	int64_t value;

	file_row(file, statement, &value, 1);
	return value;
}

bool file_changed_rows(const struct history_file *file)
{
	return !file->rc && sqlite3_changes(file->database.db);
}

const char *file_text(sqlite3_stmt *row, int column)
{
	const char *text = (const char *)sqlite3_column_text(row, column);

	return text ? text : "";
}

struct bytes file_bytes(sqlite3_stmt *row, int column)
{
	const uint8_t *start = sqlite3_column_blob(row, column);

	if (!start)
		start = (const uint8_t *)"";
	return (struct bytes){ start, start + sqlite3_column_bytes(row, column) };
}

void file_bind_bytes(sqlite3_stmt *statement, int parameter, struct bytes bytes)
{
	sqlite3_bind_blob(statement, parameter, bytes.from, (int)(bytes.end - bytes.from),
			  SQLITE_STATIC);
}
