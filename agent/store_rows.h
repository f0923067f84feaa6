/* Records to rows and back. The caller holds the store's lock and the transaction. All return an
 * SQLite result code. */
#ifndef IBMOND_AGENT_STORE_ROWS_H
#define IBMOND_AGENT_STORE_ROWS_H

#include <sqlite3.h>

#include "model/record.h"

extern const char store_schema[];

int rows_restore(sqlite3 *db, struct ledger *ledger);

/* Writes the forgotten chips, the changed ones, and the ports that are at least this unsaved. */
int rows_save(sqlite3 *db, const struct ledger *ledger, enum unsaved level);

/* Whether all that the ledger has published is on disk. */
int rows_set_complete(sqlite3 *db, const struct ledger *ledger, bool complete);

#endif
