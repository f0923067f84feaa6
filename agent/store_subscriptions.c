/* Redfish's push subscriptions to rows and back. What is in one is redfish/'s business. */
#include "agent/store_rows.h"

#include <stdlib.h>

static void restore_subscription(void *subscriptions, sqlite3_stmt *row)
{
	json_array_append_new(subscriptions, json_loads(text_at(row, 0), 0, NULL));
}

int rows_restore_subscriptions(sqlite3 *db, json_t *subscriptions)
{
	return for_each_row(db, NULL, "SELECT subscription FROM subscriptions ORDER BY id",
			    restore_subscription, subscriptions);
}

int rows_save_subscriptions(sqlite3 *db, const json_t *subscriptions)
{
	sqlite3_stmt *statement = NULL;
	int rc = sqlite3_exec(db, "DELETE FROM subscriptions", NULL, NULL, NULL);

	rc = rc ? rc : prepare(db, NULL, "INSERT INTO subscriptions VALUES (?, ?)", &statement);
	for (size_t i = 0; !rc && i < json_array_size(subscriptions); i++) {
		const json_t *each = json_array_get(subscriptions, i);

		BIND_NUMBERS(statement, 1, json_integer_value(json_object_get(each, "Id")));
		sqlite3_bind_text(statement, 2, json_dumps(each, JSON_COMPACT), -1, free);
		rc = execute(statement);
	}
	return finish(statement, rc);
}
