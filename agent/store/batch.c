/* In the buffer, a statement is the address of its SQL and then its values. A value is a byte for
 * its type, its number or size, and any bytes. */
#include "agent/store/batch.h"

#include <stdlib.h>

#include "util/alloc.h"

struct batch *batch_new(void)
{
	return xcalloc(1, sizeof(struct batch));
}

void batch_free(struct batch *batch)
{
	free(batch->statements.start);
	free(batch);
}

void batch_add(struct batch *batch, const char *sql, const struct sql_value *values, size_t count)
{
	struct strbuf *buf = &batch->statements;

	strbuf_add(buf, (const char *)&sql, sizeof(sql));
	for (size_t i = 0; i < count; i++) {
		const struct sql_value *value = &values[i];

		strbuf_add(buf, &(char){ (char)value->type }, 1);
		strbuf_add(buf, (const char *)&value->number_or_size, sizeof(uint64_t));
		if (value->type != SQLITE_INTEGER && value->number_or_size)
			strbuf_add(buf, value->bytes, value->number_or_size);
	}
}

/* Returns where the next value begins. */
static const char *bind_value(sqlite3_stmt *statement, int parameter, const char *value)
{
	uint64_t number_or_size;
	const char *bytes = value + 1 + sizeof(number_or_size);

	memcpy(&number_or_size, value + 1, sizeof(number_or_size));
	if (value[0] == SQLITE_INTEGER) {
		sqlite3_bind_int64(statement, parameter, (sqlite3_int64)number_or_size);
		return bytes;
	}
	if (value[0] == SQLITE_TEXT)
		sqlite3_bind_text(statement, parameter, bytes, (int)number_or_size, SQLITE_STATIC);
	else
		sqlite3_bind_blob(statement, parameter, bytes, (int)number_or_size, SQLITE_STATIC);
	return bytes + number_or_size;
}

int batch_run(const struct batch *batch, sqlite3 *db)
{
	const struct strbuf *buf = &batch->statements;
	const char *prepared_sql = NULL;
	sqlite3_stmt *statement = NULL;
	int rc = SQLITE_OK;

	for (const char *at = buf->start; !rc && at && at < buf->start + buf->length;) {
		const char *sql;

		memcpy(&sql, at, sizeof(sql));
		at += sizeof(sql);
		if (sql != prepared_sql) {
			sqlite3_finalize(statement);
			rc = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
			if (rc)
				return rc;
			prepared_sql = sql;
		}
		for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++)
			at = bind_value(statement, i, at);
		sqlite3_step(statement);
		rc = sqlite3_reset(statement);
	}
	sqlite3_finalize(statement);
	return rc;
}
