#include "util/files/database.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/bytes.h"
#include "util/files/file.h"
#include "util/log.h"

#define LOG_SUFFIX "-wal"

/* From SQLite's file format. */
enum header {
	HEADER_PAGE_SIZE = 16,
	HEADER_USER_VERSION = 60,
	HEADER_APPLICATION_ID = 68,
	HEADER_SIZE = 100,
};

int database_run(const struct database *file, const char *sql)
{
	return sqlite3_exec(file->db, sql, NULL, NULL, NULL);
}

int database_number(const struct database *file, const char *sql, int64_t *value)
{
	sqlite3_stmt *statement;
	int rc = sqlite3_prepare_v2(file->db, sql, -1, &statement, NULL);

	if (rc)
		return rc;
	*value = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
	return sqlite3_finalize(statement);
}

void database_explain(const struct database *file, struct error *error)
{
	int rc = sqlite3_errcode(file->db);
	int cause = sqlite3_system_errno(file->db);

	error_format(error, "%s: %s", file->path, sqlite3_errmsg(file->db));
	if (rc == SQLITE_CANTOPEN && cause)
		error_format(error, "%s (%s)", error->text, strerror(cause));
	else if (rc == SQLITE_ERROR)
		error_format(error, "%s (SQLite %s)", error->text, sqlite3_libversion());
}

int database_end(const struct database *file, int rc, struct error *error)
{
	rc = rc ? rc : database_run(file, "COMMIT");
	if (rc) {
		database_explain(file, error);
		database_run(file, "ROLLBACK");
	}
	return rc;
}

static int make_ready(struct database *file, struct error *error)
{
	const struct database_format *schema = file->schema;
	int rc = database_run(file, schema->write_pragmas);

	rc = rc ? rc : database_run(file, "BEGIN EXCLUSIVE");
	for (int format = file->format + 1; !rc && format <= schema->latest; format++) {
		char *sql = xasprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d",
				      schema->migrations[format], schema->application_id, format);

		rc = database_run(file, sql);
		free(sql);
	}
	rc = database_end(file, rc, error);
	if (!rc) {
		file->is_ready = true;
		file->format = schema->latest;
	}
	return rc;
}

int database_make_ready(struct database *file, struct error *error)
{
	return !file->is_ready && make_ready(file, error) ? -1 : 0;
}

/* Opens the file and reads its format. Writes nothing. */
static int inspect(struct database *file, bool is_new)
{
	const struct database_format *schema = file->schema;
	int64_t application = 0;
	int64_t format = 0;
	int64_t sound = 0;
	int rc = sqlite3_open_v2(file->path, &file->db,
				 SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
				 NULL);

	rc = rc ? rc : database_run(file, schema->open_pragmas);
	rc = rc ? rc : database_number(file, "PRAGMA application_id", &application);
	rc = rc ? rc : database_number(file, "PRAGMA user_version", &format);
	file->format = (int)format;
	if (!rc && !is_new && (application != schema->application_id || format < 1))
		return SQLITE_NOTADB;
	if (rc || format > schema->latest || schema->is_large)
		return rc;
	rc = database_number(file, "SELECT quick_check = 'ok' FROM pragma_quick_check", &sound);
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

static bool has_log(const char *path)
{
	char *log = xasprintf("%s" LOG_SUFFIX, path);
	bool exists = access(log, F_OK) == 0;

	free(log);
	return exists;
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
	return !has_log(path) && page_size && size % page_size;
}

int database_set_aside(struct database *file, struct error *error)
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
	for (unsigned n = 1; !aside || (!file->schema->is_large && access(aside, F_OK) == 0); n++) {
		free(aside);
		aside = xasprintf("%s.corrupt-%u", file->path, n);
	}
	for (size_t i = 0; !rc && i < ARRAY_SIZE(suffixes); i++) {
		char *from = xasprintf("%s%s", file->path, suffixes[i]);
		char *to = xasprintf("%s%s", aside, suffixes[i]);

		unlink(to);
		if (rename(from, to) < 0 && errno != ENOENT)
			rc = error_set(error, "%s is corrupt and cannot be set aside: %s", from,
				       strerror(errno));
		free(from);
		free(to);
	}
	if (!rc)
		log_error(file->schema->tag, "%s is corrupt and has been moved to %s; %s",
			  file->path, aside, file->schema->loss);
	free(aside);
	return rc;
}

static int refuse_newer(const struct database_format *schema, const char *path, int format,
			struct error *error)
{
	if (format <= schema->latest)
		return 0;
	return error_set(error, "%s has format %d, from a newer ibmond; this one reads up to %d",
			 path, format, schema->latest);
}

int database_open(struct database *file, const struct database_format *schema, const char *path,
		  struct error *error)
{
	*file = (struct database){ .schema = schema, .path = xstrdup(path) };

	bool is_new = file_check(file->path, NO_FILE_LIMIT, error) < 0;

	if (is_new && errno != ENOENT)
		return -1;

	bool had_log = has_log(file->path);
	int rc = is_cut_short(file->path) ? SQLITE_CORRUPT : inspect(file, is_new);

	if (rc == SQLITE_CORRUPT || rc == SQLITE_NOTADB) {
		if (database_set_aside(file, error) < 0)
			return -1;
		rc = inspect(file, true);
	}
	if (rc) {
		database_explain(file, error);
	} else {
		if (refuse_newer(schema, file->path, file->format, error) < 0) {
			/* Leave the newer version's log alone, but none of ours behind. */
			sqlite3_db_config(file->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, had_log,
					  NULL);
			return -1;
		}
		/* The file may hold secrets. SQLite gives its log the same mode. */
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

void database_close(struct database *file)
{
	/* The disk never had room for the tables. The next start would call such a file corrupt. */
	if (file->is_ours && !file->format)
		unlink(file->path);
	sqlite3_close(file->db);
	free(file->path);
}

/* Checks that this SQLite library works, by creating the tables in a database in memory. */
static int check_library(const struct database_format *schema, struct error *error)
{
	struct database trial = { .schema = schema, .path = xstrdup(":memory:") };
	int rc = inspect(&trial, true);

	if (rc)
		database_explain(&trial, error);
	else
		rc = make_ready(&trial, error);
	database_close(&trial);
	return rc ? error_set(error, "cannot keep %s with this SQLite: a trial failed in %s",
			      schema->tag, error->text)
		  : 0;
}

/* Reads the header directly. SQLite would create files beside this one, owned by the caller. */
static int check_saved_file(const struct database_format *schema, const char *path,
			    struct error *error)
{
	uint8_t header[HEADER_SIZE];

	if (access(path, R_OK) < 0)
		return errno == ENOTDIR
			       ? error_set(error, "cannot use %s: %s", path, strerror(errno))
			       : 0;
	if (file_check(path, NO_FILE_LIMIT, error) < 0)
		return -1;
	read_header(path, header);
	if (get_be(header + HEADER_APPLICATION_ID, 4) != (uint64_t)schema->application_id)
		return 0;
	return refuse_newer(schema, path, (int)get_be(header + HEADER_USER_VERSION, 4), error);
}

int database_check(const struct database_format *schema, const char *path, struct error *error)
{
	return check_library(schema, error) < 0 ? -1 : check_saved_file(schema, path, error);
}
