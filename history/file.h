/* The tables of history.db, and a connection to it. One thread at a time uses a connection.
 *
 * A failure sticks: after it, statements do nothing and give no rows, until the transaction ends.
 * Code that uses the file thus checks only once, at the end. */
#ifndef IBMOND_HISTORY_FILE_H
#define IBMOND_HISTORY_FILE_H

#include "history/encoding.h"
#include "util/files/database.h"
#include "util/map.h"

extern const struct database_format history_format;

struct history_file {
	struct database database;
	struct map statements; /* by the address of their text */
	int rc;                /* SQLite's code for the first failure */
	struct error failure;
};

/* Opens a connection that only reads, within one transaction. Close it even after a failure. */
void file_open_reading(struct history_file *file, const char *path);

/* Leaves rc and failure as they are. */
void file_close(struct history_file *file);
void file_drop_statements(struct history_file *file);

/* Notes the result of a call to SQLite. */
void file_note(struct history_file *file, int rc);

/* Notes a failure that SQLite has not seen. */
void file_fail(struct history_file *file, int rc, const char *cause);
void file_fail_on_record(struct history_file *file);

/* Starts a statement with numbers for its first parameters. The text must be a literal. A statement
 * may be started again at any time, which ends its earlier use. NULL after a failure. */
sqlite3_stmt *file_start(struct history_file *file, const char *sql, const int64_t *numbers,
			 size_t count);

#define FILE_START(file, sql, ...)                                                                 \
	file_start(file, sql, (const int64_t[]){ __VA_ARGS__ },                                    \
		   sizeof((const int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t))

/* Moves to the next row. False at the end, and after a failure. */
bool file_next(struct history_file *file, sqlite3_stmt *statement);

/* Runs a statement for its first row, whose first count columns go to values. False if there is
 * none. */
bool file_row(struct history_file *file, sqlite3_stmt *statement, int64_t *values, int count);

/* The first column of a statement's first row, or 0. */
int64_t file_number(struct history_file *file, sqlite3_stmt *statement);

#define FILE_RUN(file, sql, ...) file_number(file, FILE_START(file, sql, __VA_ARGS__))

/* Whether the last statement that wrote has succeeded and changed anything. */
bool file_changed_rows(const struct history_file *file);

/* Never NULL. */
const char *file_text(sqlite3_stmt *row, int column);
struct bytes file_bytes(sqlite3_stmt *row, int column);

/* The bytes must last until the statement has run. */
void file_bind_bytes(sqlite3_stmt *statement, int parameter, struct bytes bytes);

#endif
