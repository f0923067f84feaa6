/* Sends MADs and matches their replies, with a bounded number outstanding. Every request ends in
 * exactly one call of its callback, unless it is cancelled. One thread uses an engine; callbacks
 * run on that thread, inside engine_run(), and may submit more requests. */
#ifndef IBMOND_COLLECTORS_MAD_ENGINE_H
#define IBMOND_COLLECTORS_MAD_ENGINE_H

#include "collectors/collector.h"
#include "collectors/mad/channel.h"
#include "model/snapshot/view.h"

#define MAX_WINDOW 512
/* After this many timeouts in a row, a destination's queued foreground requests fail unsent.
 * One is enough while requests are not retried; see engine_begin_sweep(). */
#define TIMEOUTS_TO_GIVE_UP 2

struct engine_settings {
	unsigned smp_window; /* kept small: SMPs have no flow control */
	unsigned gmp_window;
	unsigned destination_window;
	unsigned max_rate; /* MADs a second; 0 for no limit */
	unsigned retries;
	msec_t timeout; /* of one attempt */
	bool may_clear; /* if false, only Gets are sent */
};

enum window {
	WINDOW_SMP,
	WINDOW_GMP,
	WINDOW_COUNT
};

/* One destination's queue. The caller embeds it, zeroed, and touches only the tap. */
struct mad_target {
	struct target_queue {
		struct pending *first, *last;
		struct mad_target *next_ready;
		bool is_ready;
		uint8_t timeouts; /* requests in a row that went unanswered */
	} queues[WINDOW_COUNT];
	uint16_t in_flight;
	/* If set, called with each raw reply before the reply is checked. */
	void (*tap)(void *context, const struct mad_query *query, const uint8_t *mad,
		    size_t length);
	void *tap_context;
};

enum reply_kind {
	REPLY_DATA,
	REPLY_REFUSED, /* the agent answered with an error status */
	REPLY_NONE,
};

struct reply {
	enum reply_kind kind;
	uint16_t attribute;
	uint16_t status;     /* for REPLY_REFUSED */
	const uint8_t *data; /* for REPLY_DATA; valid during the callback */
	msec_t at;
	bool was_sent; /* false if the engine gave up before the first attempt */
};

struct request {
	struct mad_query query; /* what it points to must last until the callback */
	struct mad_target *target;
	void (*done)(void *context, const struct reply *reply);
	void *context;
	uint16_t least_timeout; /* in ms; it replaces a shorter timeout in the settings */
	bool no_retries;        /* it is sent once, whatever the settings say */
	bool expects_answer;    /* the device has just answered, so retries are never rationed */
	bool background;        /* not run by engine_run(); its timeout fails no other request */
};

struct engine;

/* All four arguments must outlive the engine. It counts its traffic in stats. */
struct engine *engine_new(struct channel *channel, const struct engine_settings *settings,
			  struct source_stats *stats, const stop_flag *stop);

/* Every target must have been cancelled. Waits for answers that are on their way. */
void engine_free(struct engine *engine);

void engine_submit(struct engine *engine, const struct request *request);

/* Drops a target's requests without calling back, so that it can be freed. */
void engine_cancel(struct engine *engine, struct mad_target *target);

/* Call it before each sweep. Retries help against lost packets, but multiply the cost of devices
 * that are gone. So only a few requests may be retried in vain between two calls; after that, each
 * is sent once. Each retry that is answered shows that packets are being lost, and allows more.
 *
 * Unless patience is 0, the sweep waits no longer than that for general management packets that
 * time out. Its remaining ones then fail unsent. */
void engine_begin_sweep(struct engine *engine, msec_t patience);

/* For a callback: until engine_run() returns, foreground requests fail unsent and are not
 * retried. */
void engine_abandon_run(struct engine *engine);

/* The longest that one request can hold its place in a window, with all its retries. */
static inline msec_t engine_request_time(const struct engine_settings *settings)
{
	return settings->timeout * (settings->retries + 1);
}

/* Runs until all foreground requests have ended, or the stop flag is set. Background requests that
 * are submitted meanwhile are held until engine_run_until(). */
void engine_run(struct engine *engine);

/* Runs until all requests have ended, the deadline comes, or the stop flag is set. */
void engine_run_until(struct engine *engine, msec_t deadline);

#endif
