/* The queue between the sources' threads and the writer's, and what queries see of it. */
#include "history/history.h"

#include <stdlib.h>

#include "history/query_input.h"
#include "history/writer.h"
#include "util/log.h"
#include "util/shared.h"
#include "util/wait.h"

#define FILE_NAME "history.db"
#define RETRY_PAUSE SECONDS(2)
#define STOP_PATIENCE SECONDS(10)

/* What may wait for a slow or a full disk. Anything beyond it is lost. */
#define MOST_QUEUED_MINUTES 16
#define MOST_QUEUED_EVENTS 65536

struct history {
	char *path;
	int64_t run;
	struct history_writer writer; /* only its thread uses it, once that has started */
	pthread_t thread;

	pthread_mutex_t lock; /* for the rest; never held while waiting for the disk */
	pthread_cond_t changed;
	struct recorder recorder;
	struct map successions;             /* by the former GUID */
	const struct history_batch **queue; /* oldest first; each stays until it is written */
	size_t queue_count;
	size_t queued_minutes, queued_events;
	int64_t submitted, attempted; /* serials */
	bool is_overflowing;
	bool is_readable; /* the file is open, and has its tables */
	unsigned readers;
	bool is_corrupt; /* a query has found it so */
	bool has_failed;
	struct error failure;
	msec_t next_attempt;
	bool is_stopping, has_stopped;
};

static bool submit(void *context, struct history_batch *batch)
{
	struct history *history = context;

	if (batch_happenings(batch) ? history->queued_events >= MOST_QUEUED_EVENTS
				    : history->queued_minutes >= MOST_QUEUED_MINUTES) {
		if (!history->is_overflowing)
			log_warning("history",
				    "%s is not being written; the history will have a gap",
				    history->path);
		history->is_overflowing = true;
		return false;
	}
	batch->serial = ++history->submitted;
	history->queued_events += batch_happenings(batch);
	history->queued_minutes += !batch_happenings(batch);
	*ARRAY_APPEND(history->queue, history->queue_count) = shared_ref(batch);
	pthread_cond_broadcast(&history->changed);
	return true;
}

static void note_successions(struct history *history, const struct topology *topology)
{
	for (const struct chip *chip = topology->chips;
	     chip < topology->chips + topology->chip_count; chip++) {
		/* A device that is back has its own records again. */
		if (history->successions.count)
			free(map_remove(&history->successions, chip->identity.guid));
		for (size_t i = 0; i < MOST_FORMERS && chip->formers[i]; i++) {
			if (topology_chip(topology, chip->formers[i]))
				continue;

			struct succession *succession = xcalloc(1, sizeof(*succession));

			*succession = (struct succession){ chip->formers[i], chip->identity.guid };
			free(map_put(&history->successions, succession->former, succession));
		}
	}
}

void history_record(struct history *history, const struct history_delivery *delivery)
{
	pthread_mutex_lock(&history->lock);
	note_successions(history, delivery->view->topology);
	recorder_take(&history->recorder, delivery);
	pthread_mutex_unlock(&history->lock);
}

static void dequeue(struct history *history, int64_t written)
{
	size_t kept = 0;

	for (size_t i = 0; i < history->queue_count; i++) {
		const struct history_batch *batch = history->queue[i];

		if (batch->serial > written) {
			history->queue[kept++] = batch;
			continue;
		}
		history->queued_events -= batch_happenings(batch);
		history->queued_minutes -= !batch_happenings(batch);
		history->is_overflowing = false;
		shared_unref(batch);
	}
	history->queue_count = kept;
}

/* Takes a reference to each queued batch. */
static void copy_queue(const struct history *history, const struct history_batch ***batches,
		       size_t *count)
{
	*batches = NULL;
	*count = 0;
	for (size_t i = 0; i < history->queue_count; i++)
		*ARRAY_APPEND(*batches, *count) = shared_ref(history->queue[i]);
}

static void free_batches(const struct history_batch **batches, size_t count)
{
	for (size_t i = 0; i < count; i++)
		shared_unref(batches[i]);
	free(batches);
}

static void note_result(struct history *history, int rc, const struct error *failure)
{
	if (rc < 0 && !history->has_failed)
		log_error("history", "%s; monitoring goes on, but the history is not being saved",
			  failure->text);
	if (rc == 0 && history->has_failed)
		log_notice("history", "%s is being written again", history->path);
	history->has_failed = rc < 0;
	history->failure = *failure;
	history->next_attempt = clock_now() + RETRY_PAUSE;
	history->is_readable = history_writer_is_open(&history->writer);
}

/* The next file knows nothing of what the last one held. */
static void start_afresh(struct history *history)
{
	history->is_corrupt = history->is_readable = false;
	error_format(&history->failure, "%s was corrupt, and is being replaced", history->path);
	history->next_attempt = 0;
	recorder_forget_file(&history->recorder);
	/* A connection to the old file must not share the index of the new file's log. */
	while (history->readers)
		pthread_cond_wait(&history->changed, &history->lock);
}

/* Called with the lock held; releases it while writing. */
static void write_queue(struct history *history)
{
	struct history_writer *writer = &history->writer;
	const struct history_batch **batches;
	size_t count;
	int64_t submitted = history->submitted;
	bool is_corrupt = history->is_corrupt;
	struct error failure = { "" };

	copy_queue(history, &batches, &count);
	pthread_mutex_unlock(&history->lock);

	int rc = history_writer_open(writer, NULL, &failure);
	bool was_open = rc == 0;

	if (is_corrupt)
		history_writer_discard(writer);
	else if (was_open)
		rc = history_writer_write(writer, batches, count, &failure);
	free_batches(batches, count);

	pthread_mutex_lock(&history->lock);
	dequeue(history, writer->written);
	history->is_corrupt &= !is_corrupt;
	if (was_open && !history_writer_is_open(writer)) {
		start_afresh(history);
		/* If the file that replaces it fails too, the pause applies. */
		if (!history->has_failed) {
			history->has_failed = true;
			return;
		}
	}
	note_result(history, rc, &failure);
	history->attempted = submitted;
	pthread_cond_broadcast(&history->changed);
}

static void *run(void *argument)
{
	struct history *history = argument;

	pthread_mutex_lock(&history->lock);
	while (!history->is_stopping) {
		if (!history->has_failed && !history->queue_count && !history->is_corrupt)
			pthread_cond_wait(&history->changed, &history->lock);
		else if (!history->has_failed ||
			 !wait_until(&history->changed, &history->lock, history->next_attempt))
			write_queue(history);
	}
	write_queue(history);
	pthread_mutex_unlock(&history->lock);

	history_writer_close(&history->writer);

	pthread_mutex_lock(&history->lock);
	history->has_stopped = true;
	pthread_cond_broadcast(&history->changed);
	pthread_mutex_unlock(&history->lock);
	return NULL;
}

static void history_free(struct history *history)
{
	recorder_clear(&history->recorder);
	free_batches(history->queue, history->queue_count);
	pthread_cond_destroy(&history->changed);
	pthread_mutex_destroy(&history->lock);
	map_clear(&history->successions, free);
	free(history->path);
	free(history);
}

struct history *history_open(const char *directory, int64_t max_size, struct error *error)
{
	struct history *history = xcalloc(1, sizeof(*history));
	struct history_writer *writer = &history->writer;

	pthread_mutex_init(&history->lock, NULL);
	wait_init(&history->changed);
	history->path = xasprintf("%s/" FILE_NAME, directory);
	sqlite3_randomness(sizeof(history->run), &history->run);
	history->recorder = (struct recorder){ .submit = submit, .context = history };
	*writer = (struct history_writer){ .path = history->path,
					   .max_size = max_size,
					   .run = history->run };

	/* Restoring can find the file corrupt. The second attempt then makes a new one. */
	int rc = history_writer_open(writer, &history->recorder, error);

	note_result(history, rc < 0 ? history_writer_open(writer, NULL, error) : 0, error);

	int cause = pthread_create(&history->thread, NULL, run, history);

	if (!cause)
		return history;
	error_format(error, "cannot start the thread that saves history: %s", strerror(cause));
	history_writer_close(writer);
	history_free(history);
	return NULL;
}

bool history_is_failing(struct history *history, struct error *why)
{
	if (!history)
		return false;
	pthread_mutex_lock(&history->lock);

	bool is_failing = history->has_failed || history->is_overflowing;

	*why = history->failure;
	if (!history->has_failed)
		error_format(why, "%s: the disk does not keep up", history->path);
	pthread_mutex_unlock(&history->lock);
	return is_failing;
}

int history_flush(struct history *history, struct error *error)
{
	pthread_mutex_lock(&history->lock);
	for (int64_t serial = history->submitted; history->attempted < serial;) {
		history->next_attempt = 0;
		pthread_cond_broadcast(&history->changed);
		pthread_cond_wait(&history->changed, &history->lock);
	}

	int rc = history->has_failed ? error_set(error, "%s", history->failure.text) : 0;

	pthread_mutex_unlock(&history->lock);
	return rc;
}

bool history_close(struct history *history)
{
	if (!history)
		return true;

	msec_t deadline = clock_now() + STOP_PATIENCE;

	pthread_mutex_lock(&history->lock);
	recorder_finish(&history->recorder, clock_now());
	history->is_stopping = true;
	pthread_cond_broadcast(&history->changed);
	while (!history->has_stopped && wait_until(&history->changed, &history->lock, deadline))
		continue;

	bool has_stopped = history->has_stopped;

	pthread_mutex_unlock(&history->lock);
	if (!has_stopped) {
		log_error("history", "%s: the disk has not finished a write; leaving it behind",
			  history->path);
		return false;
	}
	pthread_join(history->thread, NULL);
	history_free(history);
	return true;
}

/* Returns false if the file has meanwhile got something that is newer than the copy of the queue,
 * which may be the open minute. */
static bool try_input(struct query_input *input, struct history *history, unsigned kinds)
{
	struct history_file *file = &input->file;

	*input = (struct query_input){ .history = history };
	pthread_mutex_lock(&history->lock);
	history->readers++;
	if (!history->is_readable) {
		file->rc = SQLITE_CANTOPEN;
		file->failure = history->failure;
	}
	pthread_mutex_unlock(&history->lock);
	if (file->rc)
		return true;
	file_open_reading(file, history->path);

	sqlite3_stmt *progress =
		FILE_START(file, "SELECT serial FROM progress WHERE run = ?", history->run);

	pthread_mutex_lock(&history->lock);

	int64_t submitted = history->submitted;

	copy_queue(history, &input->batches, &input->batch_count);
	*ARRAY_APPEND(input->batches, input->batch_count) =
		recorder_copy_minute(&history->recorder, kinds);
	pthread_mutex_unlock(&history->lock);

	int64_t written = file_number(file, progress);
	size_t kept = 0;

	for (size_t i = 0; i < input->batch_count; i++) {
		if (input->batches[i]->serial && input->batches[i]->serial <= written)
			shared_unref(input->batches[i]);
		else
			input->batches[kept++] = input->batches[i];
	}
	input->batch_count = kept;
	pthread_mutex_lock(&history->lock);
	if (written > history->submitted)
		file_fail(file, SQLITE_CORRUPT, "it holds a batch that was never made");
	pthread_mutex_unlock(&history->lock);
	return file->rc || written <= submitted;
}

void query_input_open(struct query_input *input, struct history *history, unsigned kinds)
{
	struct error unused;

	while (!try_input(input, history, kinds))
		query_input_close(input, &unused);

	size_t cursor = 0;

	pthread_mutex_lock(&history->lock);
	input->successions = xcalloc(history->successions.count + 1, sizeof(*input->successions));
	for (const struct succession *each; (each = map_next(&history->successions, &cursor));)
		input->successions[input->succession_count++] = *each;
	pthread_mutex_unlock(&history->lock);
}

uint64_t *query_input_add_formers(const struct query_input *input, const uint64_t *guids,
				  size_t *count)
{
	if (!guids)
		return NULL;

	uint64_t *all = xcalloc(*count + input->succession_count + 1, sizeof(*all));
	struct map given = { 0 };

	for (size_t i = 0; i < *count; i++) {
		all[i] = guids[i];
		map_put(&given, guids[i], all);
	}
	for (size_t i = 0; i < input->succession_count; i++)
		if (map_get(&given, input->successions[i].present) &&
		    !map_get(&given, input->successions[i].former))
			all[(*count)++] = input->successions[i].former;
	map_clear(&given, NULL);
	return all;
}

int query_input_close(struct query_input *input, struct error *error)
{
	struct history *history = input->history;
	int rc = input->file.rc;

	file_close(&input->file);
	free_batches(input->batches, input->batch_count);
	free(input->successions);
	pthread_mutex_lock(&history->lock);
	history->readers--;
	history->is_corrupt |=
		history->is_readable && (rc == SQLITE_CORRUPT || rc == SQLITE_NOTADB);
	pthread_cond_broadcast(&history->changed);
	pthread_mutex_unlock(&history->lock);
	return rc ? error_set(error, "cannot read the history: %s", input->file.failure.text) : 0;
}
