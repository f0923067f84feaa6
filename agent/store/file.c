#include "agent/store/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/format.h"
#include "util/alloc.h"
#include "util/bytes.h"
#include "util/file.h"
#include "util/log.h"

#define FILE_NAME "state.db"
#define LOG_SUFFIX "-wal"

/* From SQLite's file format. */
enum header {
	HEADER_PAGE_SIZE = 16,
	HEADER_USER_VERSION = 60,
	HEADER_APPLICATION_ID = 68,
	HEADER_SIZE = 100,
};

static int run(const struct state_file *file, const char *sql)
{
	return sqlite3_exec(file->db, sql, NULL, NULL, NULL);
}

static int query_number(const struct state_file *file, const char *sql, int *value)
{
	sqlite3_stmt *statement;
	int rc = sqlite3_prepare_v2(file->db, sql, -1, &statement, NULL);

	if (rc)
		return rc;
	*value = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
	return sqlite3_finalize(statement);
}

void state_file_explain(const struct state_file *file, struct error *error)
{
	int rc = sqlite3_errcode(file->db);
	int cause = sqlite3_system_errno(file->db);

	error_format(error, "%s: %s", file->path, sqlite3_errmsg(file->db));
	if (rc == SQLITE_CANTOPEN && cause)
		error_format(error, "%s (%s)", error->text, strerror(cause));
	else if (rc == SQLITE_ERROR)
		error_format(error, "%s (SQLite %s)", error->text, sqlite3_libversion());
}

/* Commits, or after a failure explains it and rolls back. Returns the result. */
static int end_transaction(const struct state_file *file, int rc, struct error *error)
{
	rc = rc ? rc : run(file, "COMMIT");
	if (rc) {
		state_file_explain(file, error);
		run(file, "ROLLBACK");
	}
	return rc;
}

static int make_ready(struct state_file *file, struct error *error)
{
	/* Some distributions' SQLite would by default write every freed page again, as zeroes. */
	int rc = run(file, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
			   " PRAGMA secure_delete = FAST; BEGIN EXCLUSIVE");

	rc = end_transaction(file, rc ? rc : format_migrate(file->db, file->format), error);
	if (!rc) {
		file->is_ready = true;
		file->format = STORE_FORMAT;
	}
	return rc;
}

int state_file_write(struct state_file *file, const struct batch *batches, struct error *error)
{
	if (!file->is_ready && make_ready(file, error))
		return -1;

	int rc = run(file, "BEGIN");

	for (const struct batch *batch = batches; !rc && batch; batch = batch->next)
		rc = batch_run(batch, file->db);
	return end_transaction(file, rc, error) ? -1 : 0;
}

/* Opens the file and reads its format. Writes nothing. */
static int inspect(struct state_file *file, bool is_new)
{
	int application = 0;
	int sound = 0;
	int rc = sqlite3_open_v2(file->path, &file->db,
				 SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
				 NULL);

	/* The lock is then held until the file is closed. */
	rc = rc ? rc : run(file, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -128");
	rc = rc ? rc : query_number(file, "PRAGMA application_id", &application);
	rc = rc ? rc : query_number(file, "PRAGMA user_version", &file->format);
	if (!rc && !is_new && (application != STORE_APPLICATION_ID || file->format < 1))
		return SQLITE_NOTADB;
	if (rc || file->format > STORE_FORMAT)
		return rc;
	rc = query_number(file, "SELECT quick_check = 'ok' FROM pragma_quick_check", &sound);
	return rc || sound ? rc : SQLITE_CORRUPT;
}

/* Returns the size of the file, or -1 if it cannot be read. What the header lacks is zeroes. */
static off_t read_header(const char *path, uint8_t header[HEADER_SIZE])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	off_t size = -1;

	memset(header, 0, HEADER_SIZE);
	if (fd < 0)
		return -1;
	if (read(fd, header, HEADER_SIZE) >= 0)
		size = lseek(fd, 0, SEEK_END);
	close(fd);
	return size;
}

/* SQLite would take a file of 0 or 1 bytes for a new one, and fill a cut page up with zeroes. */
static bool is_cut_short(const char *path)
{
	uint8_t header[HEADER_SIZE];
	off_t size = read_header(path, header);
	off_t page_size = (off_t)get_be(header + HEADER_PAGE_SIZE, 2);

	if (size < HEADER_SIZE)
		return size >= 0;

	/* A full disk can leave half a page, but then the log has the whole page. */
	char *log = xasprintf("%s" LOG_SUFFIX, path);
	bool has_log = access(log, F_OK) == 0;

	free(log);
	return !has_log && page_size && size % page_size;
}

static int set_aside(struct state_file *file, struct error *error)
{
	static const char *const suffixes[] = { LOG_SUFFIX, "" };
	char *aside = NULL;
	int rc = 0;

	/* Closing would otherwise merge the write-ahead log into the corrupt file, which is kept
	 * for inspection. */
	if (file->db)
		sqlite3_db_config(file->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	sqlite3_close(file->db);
	file->db = NULL;
	for (unsigned n = 1; !aside || access(aside, F_OK) == 0; n++) {
		free(aside);
		aside = xasprintf("%s.corrupt-%u", file->path, n);
	}
	for (size_t i = 0; !rc && i < ARRAY_SIZE(suffixes); i++) {
		char *from = xasprintf("%s%s", file->path, suffixes[i]);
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
			  file->path, aside);
	free(aside);
	return rc;
}

static int refuse_newer(const char *path, int format, struct error *error)
{
	if (format <= STORE_FORMAT)
		return 0;
	return error_set(error, "%s has format %d, from a newer ibmond; this one reads up to %d",
			 path, format, STORE_FORMAT);
}

int state_file_open(struct state_file *file, const char *directory, struct error *error)
{
	*file = (struct state_file){ .path = xasprintf("%s/" FILE_NAME, directory) };
	if ((mkdir(directory, 0750) < 0 && errno != EEXIST) || access(directory, W_OK) < 0)
		return error_set(error, "cannot use state_dir %s: %s", directory, strerror(errno));

	bool is_new = file_check(file->path, NO_FILE_LIMIT, error) < 0;

	if (is_new && errno != ENOENT)
		return -1;

	int rc = is_cut_short(file->path) ? SQLITE_CORRUPT : inspect(file, is_new);

	if (rc == SQLITE_CORRUPT || rc == SQLITE_NOTADB) {
		if (set_aside(file, error) < 0)
			return -1;
		rc = inspect(file, true);
	}
	if (rc) {
		state_file_explain(file, error);
	} else {
		if (refuse_newer(file->path, file->format, error) < 0)
			return -1;
		/* Subscriptions hold secrets. SQLite gives its log the same mode. */
		chmod(file->path, S_IRUSR | S_IWUSR);
		rc = make_ready(file, error);
		/* A full disk is no reason not to start: each write tries again. */
		file->is_ours = !rc || rc == SQLITE_FULL || rc == SQLITE_IOERR;
		if (file->is_ours)
			return 0;
	}
	if (rc == SQLITE_BUSY)
		return error_set(error, "%s is in use; each ibmond needs a state_dir of its own",
				 file->path);
	return error_set(error, "cannot open %s", error->text);
}

void state_file_close(struct state_file *file)
{
	/* The disk never had room for the tables. The next start would call such a file corrupt. */
	if (file->is_ours && !file->format)
		unlink(file->path);
	sqlite3_close(file->db);
	free(file->path);
}

/* Checks that this SQLite library works, by creating the tables in a database in memory. */
static int check_library(struct error *error)
{
	struct state_file trial = { .path = xstrdup(":memory:") };
	int rc = inspect(&trial, true);

	if (rc)
		state_file_explain(&trial, error);
	else
		rc = make_ready(&trial, error);
	state_file_close(&trial);
	return rc ? error_set(error, "cannot keep state with this SQLite: a trial failed in %s",
			      error->text)
		  : 0;
}

/* Reads the header directly. SQLite would create files beside this one, owned by the caller. */
static int check_saved_file(const char *path, struct error *error)
{
	uint8_t header[HEADER_SIZE];

	if (access(path, R_OK) < 0)
		return errno == ENOTDIR
			       ? error_set(error, "cannot use %s: %s", path, strerror(errno))
			       : 0;
	if (file_check(path, NO_FILE_LIMIT, error) < 0)
		return -1;
	read_header(path, header);
	if (get_be(header + HEADER_APPLICATION_ID, 4) != STORE_APPLICATION_ID)
		return 0;
	return refuse_newer(path, (int)get_be(header + HEADER_USER_VERSION, 4), error);
}

int state_file_check(const char *directory, struct error *error)
{
	char *path = xasprintf("%s/" FILE_NAME, directory);
	int rc = check_library(error) < 0 ? -1 : check_saved_file(path, error);

	free(path);
	return rc;
}
