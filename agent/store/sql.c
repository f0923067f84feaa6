/* Helpers for reading and writing rows. */
#include "agent/store/rows.h"

#include "util/alloc.h"

int for_each_row(sqlite3 *db, const char *source, const char *sql,
		 void (*take)(void *context, sqlite3_stmt *row), void *context)
{
	sqlite3_stmt *statement;
	int rc = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);

	if (rc)
		return rc;
	if (source)
		sqlite3_bind_text(statement, 1, source, -1, SQLITE_STATIC);
	while (sqlite3_step(statement) == SQLITE_ROW)
		take(context, statement);
	return sqlite3_finalize(statement);
}

char *json_to_text(const json_t *value)
{
	char *text = json_dumps(value, JSON_COMPACT);

	return text ? text : xstrdup("");
}

bool has_value_at(sqlite3_stmt *row, int column)
{
	return column < sqlite3_column_count(row) &&
	       sqlite3_column_type(row, column) != SQLITE_NULL;
}

uint64_t number_at(sqlite3_stmt *row, int column)
{
	return has_value_at(row, column) ? (uint64_t)sqlite3_column_int64(row, column) : 0;
}

struct blob blob_at(sqlite3_stmt *row, int column)
{
	const uint8_t *bytes = has_value_at(row, column) ? sqlite3_column_blob(row, column) : NULL;

	return (struct blob){ bytes, bytes ? sqlite3_column_bytes(row, column) : 0 };
}

const char *text_at(sqlite3_stmt *row, int column)
{
	const char *text = (const char *)sqlite3_column_text(row, column);

	return text ? text : "";
}

uint64_t saved_time(msec_t moment)
{
	return moment ? (uint64_t)clock_to_wall(moment) : 0;
}

msec_t restored_time(int64_t wall)
{
	msec_t now = clock_now();

	/* The date may have been set back since. */
	return wall <= 0 ? 0 : wall < clock_to_wall(now) ? clock_from_wall(wall) : now;
}

msec_t time_at(sqlite3_stmt *row, int column)
{
	return restored_time(sqlite3_column_int64(row, column));
}
