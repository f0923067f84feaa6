#include "http/workers.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "http/limits.h"
#include "util/alloc.h"

struct workers {
	pthread_t threads[HTTP_WORKERS];
	pthread_mutex_t lock; /* guards the fields below */
	pthread_cond_t changed;
	struct work *waiting; /* oldest first */
	struct work *running;
	bool is_stopping;
};

static unsigned count_jobs_of(const char *user, const struct work *list)
{
	unsigned count = 0;

	for (; list; list = list->next)
		count += !strcmp(list->user, user);
	return count;
}

/* With job NULL, the end of the list. */
static struct work **link_to_job(struct work **list, const struct work *job)
{
	while (*list != job)
		list = &(*list)->next;
	return list;
}

static struct work *take_job(struct workers *workers)
{
	struct work *best = NULL;
	unsigned fewest = HTTP_WORKERS - 1;

	for (struct work *job = workers->waiting; job && fewest; job = job->next) {
		unsigned count = count_jobs_of(job->user, workers->running);

		if (count < fewest) {
			best = job;
			fewest = count;
		}
	}
	if (best) {
		*link_to_job(&workers->waiting, best) = best->next;
		best->next = workers->running;
		workers->running = best;
	}
	return best;
}

static void *keep_working(void *context)
{
	struct workers *workers = context;

	pthread_mutex_lock(&workers->lock);
	while (!workers->is_stopping) {
		struct work *job = take_job(workers);

		if (!job) {
			pthread_cond_wait(&workers->changed, &workers->lock);
			continue;
		}
		pthread_mutex_unlock(&workers->lock);
		job->run(job->context);
		pthread_mutex_lock(&workers->lock);
		*link_to_job(&workers->running, job) = job->next;
		pthread_cond_broadcast(&workers->changed);
		pthread_mutex_unlock(&workers->lock);
		job->done(job->context);
		pthread_mutex_lock(&workers->lock);
	}
	pthread_mutex_unlock(&workers->lock);
	return NULL;
}

struct workers *workers_start(void)
{
	struct workers *workers = xcalloc(1, sizeof(*workers));

	pthread_mutex_init(&workers->lock, NULL);
	pthread_cond_init(&workers->changed, NULL);
	for (size_t i = 0; i < HTTP_WORKERS; i++)
		if (pthread_create(&workers->threads[i], NULL, keep_working, workers))
			abort(); /* out of memory, as in util/alloc.h */
	return workers;
}

void workers_submit(struct workers *workers, struct work *job)
{
	pthread_mutex_lock(&workers->lock);
	if (!workers->is_stopping) {
		job->next = NULL;
		*link_to_job(&workers->waiting, NULL) = job;
		pthread_cond_signal(&workers->changed);
	}
	pthread_mutex_unlock(&workers->lock);
}

void workers_stop(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	workers->is_stopping = true;
	pthread_cond_broadcast(&workers->changed);
	pthread_mutex_unlock(&workers->lock);
	for (size_t i = 0; i < HTTP_WORKERS; i++)
		pthread_join(workers->threads[i], NULL);
}

void workers_free(struct workers *workers)
{
	pthread_cond_destroy(&workers->changed);
	pthread_mutex_destroy(&workers->lock);
	free(workers);
}
