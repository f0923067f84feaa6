/* Converts between the model and rows of state.db. Saving only fills a batch, so it cannot fail.
 * Restoring reads the file, and returns an SQLite result code. */
#ifndef IBMOND_AGENT_STORE_ROWS_H
#define IBMOND_AGENT_STORE_ROWS_H

#include <jansson.h>

#include "agent/store/batch.h"
#include "model/model.h"
#include "model/snapshot/journal.h"
#include "model/ledger/record.h"

struct blob {
	const uint8_t *bytes;
	size_t size;
};

/* records.c */

int rows_restore(sqlite3 *db, int format, struct ledger *ledger);

/* Deletes forgotten chips. Saves changed chips and bays, the rows of ports whose unsaved is at
 * least level, and the other ports' unsaved counters. Returns how many ports that adds to
 * port_changes. */
size_t rows_save(struct batch *batch, struct ledger *ledger, enum unsaved level);

/* complete marks a clean stop: every total that the ledger has published is on disk. */
void rows_save_source(struct batch *batch, const struct ledger *ledger, bool complete);

/* ports.c */

void rows_save_port(struct batch *batch, struct port_record *port);
void rows_add_port_change(struct strbuf *changes, struct port_record *port);
void rows_restore_port(void *ledger, sqlite3_stmt *row);
void rows_restore_port_changes(void *ledger, sqlite3_stmt *row);

/* faults.c */
void rows_save_faults(struct batch *batch, struct ledger *ledger);
void rows_restore_fault(void *ledger, sqlite3_stmt *row);

/* windows.c */

/* The caller frees the blob's bytes. */
struct strbuf windows_to_blob(struct window_count *list, bool only_unsaved);
void windows_from_blob(struct window_count **list, struct blob blob);

/* alarms.c */

/* Saves the alarms that differ from saved, which has an entry to be freed for each alarm in the
 * file, and updates saved. If saved is empty, all the source's rows are replaced. */
void rows_save_alarms(struct batch *batch, const struct ledger *ledger, struct map *saved);
void rows_restore_alarm(void *ledger, sqlite3_stmt *row);
void rows_save_event(struct batch *batch, const struct event *event);

/* Saves the bookmarks and the events after last_saved. Deletes events that have left the
 * journal. */
void rows_save_journal(struct batch *batch, struct journal *journal, uint64_t last_saved);
void rows_save_silences(struct batch *batch, const struct silence *silences, size_t count);

/* The journal, its bookmarks and the silences. */
int rows_restore_shared(sqlite3 *db, int format, struct model *model);

/* subscriptions.c */

/* Appends to the array. */
int rows_restore_subscriptions(sqlite3 *db, json_t *subscriptions);
void rows_save_subscriptions(struct batch *batch, const json_t *subscriptions);

/* sql.c */

/* source, unless it is NULL, is bound to ?1. */
int for_each_row(sqlite3 *db, const char *source, const char *sql,
		 void (*take)(void *context, sqlite3_stmt *row), void *context);

/* The caller frees the text. */
char *json_to_text(const json_t *value);

/* A file of an older format is read unmigrated if the disk is too full to migrate it. For these
 * three, a column that it lacks has no value, is 0, and is empty. */
bool has_value_at(sqlite3_stmt *row, int column);
uint64_t number_at(sqlite3_stmt *row, int column);
struct blob blob_at(sqlite3_stmt *row, int column);

const char *text_at(sqlite3_stmt *row, int column);

/* Convert between a past time on the daemon's clock and milliseconds since 1970. 0 is "never" in
 * both. */
uint64_t saved_time(msec_t moment);
msec_t restored_time(int64_t wall);
msec_t time_at(sqlite3_stmt *row, int column);

#endif
