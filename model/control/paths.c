#include "model/control/paths.h"

#include <pthread.h>
#include <stdlib.h>

#include "util/alloc.h"

/* So that a client can fetch its answer although another has asked since. */
#define PATHS_KEPT 8

struct paths {
	pthread_mutex_t lock;
	uint64_t last_id;
	msec_t deadline;
	struct path kept[PATHS_KEPT]; /* by id, modulo their number */
};

struct paths *paths_new(void)
{
	struct paths *paths = xcalloc(1, sizeof(*paths));

	pthread_mutex_init(&paths->lock, NULL);
	return paths;
}

void paths_free(struct paths *paths)
{
	pthread_mutex_destroy(&paths->lock);
	free(paths);
}

/* Returns the request that is under way, or NULL. */
static struct path *lock_at(struct paths *paths, msec_t now)
{
	pthread_mutex_lock(&paths->lock);

	struct path *last = &paths->kept[paths->last_id % PATHS_KEPT];

	if (last->state == PATH_ASKED && now >= paths->deadline)
		last->state = PATH_NOT_TRACED;
	return last->id && last->state == PATH_ASKED ? last : NULL;
}

static bool is_same_end(struct link_end a, struct link_end b)
{
	return a.guid == b.guid && a.number == b.number;
}

uint64_t paths_ask(struct paths *paths, const struct path *wanted, msec_t now, msec_t patience)
{
	struct path *path = lock_at(paths, now);

	if (!path) {
		/* Ids start from the time, so that none is reused after a restart. */
		paths->last_id = paths->last_id ? paths->last_id + 1 : (uint64_t)clock_to_wall(now);
		paths->deadline = now + patience;
		path = &paths->kept[paths->last_id % PATHS_KEPT];
		*path = (struct path){ paths->last_id, wanted->source, wanted->from, wanted->to,
				       .state = PATH_ASKED };
	}

	uint64_t id = is_same_end(path->from, wanted->from) && is_same_end(path->to, wanted->to)
			      ? path->id
			      : 0;

	pthread_mutex_unlock(&paths->lock);
	return id;
}

bool paths_read(struct paths *paths, uint64_t id, msec_t now, struct path *path)
{
	lock_at(paths, now);
	*path = paths->kept[id % PATHS_KEPT];
	pthread_mutex_unlock(&paths->lock);
	return id && path->id == id;
}

bool paths_poll(struct paths *paths, unsigned source, msec_t now, struct path *path)
{
	const struct path *asked = lock_at(paths, now);
	bool is_due = asked && asked->source == source;

	if (is_due)
		*path = *asked;
	pthread_mutex_unlock(&paths->lock);
	return is_due;
}

void paths_answer(struct paths *paths, const struct path *path)
{
	struct path *kept = &paths->kept[path->id % PATHS_KEPT];

	pthread_mutex_lock(&paths->lock);
	if (kept->id == path->id && kept->state == PATH_ASKED)
		*kept = *path;
	pthread_mutex_unlock(&paths->lock);
}
