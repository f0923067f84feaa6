/* Records to rows and back. The caller holds the store's lock and the transaction. Those that
 * return an int return an SQLite result code. */
#ifndef IBMOND_AGENT_STORE_ROWS_H
#define IBMOND_AGENT_STORE_ROWS_H

#include <jansson.h>
#include <sqlite3.h>

#include "model/journal.h"
#include "model/record.h"

extern const char store_schema[];

/* store_rows.c: a source, its chips and its ports. */

int rows_restore(sqlite3 *db, struct ledger *ledger);

/* Writes the forgotten chips, the changed ones, and the ports that are at least this unsaved. */
int rows_save(sqlite3 *db, const struct ledger *ledger, enum unsaved level);

/* complete says that all that the ledger has published is on disk. */
int rows_save_source(sqlite3 *db, const struct ledger *ledger, bool complete);

/* store_alarms.c */

/* Its active alarms, and the events of its last commit. */
int rows_save_alarms(sqlite3 *db, const struct ledger *ledger);
void rows_restore_alarm(void *ledger, sqlite3_stmt *row);

/* The journal and the silences. */
int rows_restore_shared(sqlite3 *db, struct model *model);
int rows_save_silences(sqlite3 *db, const struct silence *silences, size_t count);

/* store_subscriptions.c */

/* Appends to the array. */
int rows_restore_subscriptions(sqlite3 *db, json_t *subscriptions);
int rows_save_subscriptions(sqlite3 *db, const json_t *subscriptions);

/* store_sql.c: what they all need. */

/* source, unless it is NULL, is bound to ?1. Whatever the result, finish() the statement. */
int prepare(sqlite3 *db, const char *source, const char *sql, sqlite3_stmt **statement);
int execute(sqlite3_stmt *statement);

/* Frees it, and returns rc. */
int finish(sqlite3_stmt *statement, int rc);

int for_each_row(sqlite3 *db, const char *source, const char *sql,
		 void (*take)(void *context, sqlite3_stmt *row), void *context);

void bind_numbers(sqlite3_stmt *statement, int first, const uint64_t *values, size_t count);

#define BIND_NUMBERS(statement, first, ...)                                                        \
	bind_numbers(statement, first, (const uint64_t[]){ __VA_ARGS__ },                          \
		     sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

uint64_t number_at(sqlite3_stmt *row, int column);
const char *text_at(sqlite3_stmt *row, int column);

/* Between a moment in the past, or "never", and milliseconds since 1970, or 0. */
uint64_t saved_time(msec_t moment);
msec_t restored_time(int64_t wall);
msec_t time_at(sqlite3_stmt *row, int column);

#endif
