/* Decides what is saved, and when. rows.h makes the rows; writer.c writes them. */
#include "agent/store/store.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "agent/store/rows.h"
#include "agent/store/writer.h"
#include "util/alloc.h"

#define LEAST_DATE_STEP SECONDS(2)
/* Bounds the table port_changes, and so the time that a start after a crash takes. */
#define MOST_CHANGES_PER_PORT 16

struct store {
	struct database file; /* only the writer uses it, once that has started */
	struct writer *writer;
	struct model *model;
	json_t *subscriptions;
	struct error failure; /* as store_failure() last gave it, or "" */

	/* Each belongs to the thread that owns the ledger with that number. */
	struct saved_source {
		uint64_t ticket;       /* of its last batch */
		int64_t date_setting;  /* clock_to_wall(0) when its times were saved */
		atomic_bool is_behind; /* it has changes that wait for that batch */
		size_t changes;        /* of ports, in port_changes */
		struct map alarms;     /* see rows_save_alarms() */
	} sources[AGENT_SOURCE + 1];
};

static void save_and_wait(struct store *store, struct batch *batch)
{
	writer_await(store->writer, writer_submit(store->writer, batch));
}

static void save_silences(void *context, const struct silence *silences, size_t count)
{
	struct batch *batch = batch_new();

	rows_save_silences(batch, silences, count);
	save_and_wait(context, batch);
}

void store_save_subscriptions(void *context, json_t *subscriptions)
{
	struct batch *batch = batch_new();

	rows_save_subscriptions(batch, subscriptions);
	json_decref(subscriptions);
	save_and_wait(context, batch);
}

static int restoring_failed(const struct store *store, struct error *error)
{
	database_explain(&store->file, error);
	return error_set(error, "cannot restore from %s", error->text);
}

static int restore_shared(struct store *store, struct error *error)
{
	const struct database *file = &store->file;
	struct journal *journal = model_journal(store->model);

	if (file->format && (rows_restore_shared(file->db, file->format, store->model) ||
			     rows_restore_subscriptions(file->db, store->subscriptions)))
		return restoring_failed(store, error);
	bookmarks_end_restoring(journal_bookmarks(journal), journal_span(journal).next);
	return 0;
}

struct store *store_open(const char *directory, struct model *model, struct error *error)
{
	struct store *store = xcalloc(1, sizeof(*store));

	store->model = model;
	store->subscriptions = json_array();
	if (!state_file_open(&store->file, directory, error) && !restore_shared(store, error))
		store->writer = writer_start(&store->file, model_journal(model), error);
	if (!store->writer) {
		database_close(&store->file);
		json_decref(store->subscriptions);
		free(store);
		return NULL;
	}
	control_set_saver(model_control(model), save_silences, store);
	return store;
}

bool store_close(struct store *store)
{
	if (!store)
		return true;
	control_set_saver(model_control(store->model), NULL, NULL);
	if (!writer_stop(store->writer))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(store->sources); i++)
		map_clear(&store->sources[i].alarms, free);
	json_decref(store->subscriptions);
	free(store);
	return true;
}

const json_t *store_subscriptions(const struct store *store)
{
	return store->subscriptions;
}

static bool has_unsaved(const struct ledger *ledger, enum unsaved level)
{
	for (size_t i = 0; i < ledger->chip_count; i++) {
		if (ledger->chips[i]->unsaved)
			return true;
		FOR_EACH_PORT(port, ledger->chips[i])
			if (port->unsaved >= level || port_record_is_urgent(port))
				return true;
	}
	return ledger->forgotten_count || ledger->alarms_unsaved;
}

int store_restore(struct store *store, struct ledger *ledger, struct error *error)
{
	struct saved_source *source = &store->sources[ledger->source];
	int rc = 0;

	if (writer_pause(store->writer, error) < 0)
		return error_set(error, "cannot restore %s from %s", ledger->name, error->text);
	if (store->file.format && rows_restore(store->file.db, store->file.format, ledger))
		rc = restoring_failed(store, error);
	writer_resume(store->writer);

	source->date_setting = clock_to_wall(0);
	source->is_behind = false;
	map_clear(&source->alarms, free);
	/* Have the first save take in the changes that a crash left. */
	source->changes = SIZE_MAX;
	/* Force a save, to clear sources.complete. Otherwise a crash would look like a clean
	 * stop. */
	ledger->alarms_unsaved = true;
	return rc;
}

/* Saves all times again if the system's date was changed. They are saved as dates, so the next
 * start would otherwise misjudge their age, and forget lost devices or end silences at the wrong
 * time. */
static void follow_date(struct store *store, struct ledger *ledger)
{
	struct saved_source *source = &store->sources[ledger->source];
	int64_t setting = clock_to_wall(0);

	if (llabs(setting - source->date_setting) < LEAST_DATE_STEP)
		return;
	source->date_setting = setting;
	control_save_silences(model_control(store->model));
	ledger->alarms_unsaved = true;
	map_clear(&source->alarms, free);
	for (size_t i = 0; i < ledger->chip_count; i++) {
		ledger->chips[i]->unsaved = true;
		FOR_EACH_PORT(port, ledger->chips[i])
			if (port->down_since || port->window_counts)
				port->unsaved = UNSAVED_URGENT;
	}
}

static struct batch *take_changes(struct saved_source *source, struct ledger *ledger,
				  enum unsaved level, bool is_final)
{
	struct batch *batch = batch_new();
	size_t changes = rows_save(batch, ledger, level);

	source->changes = level == UNSAVED_TOTALS ? 0 : source->changes + changes;
	/* An alarm's figures change without marking it unsaved. A stop saves the last ones. */
	if (is_final)
		map_clear(&source->alarms, free);
	if (ledger->alarms_unsaved || is_final)
		rows_save_alarms(batch, ledger, &source->alarms);
	for (size_t i = 0; ledger->alarms_unsaved && i < ledger->event_count; i++)
		rows_save_event(batch, &ledger->events[i]);
	if (ledger->alarms_unsaved || is_final) {
		rows_save_faults(batch, ledger);
		rows_save_source(batch, ledger, is_final);
	}
	ledger->alarms_unsaved = false;
	return batch;
}

void store_save(struct store *store, struct ledger *ledger, enum save_depth depth)
{
	struct saved_source *source = &store->sources[ledger->source];
	bool is_final = depth == SAVE_FINAL;
	bool takes_totals = depth != SAVE_URGENT || source->is_behind ||
			    source->changes > MOST_CHANGES_PER_PORT * ledger->topology->port_count;
	enum unsaved level = takes_totals ? UNSAVED_TOTALS : UNSAVED_URGENT;

	follow_date(store, ledger);
	if (is_final || has_unsaved(ledger, level)) {
		/* Queue at most one batch for each source, so that a failing disk cannot use up
		 * memory. */
		if (!is_final && !writer_has_written(store->writer, source->ticket)) {
			source->is_behind = true;
			return;
		}
		source->ticket =
			writer_submit(store->writer, take_changes(source, ledger, level, is_final));
		writer_await(store->writer, source->ticket);
	}
	source->is_behind = false;
}

int store_flush(struct store *store, struct error *error)
{
	return writer_flush(store->writer, error);
}

/* A failure lasts until every source has caught up. */
const char *store_failure(struct store *store)
{
	bool is_failing = writer_is_failing(store->writer, &store->failure);

	for (size_t i = 0; i < ARRAY_SIZE(store->sources); i++)
		is_failing |= store->failure.text[0] && store->sources[i].is_behind;
	if (!is_failing)
		store->failure.text[0] = '\0';
	return is_failing ? store->failure.text : NULL;
}
