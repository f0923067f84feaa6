#include "agent/store_rows.h"

int prepare(sqlite3 *db, const char *source, const char *sql, sqlite3_stmt **statement)
{
	int rc = sqlite3_prepare_v2(db, sql, -1, statement, NULL);

	return rc || !source ? rc : sqlite3_bind_text(*statement, 1, source, -1, SQLITE_STATIC);
}

int execute(sqlite3_stmt *statement)
{
	sqlite3_step(statement);
	return sqlite3_reset(statement);
}

int finish(sqlite3_stmt *statement, int rc)
{
	sqlite3_finalize(statement);
	return rc;
}

int for_each_row(sqlite3 *db, const char *source, const char *sql,
		 void (*take)(void *context, sqlite3_stmt *row), void *context)
{
	sqlite3_stmt *statement;
	int rc = prepare(db, source, sql, &statement);

	while (!rc && sqlite3_step(statement) == SQLITE_ROW)
		take(context, statement);
	return finish(statement, rc ? rc : sqlite3_reset(statement));
}

void bind_numbers(sqlite3_stmt *statement, int first, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sqlite3_bind_int64(statement, first + (int)i, (sqlite3_int64)values[i]);
}

uint64_t number_at(sqlite3_stmt *row, int column)
{
	return (uint64_t)sqlite3_column_int64(row, column);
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
