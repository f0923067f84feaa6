#include "history/recorder.h"

#include <stdlib.h>

#include "history/drops.h"
#include "util/alloc.h"
#include "util/shared.h"
#include "util/text.h"

/* The file gets the baselines that have changed each minute, and all of them after this many. */
#define BASELINE_INCREMENTS 60

#define ALL_KINDS ((1U << TIMED_KINDS) - 1)

/* If the date has moved by more than this against the daemon's clock, it was set. */
#define DATE_SLACK SECONDS(1)

struct source_record *recorder_source(struct recorder *recorder, const char *name)
{
	for (size_t i = 0; i < recorder->source_count; i++)
		if (!strcmp(recorder->sources[i]->span.source, name))
			return recorder->sources[i];

	struct source_record *source = xcalloc(1, sizeof(*source));

	text_copy(source->span.source, ID_SIZE, name);
	return *ARRAY_APPEND(recorder->sources, recorder->source_count) = source;
}

static void fill_with_minute(struct history_batch *batch, const struct recorder *recorder,
			     unsigned kinds)
{
	batch->minute = recorder->minute;
	for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++)
		if (kinds & 1U << kind)
			batch->sheets[kind] = sheet_encode(&recorder->sheets[kind]);
	for (size_t i = 0; i < recorder->span_count; i++)
		*ARRAY_APPEND(batch->spans, batch->span_count) = recorder->spans[i];
	for (size_t i = 0; i < recorder->source_count; i++)
		if (recorder->sources[i]->span_grew)
			*ARRAY_APPEND(batch->spans, batch->span_count) = recorder->sources[i]->span;
}

struct history_batch *recorder_copy_minute(const struct recorder *recorder, unsigned kinds)
{
	struct history_batch *batch = history_batch_new(clock_now());

	fill_with_minute(batch, recorder, kinds);
	return batch;
}

static void clear_minute(struct recorder *recorder)
{
	for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++)
		sheet_clear(&recorder->sheets[kind]);
	free(recorder->spans);
	recorder->spans = NULL;
	recorder->span_count = 0;
	recorder->is_open = false;
}

static void close_minute(struct recorder *recorder, msec_t now, bool is_last)
{
	struct history_batch *batch = history_batch_new(now);

	fill_with_minute(batch, recorder, ALL_KINDS);
	clear_minute(recorder);
	batch->is_last = is_last;
	batch->has_all_baselines = is_last || !recorder->increments_left;
	for (size_t i = 0; i < recorder->source_count; i++) {
		struct source_record *source = recorder->sources[i];
		struct source_baselines *saved =
			ARRAY_APPEND(batch->baselines, batch->baseline_count);

		memcpy(saved->source, source->span.source, ID_SIZE);
		saved->sheet = baselines_save(&source->baselines, is_last ? ALL_WITH_TRAFFIC
								  : batch->has_all_baselines
									  ? ALL_PORTS
									  : CHANGED_PORTS);
	}

	bool is_lost = !recorder->submit(recorder->context, batch);

	recorder->increments_left = is_lost                    ? 0
				    : batch->has_all_baselines ? BASELINE_INCREMENTS
							       : recorder->increments_left - 1;
	for (size_t i = 0; i < recorder->source_count; i++) {
		struct source_record *source = recorder->sources[i];

		source->span_grew = false;
		if (is_lost)
			source->span.period.since = source->span.period.until;
	}
	shared_unref(batch);
}

void recorder_finish(struct recorder *recorder, msec_t now)
{
	close_minute(recorder, now, true);
}

static void extend_span(struct recorder *recorder, struct source_record *source,
			const struct view *view, int64_t wall)
{
	struct period *period = &source->span.period;
	msec_t elapsed = baselines_continue(&source->baselines, view)
				 ? view->read_at - source->baselines.read_at
				 : 0;

	if (!elapsed || llabs(wall - elapsed - period->until) > DATE_SLACK) {
		if (source->span_grew)
			*ARRAY_APPEND(recorder->spans, recorder->span_count) = source->span;
		period->since = wall - elapsed;
	}
	period->until = wall;
	source->span.is_subnet = view->kind == SOURCE_FABRIC;
	source->span_grew = true;
}

static void take_readings(struct recorder *recorder, struct source_record *source,
			  const struct snapshot *snapshot, const struct view *view)
{
	int64_t wall = clock_to_wall(view->read_at);
	int64_t minute = step_start(wall, MINUTES(1));

	if (recorder->is_open && minute != recorder->minute)
		close_minute(recorder, view->swept_at, false);
	recorder->is_open = true;
	recorder->minute = minute;
	recorder->opened_in = step_start(wall + view->swept_at - view->read_at, MINUTES(1));
	for (enum record_kind kind = 0; kind < TIMED_KINDS; kind++)
		recorder->sheets[kind].kind = kind;
	extend_span(recorder, source, view, wall);
	baselines_advance(&source->baselines, snapshot, view, recorder->sheets);
}

/* The events of one delivery, on their way into batches. */
struct event_pass {
	struct recorder *recorder;
	struct source_record *source;
	msec_t now;
	msec_t at; /* the time that the events get */
	struct history_batch *batch;
};

/* An event that finds no room leaves the open alarms as they are, so a later sweep tries again. */
static void submit_events(struct event_pass *pass)
{
	struct history_batch *batch = pass->batch;
	struct map *open = &pass->source->open_alarms;

	if (batch && pass->recorder->submit(pass->recorder->context, batch)) {
		for (const struct history_event *each = batch->events;
		     each < batch->events + batch->event_count; each++) {
			uint64_t id = each->event.alarm.id;

			if (each->event.kind != EVENT_RAISED)
				free(map_remove(open, id));
			else
				free(map_put(
					open, id,
					memcpy(xcalloc(1, sizeof(*each)), each, sizeof(*each))));
		}
	}
	shared_unref(batch);
	pass->batch = NULL;
}

static void add_event(struct event_pass *pass, const struct event *event)
{
	const struct history_event *raise = map_get(&pass->source->open_alarms, event->alarm.id);

	/* An alarm that outlasts its silence is announced then, but was raised only once. */
	if (event->kind == EVENT_RAISED && raise)
		return;
	if (!pass->batch)
		pass->batch = history_batch_new(pass->now);

	struct history_event *added = ARRAY_APPEND(pass->batch->events, pass->batch->event_count);

	added->event = *event;
	added->at = clock_to_wall(pass->at);
	added->raised_at = raise ? raise->at : clock_to_wall(event->alarm.raised_at);
	if (event->kind == EVENT_RAISED)
		added->raised_at = added->at;
	else
		added->ended_at = added->at;
	if (pass->batch->event_count == BATCH_EVENTS)
		submit_events(pass);
}

static int compare_id_to_alarm(const void *id, const void *alarm)
{
	return COMPARE(*(const uint64_t *)id, ((const struct alarm *)alarm)->id);
}

/* Ends the alarms that went without an event, as when a crash lost that event. */
static void withdraw_missing(struct event_pass *pass, const struct view *view)
{
	const struct map *open = &pass->source->open_alarms;
	uint64_t *missing = NULL;
	size_t count = 0;
	size_t cursor = 0;

	for (const struct history_event *raise; (raise = map_next(open, &cursor));)
		if (!view->alarm_count ||
		    !bsearch(&raise->event.alarm.id, view->alarms, view->alarm_count,
			     sizeof(*view->alarms), compare_id_to_alarm))
			*ARRAY_APPEND(missing, count) = raise->event.alarm.id;
	for (size_t i = 0; i < count; i++) {
		const struct history_event *raise = map_get(open, missing[i]);
		struct event end = { .kind = EVENT_WITHDRAWN, .alarm = raise->event.alarm };

		text_format(end.alarm.text, sizeof(end.alarm.text), "No longer applies: %s",
			    raise->event.alarm.text);
		add_event(pass, &end);
	}
	free(missing);
}

static void take_events(struct event_pass *pass, const struct history_delivery *delivery)
{
	const struct view *view = delivery->view;

	for (size_t i = 0; i < delivery->quiet_end_count; i++)
		if (map_get(&pass->source->open_alarms, delivery->quiet_ends[i].alarm.id))
			add_event(pass, &delivery->quiet_ends[i]);
	for (size_t i = 0; i < delivery->event_count; i++)
		if (delivery->events[i].kind != EVENT_RAISED)
			add_event(pass, &delivery->events[i]);
	submit_events(pass);
	for (size_t i = 0; i < delivery->event_count; i++)
		if (delivery->events[i].kind == EVENT_RAISED)
			add_event(pass, &delivery->events[i]);
	submit_events(pass);
	/* Silenced alarms, and those that are older than the history. */
	for (size_t i = 0; i < view->alarm_count; i++)
		if (!map_get(&pass->source->open_alarms, view->alarms[i].id))
			add_event(pass, &(struct event){ .alarm = view->alarms[i] });
	submit_events(pass);
	if (pass->source->open_alarms.count > view->alarm_count)
		withdraw_missing(pass, view);
	submit_events(pass);
}

static void take_drops(struct recorder *recorder, const struct history_delivery *delivery)
{
	struct history_batch *batch = history_batch_new(delivery->view->swept_at);

	drops_record(batch, delivery->snapshot, delivery->view);
	if (batch->drop_count)
		recorder->submit(recorder->context, batch);
	shared_unref(batch);
}

void recorder_take(struct recorder *recorder, const struct history_delivery *delivery)
{
	const struct view *view = delivery->view;
	struct source_record *source = recorder_source(recorder, view->name);
	msec_t now = view->swept_at ? view->swept_at : clock_now();
	bool has_readings = view->kind != SOURCE_AGENT && view->swept_at && view->read_at &&
			    view->read_at != source->baselines.read_at;

	if (has_readings)
		take_readings(recorder, source, delivery->snapshot, view);
	else if (recorder->is_open &&
		 step_start(clock_to_wall(now), MINUTES(1)) != recorder->opened_in)
		close_minute(recorder, now, false);
	if (view->swept_at)
		take_drops(recorder, delivery);
	take_events(&(struct event_pass){ .recorder = recorder,
					  .source = source,
					  .now = now,
					  .at = has_readings ? view->read_at : now },
		    delivery);
}

void recorder_forget_file(struct recorder *recorder)
{
	recorder->increments_left = 0;
	for (size_t i = 0; i < recorder->source_count; i++) {
		struct source_record *source = recorder->sources[i];

		map_clear(&source->open_alarms, free);
		source->span.period.since = source->span.period.until;
	}
}

void recorder_clear(struct recorder *recorder)
{
	clear_minute(recorder);
	for (size_t i = 0; i < recorder->source_count; i++) {
		baselines_clear(&recorder->sources[i]->baselines);
		map_clear(&recorder->sources[i]->open_alarms, free);
		free(recorder->sources[i]);
	}
	free(recorder->sources);
	recorder->sources = NULL;
	recorder->source_count = 0;
}
