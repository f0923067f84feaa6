#include "collectors/mad/engine.h"

#include <stdlib.h>

#include "util/alloc.h"

/* A transaction id is a serial number in the high bits and a slot number in the low bits. The slot
 * finds a reply's request without a search; the serial number exposes late and duplicate replies.
 */
#define SLOT_BITS 10
#define SLOT_MASK ((1U << SLOT_BITS) - 1)
_Static_assert(MAX_WINDOW *WINDOW_COUNT <= 1 << SLOT_BITS, "a slot number must fit its bits");

#define MAX_REDIRECTS 2
/* The kernel normally reports timeouts. The engine's deadline is this much later, in case it does
 * not. */
#define DEADLINE_GRACE 50
#define LONGEST_WAIT 100
#define NEVER INT64_MAX

/* How many requests of a window may be retried in vain in one interval. */
#define RETRY_TOKENS_PER_SLOT 2
#define FEWEST_RETRY_TOKENS 8
#define RETRY_TOKENS_PER_LOSS 2

struct pending {
	struct request request;
	struct pending *next;
	uint16_t status;
	uint8_t attempts;
	uint8_t redirects;
	bool has_retry_token;
	bool cancelled;
};

struct slot {
	struct pending *pending; /* NULL if free */
	uint32_t tid;            /* 0 while waiting to be sent */
	msec_t deadline;         /* for a reply, or else for sending */
	msec_t sent_at;
};

struct engine {
	struct channel *channel;
	const struct engine_settings *settings;
	struct source_stats *stats;
	const stop_flag *stop;
	struct window_state {
		struct slot **free_slots;
		size_t size, free_count;
		/* A request takes one at its first timeout, and returns it only if it is answered.
		 */
		size_t retry_tokens;
		/* While an outage lasts, the work between sweeps gets no new tokens. */
		size_t tokens_for_sweep_only;
		bool has_denied_retry; /* in this interval */
		/* Targets with a request that may be sent, served in turn. */
		struct mad_target *first_ready, *last_ready;
	} windows[WINDOW_COUNT];
	struct slot *slots;
	size_t slot_count;
	size_t foreground; /* requests that have not ended */
	size_t background;
	bool sweeping;
	bool abandoned;
	msec_t gmp_patience;    /* left in this sweep, summed over the slots of the window */
	struct pending *parked; /* background requests that were made during a sweep */
	uint32_t serial;
	msec_t now;
	msec_t next_deadline; /* no slot has an earlier deadline */
	int64_t next_send_us; /* under max_rate */
};

static void take_retry_tokens(struct window_state *window, size_t count)
{
	window->retry_tokens -= count < window->retry_tokens ? count : window->retry_tokens;
}

void engine_begin_sweep(struct engine *engine, msec_t patience)
{
	for (enum window w = 0; w < WINDOW_COUNT; w++) {
		struct window_state *window = &engine->windows[w];
		size_t tokens = window->size * RETRY_TOKENS_PER_SLOT;

		window->retry_tokens = tokens > FEWEST_RETRY_TOKENS ? tokens : FEWEST_RETRY_TOKENS;
		window->tokens_for_sweep_only = window->has_denied_retry ? window->retry_tokens : 0;
		window->has_denied_retry = false;
	}
	engine->gmp_patience = patience ? patience * engine->settings->gmp_window : NEVER;
}

struct engine *engine_new(struct channel *channel, const struct engine_settings *settings,
			  struct source_stats *stats, const stop_flag *stop)
{
	const size_t sizes[WINDOW_COUNT] = { settings->smp_window, settings->gmp_window };
	struct engine *engine = xcalloc(1, sizeof(*engine));

	*engine = (struct engine){
		.channel = channel, .settings = settings, .stats = stats, .stop = stop
	};
	engine->slots = xcalloc(sizes[WINDOW_SMP] + sizes[WINDOW_GMP], sizeof(*engine->slots));
	for (enum window w = 0; w < WINDOW_COUNT; w++) {
		struct window_state *window = &engine->windows[w];

		window->size = sizes[w];
		window->free_slots = xcalloc(sizes[w], sizeof(*window->free_slots));
		while (window->free_count < sizes[w])
			window->free_slots[window->free_count++] =
				&engine->slots[engine->slot_count++];
	}
	engine_begin_sweep(engine, 0);
	return engine;
}

static size_t busy_slots(const struct engine *engine)
{
	return engine->slot_count - engine->windows[WINDOW_SMP].free_count -
	       engine->windows[WINDOW_GMP].free_count;
}

static enum window window_of(const struct request *request)
{
	return request->query.class == CLASS_DIRECTED ? WINDOW_SMP : WINDOW_GMP;
}

static size_t *pending_count_for(struct engine *engine, const struct request *request)
{
	return request->background ? &engine->background : &engine->foreground;
}

/* Whether the request is to end without another attempt. */
static bool is_abandoned(const struct engine *engine, const struct request *request)
{
	return !request->background && (engine->abandoned || (window_of(request) == WINDOW_GMP &&
							      engine->gmp_patience <= 0));
}

static void offer_target(struct engine *engine, struct mad_target *target, enum window w)
{
	struct window_state *window = &engine->windows[w];
	struct target_queue *queue = &target->queues[w];

	if (queue->is_ready || !queue->first ||
	    target->in_flight >= engine->settings->destination_window)
		return;
	queue->is_ready = true;
	queue->next_ready = NULL;
	*(window->first_ready ? &window->last_ready->queues[w].next_ready : &window->first_ready) =
		target;
	window->last_ready = target;
}

static struct mad_target *take_ready_target(struct window_state *window, enum window w)
{
	struct mad_target *target = window->first_ready;

	window->first_ready = target->queues[w].next_ready;
	target->queues[w].is_ready = false;
	return target;
}

static void enqueue(struct engine *engine, struct pending *pending)
{
	enum window w = window_of(&pending->request);
	struct target_queue *queue = &pending->request.target->queues[w];

	pending->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = pending;
	queue->last = pending;
	offer_target(engine, pending->request.target, w);
}

void engine_submit(struct engine *engine, const struct request *request)
{
	/* Not calloc(), which bypasses glibc's cache of small blocks. */
	struct pending *pending = xreallocarray(NULL, 1, sizeof(*pending));

	*pending = (struct pending){ .request = *request };
	++*pending_count_for(engine, request);
	if (request->background && engine->sweeping) {
		pending->next = engine->parked;
		engine->parked = pending;
	} else {
		enqueue(engine, pending);
	}
}

static void call_back(struct engine *engine, struct pending *pending, enum reply_kind kind,
		      const uint8_t *data)
{
	const struct request *request = &pending->request;
	struct reply reply = { kind,        request->query.attribute, pending->status, data,
			       engine->now, pending->attempts > 0 };

	--*pending_count_for(engine, request);
	request->done(request->context, &reply);
	free(pending);
}

/* A dead switch would otherwise cost a timeout for each of its ports. */
static void give_up_on(struct engine *engine, struct mad_target *target, enum window w)
{
	struct pending *queued = target->queues[w].first;

	target->queues[w].first = NULL;
	target->queues[w].timeouts = 0;
	while (queued) {
		struct pending *pending = queued;

		queued = queued->next;
		if (pending->request.background)
			enqueue(engine, pending);
		else
			call_back(engine, pending, REPLY_NONE, NULL);
	}
}

static void finish(struct engine *engine, struct slot *slot, enum reply_kind kind,
		   const uint8_t *data)
{
	struct pending *pending = slot->pending;
	struct mad_target *target = pending->request.target;
	enum window w = window_of(&pending->request);
	struct window_state *window = &engine->windows[w];

	*slot = (struct slot){ 0 };
	window->free_slots[window->free_count++] = slot;
	if (pending->cancelled) {
		free(pending);
		return;
	}
	target->in_flight--;
	if (kind != REPLY_NONE && pending->has_retry_token)
		window->retry_tokens += 1 + RETRY_TOKENS_PER_LOSS;
	if (kind != REPLY_NONE)
		target->queues[w].timeouts = 0;
	else if (!pending->request.background)
		target->queues[w].timeouts +=
			window->retry_tokens || pending->request.expects_answer
				? 1
				: TIMEOUTS_TO_GIVE_UP;
	/* The redirected agent may have moved. Ask the original LID next time. */
	if (kind == REPLY_NONE && w == WINDOW_GMP)
		pending->request.query.address->redirect_lid = 0;

	call_back(engine, pending, kind, data);
	if (target->queues[w].timeouts >= TIMEOUTS_TO_GIVE_UP)
		give_up_on(engine, target, w);
	offer_target(engine, target, WINDOW_SMP);
	offer_target(engine, target, WINDOW_GMP);
}

static void set_deadline(struct engine *engine, struct slot *slot, msec_t deadline)
{
	slot->deadline = deadline;
	if (deadline < engine->next_deadline)
		engine->next_deadline = deadline;
}

static msec_t timeout_of(const struct engine *engine, const struct pending *pending)
{
	msec_t least = pending->request.least_timeout;

	return least > engine->settings->timeout ? least : engine->settings->timeout;
}

static void transmit(struct engine *engine, struct slot *slot)
{
	const struct mad_query *query = &slot->pending->request.query;
	msec_t timeout = timeout_of(engine, slot->pending);
	uint8_t mad[MAD_SIZE];

	engine->serial = engine->serial % (UINT32_MAX >> SLOT_BITS) + 1;
	slot->tid = engine->serial << SLOT_BITS | (uint32_t)(slot - engine->slots);
	if ((query->clear_bits && !engine->settings->may_clear) ||
	    !mad_encode_query(query, slot->tid, mad)) {
		finish(engine, slot, REPLY_REFUSED, NULL);
		return;
	}
	slot->pending->attempts++;
	slot->sent_at = engine->now;
	engine->stats->mads_sent += channel_send(engine->channel, query, mad, timeout);
	set_deadline(engine, slot, engine->now + timeout + DEADLINE_GRACE);
}

/* Every attempt goes through here, so that retries too keep to max_rate. */
static void send_after(struct engine *engine, struct slot *slot, msec_t delay)
{
	msec_t at = engine->now + delay;

	if (engine->settings->max_rate) {
		if (engine->next_send_us < engine->now * 1000)
			engine->next_send_us = engine->now * 1000;
		if (at < engine->next_send_us / 1000)
			at = engine->next_send_us / 1000;
		engine->next_send_us +=
			(1000000 + engine->settings->max_rate - 1) / engine->settings->max_rate;
	}
	slot->tid = 0;
	if (at > engine->now)
		set_deadline(engine, slot, at);
	else
		transmit(engine, slot);
}

static bool may_retry(const struct engine *engine, const struct pending *pending)
{
	/* A clear whose reply was lost may have worked. Repeating it would lose the counts since
	 * then. */
	return !pending->cancelled && !pending->request.query.clear_bits &&
	       !pending->request.no_retries && pending->attempts <= engine->settings->retries &&
	       !is_abandoned(engine, &pending->request);
}

static void retry(struct engine *engine, struct slot *slot, msec_t delay)
{
	if (may_retry(engine, slot->pending))
		send_after(engine, slot, delay);
	else
		finish(engine, slot, REPLY_NONE, NULL);
}

static void time_out(struct engine *engine, struct slot *slot)
{
	struct pending *pending = slot->pending;
	enum window w = window_of(&pending->request);
	struct window_state *window = &engine->windows[w];

	engine->stats->mad_timeouts++;
	if (w == WINDOW_GMP && !pending->request.background)
		engine->gmp_patience -= engine->now - slot->sent_at;
	if (may_retry(engine, pending) && !pending->has_retry_token) {
		pending->has_retry_token = window->retry_tokens || pending->request.expects_answer;
		window->has_denied_retry |= !pending->has_retry_token;
		take_retry_tokens(window, 1);
	}
	if (pending->has_retry_token)
		retry(engine, slot, 0);
	else
		finish(engine, slot, REPLY_NONE, NULL);
}

static void fill_window(struct engine *engine, enum window w)
{
	struct window_state *window = &engine->windows[w];

	while (window->free_count && window->first_ready) {
		struct mad_target *target = take_ready_target(window, w);
		struct pending *pending = target->queues[w].first;

		if (!pending || target->in_flight >= engine->settings->destination_window)
			continue;
		if (is_abandoned(engine, &pending->request)) {
			give_up_on(engine, target, w);
			continue;
		}

		struct slot *slot = window->free_slots[--window->free_count];

		target->queues[w].first = pending->next;
		target->in_flight++;
		offer_target(engine, target, w);
		slot->pending = pending;
		send_after(engine, slot, 0);
	}
}

static void take_reply(struct engine *engine, struct slot *slot, const struct arrival *arrival)
{
	struct pending *pending = slot->pending;
	const struct mad_target *target = pending->request.target;
	const uint8_t *data = NULL;

	if (target->tap)
		target->tap(target->tap_context, &pending->request.query, arrival->mad,
			    arrival->length);
	switch (mad_check_reply(&pending->request.query, arrival->mad, arrival->length, &data)) {
	case MAD_GOOD:
		finish(engine, slot, REPLY_DATA, data);
		break;
	case MAD_REFUSED:
		pending->status = mad_status(arrival->mad);
		finish(engine, slot, REPLY_REFUSED, NULL);
		break;
	case MAD_BUSY:
		retry(engine, slot, timeout_of(engine, pending) / 4);
		break;
	case MAD_REDIRECTED:
		pending->attempts--;
		if (pending->redirects++ < MAX_REDIRECTS)
			send_after(engine, slot, 0);
		else
			finish(engine, slot, REPLY_NONE, NULL);
		break;
	case MAD_MALFORMED:
		engine->stats->mads_dropped++;
		retry(engine, slot, 0);
		break;
	}
}

static void take_arrival(struct engine *engine, const struct arrival *arrival)
{
	uint32_t tid = arrival->length >= MAD_HEADER_SIZE ? mad_tid(arrival->mad) : 0;
	size_t number = tid & SLOT_MASK;
	struct slot *slot = tid && number < engine->slot_count ? &engine->slots[number] : NULL;

	if (!slot || slot->tid != tid)
		engine->stats->mads_dropped += !arrival->timed_out;
	else if (slot->pending->cancelled)
		finish(engine, slot, REPLY_NONE, NULL);
	else if (arrival->timed_out)
		time_out(engine, slot);
	else
		take_reply(engine, slot, arrival);
}

static void pass_deadlines(struct engine *engine)
{
	engine->next_deadline = NEVER;
	for (struct slot *slot = engine->slots; slot < engine->slots + engine->slot_count; slot++) {
		if (!slot->pending)
			continue;
		if (slot->deadline > engine->now)
			set_deadline(engine, slot, slot->deadline);
		else if (slot->pending->cancelled)
			finish(engine, slot, REPLY_NONE, NULL);
		else if (slot->tid)
			time_out(engine, slot);
		else
			transmit(engine, slot);
	}
}

static bool receive(struct engine *engine, msec_t wait)
{
	struct arrival arrival;
	bool arrived = channel_receive(engine->channel, wait, &arrival);

	engine->now = clock_now();
	if (arrived)
		take_arrival(engine, &arrival);
	return arrived;
}

/* Takes waiting replies before it checks deadlines, so that a slow thread causes no timeouts. It
 * also takes them before more requests are sent, since bursts need fewer system calls and wake-ups.
 */
static void wait_once(struct engine *engine, msec_t limit)
{
	msec_t until = engine->next_deadline < limit ? engine->next_deadline : limit;
	msec_t wait = until - engine->now < LONGEST_WAIT ? until - engine->now : LONGEST_WAIT;

	if (receive(engine, wait > 0 ? wait : 0)) {
		for (size_t left = busy_slots(engine); left && receive(engine, 0); left--)
			continue;
	} else if (engine->now >= engine->next_deadline) {
		pass_deadlines(engine);
	}
}

static void run(struct engine *engine, bool background_too, msec_t deadline)
{
	engine->now = clock_now();
	while (!*engine->stop) {
		fill_window(engine, WINDOW_SMP);
		fill_window(engine, WINDOW_GMP);
		if ((!engine->foreground && !(background_too && engine->background)) ||
		    engine->now >= deadline)
			break;
		wait_once(engine, deadline);
	}
}

void engine_run(struct engine *engine)
{
	engine->sweeping = true;
	run(engine, false, NEVER);
	engine->sweeping = engine->abandoned = false;
}

void engine_abandon_run(struct engine *engine)
{
	engine->abandoned = true;
}

void engine_run_until(struct engine *engine, msec_t deadline)
{
	for (enum window w = 0; w < WINDOW_COUNT; w++) {
		take_retry_tokens(&engine->windows[w], engine->windows[w].tokens_for_sweep_only);
		engine->windows[w].tokens_for_sweep_only = 0;
	}
	while (engine->parked) {
		struct pending *pending = engine->parked;

		engine->parked = pending->next;
		enqueue(engine, pending);
	}
	run(engine, true, deadline);
}

static void withdraw_target(struct engine *engine, struct mad_target *target, enum window w)
{
	struct window_state *window = &engine->windows[w];
	struct mad_target *before = NULL;

	for (struct mad_target **link = &window->first_ready; *link;
	     link = &before->queues[w].next_ready) {
		if (*link == target) {
			*link = target->queues[w].next_ready;
			if (window->last_ready == target)
				window->last_ready = before;
			return;
		}
		before = *link;
	}
}

void engine_cancel(struct engine *engine, struct mad_target *target)
{
	for (enum window w = 0; w < WINDOW_COUNT; w++) {
		if (target->queues[w].is_ready)
			withdraw_target(engine, target, w);
		for (struct pending *pending; (pending = target->queues[w].first);) {
			target->queues[w].first = pending->next;
			--*pending_count_for(engine, &pending->request);
			free(pending);
		}
	}
	for (struct pending **link = &engine->parked, *pending; (pending = *link);) {
		if (pending->request.target != target) {
			link = &pending->next;
			continue;
		}
		*link = pending->next;
		engine->background--;
		free(pending);
	}
	/* A request that has been sent keeps its slot until it is answered or times out. */
	for (size_t i = 0; target->in_flight && i < engine->slot_count; i++) {
		struct pending *pending = engine->slots[i].pending;

		if (pending && !pending->cancelled && pending->request.target == target) {
			pending->cancelled = true;
			--*pending_count_for(engine, &pending->request);
		}
	}
	*target = (struct mad_target){ 0 };
}

void engine_free(struct engine *engine)
{
	if (!engine)
		return;

	msec_t limit = (engine->now = clock_now()) + SECONDS(1);

	while (engine->now < limit && busy_slots(engine))
		wait_once(engine, limit);
	for (size_t i = 0; i < engine->slot_count; i++)
		free(engine->slots[i].pending);
	for (enum window w = 0; w < WINDOW_COUNT; w++)
		free(engine->windows[w].free_slots);
	free(engine->slots);
	free(engine);
}
