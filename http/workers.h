/* Threads that run the slow requests of both listeners, so that these delay no quick one. The
 * account with the fewest jobs running goes first, and no account gets every thread. */
#ifndef IBMOND_HTTP_WORKERS_H
#define IBMOND_HTTP_WORKERS_H

/* The caller owns the job, and must not touch it until done() is called or the workers have
 * stopped. */
struct work {
	const char *user;
	void (*run)(void *context);
	void (*done)(void *context); /* after run(), in the same thread; it may free the job */
	void *context;
	struct work *next;
};

struct workers *workers_start(void);
void workers_submit(struct workers *workers, struct work *job);

/* Waits for the jobs that run. Those that still wait, or that come later, are dropped without a
 * call to done. */
void workers_stop(struct workers *workers);
void workers_free(struct workers *workers);

#endif
