#include "agent/store/writer.h"

#include <stdlib.h>

#include "agent/store/rows.h"
#include "util/alloc.h"
#include "util/wait.h"

#define RETRY_PAUSE SECONDS(1)
/* The least time between saves of bookmarks, which move constantly during a burst of events. After
 * a crash, the events sent in this time are sent again. */
#define BOOKMARK_PAUSE 20

struct writer {
	struct database *file;
	char *path; /* a copy, for use while the file is being closed */
	struct journal *journal;
	pthread_t thread;
	uint64_t last_saved_event; /* only the writer's thread uses it */

	pthread_mutex_t lock; /* for the rest; never held while waiting for the disk */
	pthread_cond_t changed;
	struct batch *waiting;       /* oldest first */
	uint64_t submitted, written; /* tickets */
	uint64_t attempted;          /* the last ticket of the last transaction that has ended */
	bool bookmarks_moved;
	msec_t busy_since;   /* 0 unless the thread is using the file */
	msec_t busy_noticed; /* when writer_is_failing() first saw this use, or 0 */
	msec_t next_attempt;
	bool has_failed;
	struct error failure;
	bool is_paused, is_stopping, has_stopped;
};

static struct batch **end_of(struct batch **list)
{
	while (*list)
		list = &(*list)->next;
	return list;
}

static void free_batches(struct batch *list)
{
	for (struct batch *next; list; list = next) {
		next = list->next;
		batch_free(list);
	}
}

/* Sources submit no batches while the disk is failing, so the journal may have unsaved events. */
static int write_with_journal(struct writer *writer, struct batch *batches, struct error *error)
{
	struct batch *first = batch_new();

	rows_save_journal(first, writer->journal, writer->last_saved_event);
	first->next = batches;

	int rc = state_file_write(writer->file, first, error);

	for (const struct batch *each = first; !rc && each; each = each->next)
		if (each->last_event > writer->last_saved_event)
			writer->last_saved_event = each->last_event;
	batch_free(first);
	return rc;
}

/* Called with the lock held; releases it while writing. */
static void write_waiting(struct writer *writer)
{
	struct batch *batches = writer->waiting;
	uint64_t ticket = writer->submitted;
	struct error failure = { "" };

	writer->waiting = NULL;
	writer->bookmarks_moved = false;
	writer->busy_since = clock_now();
	pthread_mutex_unlock(&writer->lock);

	bool failed = write_with_journal(writer, batches, &failure) < 0;

	pthread_mutex_lock(&writer->lock);
	writer->busy_since = writer->busy_noticed = 0;
	writer->attempted = ticket;
	writer->has_failed = failed;
	writer->failure = failure;
	writer->next_attempt = clock_now() + (failed ? RETRY_PAUSE : BOOKMARK_PAUSE);
	if (failed) {
		*end_of(&batches) = writer->waiting;
		writer->waiting = batches;
	} else {
		writer->written = ticket;
		free_batches(batches);
	}
	pthread_cond_broadcast(&writer->changed);
}

static bool has_work(const struct writer *writer)
{
	return writer->waiting || writer->bookmarks_moved || writer->has_failed;
}

static void *run(void *argument)
{
	struct writer *writer = argument;

	pthread_mutex_lock(&writer->lock);
	while (!writer->is_stopping) {
		bool is_urgent = writer->submitted > writer->attempted;

		if (writer->is_paused || !has_work(writer))
			pthread_cond_wait(&writer->changed, &writer->lock);
		else if (is_urgent ||
			 !wait_until(&writer->changed, &writer->lock, writer->next_attempt))
			write_waiting(writer);
	}
	if (has_work(writer))
		write_waiting(writer);
	writer->busy_since = clock_now();
	pthread_mutex_unlock(&writer->lock);

	database_close(writer->file);

	pthread_mutex_lock(&writer->lock);
	writer->has_stopped = true;
	pthread_cond_broadcast(&writer->changed);
	pthread_mutex_unlock(&writer->lock);
	return NULL;
}

static void on_bookmarks_moved(void *context)
{
	struct writer *writer = context;

	pthread_mutex_lock(&writer->lock);
	if (!writer->bookmarks_moved)
		pthread_cond_broadcast(&writer->changed);
	writer->bookmarks_moved = true;
	pthread_mutex_unlock(&writer->lock);
}

static void writer_free(struct writer *writer)
{
	free_batches(writer->waiting);
	pthread_cond_destroy(&writer->changed);
	pthread_mutex_destroy(&writer->lock);
	free(writer->path);
	free(writer);
}

struct writer *writer_start(struct database *file, struct journal *journal, struct error *error)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	pthread_mutex_init(&writer->lock, NULL);
	wait_init(&writer->changed);
	writer->file = file;
	writer->path = xstrdup(file->path);
	writer->journal = journal;
	writer->last_saved_event = journal_span(journal).next - 1;

	int cause = pthread_create(&writer->thread, NULL, run, writer);

	if (cause) {
		error_format(error, "cannot start the thread that saves state: %s",
			     strerror(cause));
		writer_free(writer);
		return NULL;
	}
	bookmarks_watch(journal_bookmarks(journal), on_bookmarks_moved, writer);
	return writer;
}

/* Waits for one change of state. False once the writer's thread has been using the file for
 * limit. */
static bool wait_for_thread(struct writer *writer, msec_t limit)
{
	msec_t since = writer->busy_since ? writer->busy_since : clock_now();

	return wait_until(&writer->changed, &writer->lock, since + limit);
}

bool writer_stop(struct writer *writer)
{
	bookmarks_watch(journal_bookmarks(writer->journal), NULL, NULL);
	pthread_mutex_lock(&writer->lock);
	writer->is_stopping = true;
	pthread_cond_broadcast(&writer->changed);
	while (!writer->has_stopped && wait_for_thread(writer, WRITER_STALL))
		continue;

	bool has_stopped = writer->has_stopped;

	pthread_mutex_unlock(&writer->lock);
	if (has_stopped) {
		pthread_join(writer->thread, NULL);
		writer_free(writer);
	}
	return has_stopped;
}

/* Drops the waiting batches that rewrite this table, since a newer one follows. That keeps the
 * queue short, however often an operator changes silences while the disk is full. */
static void drop_replaced(struct writer *writer, const char *table)
{
	for (struct batch **link = &writer->waiting, *each; (each = *link);) {
		if (each->replaced_table && !strcmp(each->replaced_table, table)) {
			*link = each->next;
			batch_free(each);
		} else {
			link = &each->next;
		}
	}
}

uint64_t writer_submit(struct writer *writer, struct batch *batch)
{
	pthread_mutex_lock(&writer->lock);
	if (batch->replaced_table)
		drop_replaced(writer, batch->replaced_table);
	*end_of(&writer->waiting) = batch;

	uint64_t ticket = ++writer->submitted;

	pthread_cond_broadcast(&writer->changed);
	pthread_mutex_unlock(&writer->lock);
	return ticket;
}

bool writer_has_written(struct writer *writer, uint64_t ticket)
{
	pthread_mutex_lock(&writer->lock);

	bool has_written = writer->written >= ticket;

	pthread_mutex_unlock(&writer->lock);
	return has_written;
}

void writer_await(struct writer *writer, uint64_t ticket)
{
	pthread_mutex_lock(&writer->lock);
	while (writer->attempted < ticket && wait_for_thread(writer, WRITER_PATIENCE))
		continue;
	pthread_mutex_unlock(&writer->lock);
}

static int explain_stall(const struct writer *writer, struct error *error)
{
	return error_set(error, "%s: the disk has not finished a write for more than %d s",
			 writer->path, (int)(WRITER_STALL / SECONDS(1)));
}

bool writer_is_failing(struct writer *writer, struct error *why)
{
	msec_t now = clock_now();

	pthread_mutex_lock(&writer->lock);
	/* After the whole process was suspended, a transaction looks old too. So it counts as
	 * stalled only if it was already running at a check a second or more ago. */
	bool is_stalled = writer->busy_noticed && now >= writer->busy_noticed + SECONDS(1) &&
			  now >= writer->busy_since + WRITER_STALL;
	bool has_failed = writer->has_failed;

	if (writer->busy_since && !writer->busy_noticed)
		writer->busy_noticed = now;
	if (is_stalled)
		explain_stall(writer, why);
	else if (has_failed)
		*why = writer->failure;
	pthread_mutex_unlock(&writer->lock);
	return is_stalled || has_failed;
}

int writer_flush(struct writer *writer, struct error *error)
{
	uint64_t ticket = writer_submit(writer, batch_new());
	int rc = 0;

	pthread_mutex_lock(&writer->lock);
	while (writer->attempted < ticket && wait_for_thread(writer, WRITER_STALL))
		continue;
	if (writer->attempted < ticket)
		rc = explain_stall(writer, error);
	else if (writer->written < ticket)
		rc = error_set(error, "%s", writer->failure.text);
	pthread_mutex_unlock(&writer->lock);
	return rc;
}

int writer_pause(struct writer *writer, struct error *error)
{
	pthread_mutex_lock(&writer->lock);
	writer->is_paused = true;
	while (writer->busy_since && wait_for_thread(writer, WRITER_STALL))
		continue;

	bool is_stalled = writer->busy_since;

	writer->is_paused = !is_stalled;
	pthread_mutex_unlock(&writer->lock);
	return is_stalled ? explain_stall(writer, error) : 0;
}

void writer_resume(struct writer *writer)
{
	pthread_mutex_lock(&writer->lock);
	writer->is_paused = false;
	pthread_cond_broadcast(&writer->changed);
	pthread_mutex_unlock(&writer->lock);
}
