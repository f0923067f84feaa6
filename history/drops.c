#include "history/drops.h"

#include <stdlib.h>
#include <string.h>

#include "history/baselines.h"
#include "history/query_input.h"
#include "util/alloc.h"
#include "util/text.h"

/* A drop's date is worked out anew each time, and may differ by this many milliseconds. */
#define SAME_DROP 20

static const char *serial_at(const struct view *view, const struct port *port)
{
	const struct cable *cable =
		port ? view->ports[port - view->topology->ports].slow->cable : NULL;

	return cable ? cable->serial : "";
}

void drops_record(struct history_batch *batch, const struct snapshot *snapshot,
		  const struct view *view)
{
	for (size_t i = 0; i < view->topology->port_count; i++) {
		const struct link_drop *drop = &view->ports[i].slow->drop;
		const struct port *port = &view->topology->ports[i];

		if (!drop->at || drop->commit != (uint32_t)view->stats.sweeps ||
		    !readings_cover(snapshot, port))
			continue;

		struct history_drop *added = ARRAY_APPEND(batch->drops, batch->drop_count);

		*added = (struct history_drop){
			.at = clock_to_wall(drop->at),
			.guid = port->chip->identity.guid,
			.port = port->number,
			.peer_guid = port->peer ? port->peer->chip->identity.guid : 0,
			.peer_port = port->peer ? port->peer->number : 0,
			.drop = *drop,
		};
		text_copy(added->serial, sizeof(added->serial), serial_at(view, port));
	}
}

void drop_insert(struct history_file *file, const struct history_drop *drop)
{
	const struct link_drop *why = &drop->drop;

	FILE_RUN(file,
		 "UPDATE drops SET local_code = ?, remote_code = ?, blame = ?, intent = ?"
		 " WHERE guid = ? AND port = ? AND at BETWEEN ? AND ?",
		 why->local_code, why->remote_code, why->blame, why->intent, (int64_t)drop->guid,
		 drop->port, drop->at - SAME_DROP, drop->at + SAME_DROP);
	if (file->rc || sqlite3_changes(file->database.db))
		return;

	sqlite3_stmt *insert = FILE_START(
		file, "INSERT INTO drops VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		(int64_t)drop->guid, drop->port, drop->at, why->local_code, why->remote_code,
		why->blame, why->intent, (int64_t)drop->peer_guid, drop->peer_port);

	sqlite3_bind_text(insert, 10, drop->serial, -1, SQLITE_STATIC);
	file_number(file, insert);
}

struct found {
	struct history_drop *drops;
	size_t count;
};

static void take_row(struct found *found, sqlite3_stmt *row)
{
	struct history_drop *drop = ARRAY_APPEND(found->drops, found->count);

	*drop = (struct history_drop){
		.guid = (uint64_t)sqlite3_column_int64(row, 0),
		.port = sqlite3_column_int(row, 1),
		.at = sqlite3_column_int64(row, 2) % END_OF_TIME,
		.drop = { .local_code = sqlite3_column_int(row, 3),
			  .remote_code = sqlite3_column_int(row, 4),
			  .blame = (unsigned)sqlite3_column_int(row, 5) % BLAME_COUNT,
			  .intent = (unsigned)sqlite3_column_int(row, 6) % INTENT_COUNT },
		.peer_guid = (uint64_t)sqlite3_column_int64(row, 7),
		.peer_port = sqlite3_column_int(row, 8),
	};
	text_copy(drop->serial, sizeof(drop->serial), file_text(row, 9));
}

static int compare_drops(const void *left, const void *right)
{
	const struct history_drop *a = left;
	const struct history_drop *b = right;

	return COMPARE(b->at, a->at);
}

/* Joins the accounts of one drop: the serial of the first, and the reason of the last. */
static void merge_revisions(struct found *found)
{
	size_t kept = 0;

	for (size_t i = 0; i < found->count; i++)
		found->drops[i].drop.commit = i;
	array_sort(found->drops, found->count, sizeof(*found->drops), compare_drops);
	for (const struct history_drop *each = found->drops; each < found->drops + found->count;
	     each++) {
		struct history_drop *last = kept ? &found->drops[kept - 1] : NULL;

		if (!last || last->at - each->at > SAME_DROP) {
			found->drops[kept++] = *each;
			continue;
		}

		bool is_later = each->drop.commit > last->drop.commit;

		if (is_later)
			last->drop = each->drop;
		else
			memcpy(last->serial, each->serial, sizeof(last->serial));
	}
	found->count = kept;
}

static void find_drops(struct query_input *input, uint64_t guid, unsigned port, struct found *found)
{
	sqlite3_stmt *row =
		FILE_START(&input->file, "SELECT * FROM drops WHERE guid = ? AND port = ?",
			   (int64_t)guid, port);

	while (file_next(&input->file, row))
		take_row(found, row);
	for (size_t b = 0; b < input->batch_count; b++) {
		const struct history_batch *batch = input->batches[b];

		for (size_t i = 0; i < batch->drop_count; i++)
			if (batch->drops[i].guid == guid && batch->drops[i].port == port)
				*ARRAY_APPEND(found->drops, found->count) = batch->drops[i];
	}
}

int history_drops(struct history *history, uint64_t guid, unsigned port,
		  struct history_drop **drops, size_t *count, struct error *error)
{
	struct found found = { 0 };
	struct query_input input;
	size_t guid_count = 1;

	query_input_open(&input, history, 0);

	uint64_t *guids = query_input_add_formers(&input, &guid, &guid_count);

	for (size_t i = 0; i < guid_count; i++)
		find_drops(&input, guids[i], port, &found);
	free(guids);
	merge_revisions(&found);
	for (size_t i = 0; i < found.count; i++)
		found.drops[i].drop.at = clock_from_wall(found.drops[i].at);

	int rc = query_input_close(&input, error);

	if (rc) {
		free(found.drops);
		found = (struct found){ 0 };
	}
	*drops = found.drops;
	*count = found.count;
	return rc;
}
