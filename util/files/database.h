/* Opens an SQLite file with a numbered format safely: a corrupt file is set aside, and a newer
 * format is refused. Every function may wait for the disk. One thread at a time uses a database.
 * Functions without a struct error return an SQLite result code. */
#ifndef IBMOND_UTIL_FILES_DATABASE_H
#define IBMOND_UTIL_FILES_DATABASE_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

struct database_format {
	const char *tag;  /* in the log */
	const char *loss; /* what the log says is lost with a corrupt file */
	int application_id;
	int latest;
	/* Each entry turns the format before it into the format of its number, up to latest. */
	const char *const *migrations;
	const char *open_pragmas;  /* run before anything is read; they must not write */
	const char *write_pragmas; /* run before the migrations */
	bool is_large; /* too large to check at each start, or to keep several corrupt copies of */
};

struct database {
	const struct database_format *schema;
	char *path;
	sqlite3 *db;
	int format;    /* 0 if it has no tables; the latest once it is ready */
	bool is_ours;  /* it has been opened, and no other daemon has it */
	bool is_ready; /* migrated and writable; false if the disk was full at the start */
};

/* Creates the file if need be, and migrates it. On a full disk it succeeds without is_ready. Close
 * the database even after a failure. Returns 0 or -1. */
int database_open(struct database *file, const struct database_format *schema, const char *path,
		  struct error *error);
void database_close(struct database *file);

/* Migrates the file, unless it is ready. Returns 0 or -1. */
int database_make_ready(struct database *file, struct error *error);

/* Closes the connection and renames the file, so that the next open makes a new one. */
int database_set_aside(struct database *file, struct error *error);

/* Fails if database_open() would certainly fail. Changes nothing, and is safe while a daemon runs.
 * A file that the caller may not read passes. Returns 0 or -1. */
int database_check(const struct database_format *schema, const char *path, struct error *error);

/* Why the last SQLite call failed, as "PATH: cause". */
void database_explain(const struct database *file, struct error *error);

/* Commits if rc is SQLITE_OK. Otherwise, or if that fails, explains why and rolls back. Returns the
 * result code. */
int database_end(const struct database *file, int rc, struct error *error);

int database_run(const struct database *file, const char *sql);

/* The first column of the first row, or 0. */
int database_number(const struct database *file, const char *sql, int64_t *value);

#endif
