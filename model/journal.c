#include "model/journal.h"

#include <pthread.h>
#include <stdlib.h>

#include "util/alloc.h"

struct journal {
	pthread_mutex_t lock;
	struct journal_span span;
	struct event *events[JOURNAL_CAPACITY]; /* by sequence, modulo the capacity */
};

struct journal *journal_new(void)
{
	struct journal *journal = xcalloc(1, sizeof(*journal));

	pthread_mutex_init(&journal->lock, NULL);
	journal->span = (struct journal_span){ 1, 1, 1 };
	return journal;
}

void journal_free(struct journal *journal)
{
	for (size_t i = 0; i < JOURNAL_CAPACITY; i++)
		free(journal->events[i]);
	pthread_mutex_destroy(&journal->lock);
	free(journal);
}

struct journal_span journal_span(struct journal *journal)
{
	pthread_mutex_lock(&journal->lock);

	struct journal_span span = journal->span;

	pthread_mutex_unlock(&journal->lock);
	return span;
}

bool journal_read(struct journal *journal, uint64_t sequence, struct event *event)
{
	pthread_mutex_lock(&journal->lock);

	bool held = sequence >= journal->span.first && sequence < journal->span.next;

	if (held)
		*event = *journal->events[sequence % JOURNAL_CAPACITY];
	pthread_mutex_unlock(&journal->lock);
	return held;
}

void journal_add(struct journal *journal, const struct event *event)
{
	struct journal_span *span = &journal->span;
	struct event **slot = &journal->events[event->sequence % JOURNAL_CAPACITY];

	pthread_mutex_lock(&journal->lock);
	if (!*slot)
		*slot = xcalloc(1, sizeof(**slot));
	**slot = *event;
	/* Saved events have a gap where the disk was full. Only those after it are kept. */
	if (event->sequence != span->next)
		span->first = event->sequence;
	span->next = event->sequence + 1;
	if (span->next - span->first > JOURNAL_CAPACITY)
		span->first = span->next - JOURNAL_CAPACITY;
	pthread_mutex_unlock(&journal->lock);
}

void journal_end_restoring(struct journal *journal)
{
	pthread_mutex_lock(&journal->lock);
	journal->span.fresh = journal->span.next;
	pthread_mutex_unlock(&journal->lock);
}
