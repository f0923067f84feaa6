/* The state file: opening it safely, and transactions. Its rows are in store_rows.c. */
#include "agent/store.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/store_rows.h"
#include "util/alloc.h"
#include "util/log.h"

#define APPLICATION_ID 0x69626d64 /* "ibmd" */

struct store {
	pthread_mutex_t lock;
	sqlite3 *db;
	char *path;
};

static int run(struct store *store, const char *sql)
{
	return sqlite3_exec(store->db, sql, NULL, NULL, NULL);
}

static int query_number(struct store *store, const char *sql, int *value)
{
	sqlite3_stmt *statement;
	int rc = sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL);

	if (rc)
		return rc;
	*value = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
	return sqlite3_finalize(statement);
}

static int create_tables(struct store *store)
{
	char *sql =
		xasprintf("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
			  store_schema, APPLICATION_ID, STORE_FORMAT);
	int rc = run(store, sql);

	free(sql);
	return rc;
}

/* Writes nothing to a file until it is known to be ours and of a format that we know. */
static int open_file(struct store *store, int *format)
{
	int application = 0;
	int tables = 0;
	int sound = 0;
	int rc = sqlite3_open_v2(store->path, &store->db,
				 SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
				 NULL);

	/* The lock is then held until the file is closed. */
	rc = rc ? rc : run(store, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -512");
	rc = rc ? rc : query_number(store, "PRAGMA application_id", &application);
	rc = rc ? rc : query_number(store, "SELECT count(*) FROM sqlite_master", &tables);
	if (!rc && tables && application != APPLICATION_ID)
		return SQLITE_NOTADB;
	rc = rc ? rc : query_number(store, "PRAGMA user_version", format);
	if (rc || *format > STORE_FORMAT)
		return rc;
	rc = query_number(store, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", &sound);
	if (!rc && !sound)
		return SQLITE_CORRUPT;
	rc = rc ? rc
		: run(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; BEGIN "
			     "EXCLUSIVE; COMMIT");
	return rc || tables ? rc : create_tables(store);
}

static int set_aside(struct store *store, struct error *error)
{
	static const char *const suffixes[] = { "-wal", "" };
	char *aside = NULL;
	int rc = 0;

	/* Closing would otherwise merge the log into the evidence. */
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	sqlite3_close(store->db);
	store->db = NULL;
	for (unsigned n = 1; !aside || access(aside, F_OK) == 0; n++) {
		free(aside);
		aside = xasprintf("%s.corrupt-%u", store->path, n);
	}
	for (size_t i = 0; !rc && i < ARRAY_SIZE(suffixes); i++) {
		char *from = xasprintf("%s%s", store->path, suffixes[i]);
		char *to = xasprintf("%s%s", aside, suffixes[i]);

		if (rename(from, to) < 0 && errno != ENOENT)
			rc = error_set(error, "%s is corrupt and cannot be set aside: %s", from,
				       strerror(errno));
		free(from);
		free(to);
	}
	if (!rc)
		log_error("state",
			  "%s is corrupt and has been moved to %s; totals start again from the "
			  "hardware's counters",
			  store->path, aside);
	free(aside);
	return rc;
}

static int open_store(struct store *store, const char *directory, struct error *error)
{
	int format = 0;

	if ((mkdir(directory, 0750) < 0 && errno != EEXIST) || access(directory, W_OK) < 0)
		return error_set(error, "cannot use state_dir %s: %s", directory, strerror(errno));

	int rc = open_file(store, &format);

	if (rc == SQLITE_CORRUPT || rc == SQLITE_NOTADB) {
		if (set_aside(store, error) < 0)
			return -1;
		rc = open_file(store, &format);
	}
	if (rc == SQLITE_BUSY)
		return error_set(error, "%s is in use; each ibmond needs a state_dir of its own",
				 store->path);
	if (rc)
		return error_set(error, "cannot open %s: %s", store->path, sqlite3_errstr(rc));
	if (format > STORE_FORMAT)
		return error_set(error,
				 "%s has format %d, from a newer ibmond; this one reads up to %d",
				 store->path, format, STORE_FORMAT);
	return 0;
}

struct store *store_open(const char *directory, struct error *error)
{
	struct store *store = xcalloc(1, sizeof(*store));

	pthread_mutex_init(&store->lock, NULL);
	store->path = xasprintf("%s/%s", directory, STORE_FILE);
	if (open_store(store, directory, error) < 0) {
		store_close(store);
		return NULL;
	}
	return store;
}

void store_close(struct store *store)
{
	if (!store)
		return;
	sqlite3_close(store->db);
	pthread_mutex_destroy(&store->lock);
	free(store->path);
	free(store);
}

static bool has_unsaved(const struct ledger *ledger, enum unsaved level)
{
	for (size_t i = 0; i < ledger->chip_count; i++) {
		if (ledger->chips[i]->unsaved)
			return true;
		FOR_EACH_PORT(port, ledger->chips[i])
			if (port->unsaved >= level)
				return true;
	}
	return ledger->forgotten_count;
}

static void mark_saved(struct ledger *ledger, enum unsaved level)
{
	for (size_t i = 0; i < ledger->chip_count; i++) {
		ledger->chips[i]->unsaved = false;
		FOR_EACH_PORT(port, ledger->chips[i])
			if (port->unsaved >= level)
				port->unsaved = UNSAVED_NOTHING;
	}
	ledger->forgotten_count = 0;
}

int store_restore(struct store *store, struct ledger *ledger, struct error *error)
{
	pthread_mutex_lock(&store->lock);

	int rc = rows_restore(store->db, ledger);

	rc = rc ? rc : rows_set_complete(store->db, ledger, false);
	pthread_mutex_unlock(&store->lock);
	mark_saved(ledger, UNSAVED_TRAFFIC);
	return rc ? error_set(error, "cannot restore from %s: %s", store->path, sqlite3_errstr(rc))
		  : 0;
}

int store_save(struct store *store, struct ledger *ledger, enum save_depth depth,
	       struct error *error)
{
	enum unsaved level = depth == SAVE_URGENT ? UNSAVED_URGENT : UNSAVED_TRAFFIC;

	if (depth != SAVE_FINAL && !has_unsaved(ledger, level))
		return 0;
	pthread_mutex_lock(&store->lock);

	int rc = run(store, "BEGIN");

	rc = rc ? rc : rows_save(store->db, ledger, level);
	if (!rc && depth == SAVE_FINAL)
		rc = rows_set_complete(store->db, ledger, true);
	rc = rc ? rc : run(store, "COMMIT");
	if (rc)
		run(store, "ROLLBACK");
	pthread_mutex_unlock(&store->lock);
	if (rc)
		return error_set(error, "cannot save to %s: %s", store->path, sqlite3_errstr(rc));
	mark_saved(ledger, level);
	return 0;
}
