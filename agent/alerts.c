#include "agent/alerts.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/log.h"
#include "util/text.h"

#define BOOKMARK "log"

struct alerts {
	struct journal *journal;
	atomic_bool notify;
	_Atomic uint64_t next; /* next event to send; 0 until configured */
	pthread_mutex_t lock;  /* held while sending */
	uint64_t lost;         /* dropped from the journal unsent, and not yet reported */
};

/* Escapes the text, so that a name cannot close its quotes and forge a field. */
static void put_quoted(FILE *line, const char *prefix, const char *key, const char *text)
{
	fprintf(line, " %s%s=\"", prefix, key);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			fputc('\\', line);
		fputc(*text, line);
	}
	fputc('"', line);
}

static void put_place(FILE *line, const char *prefix, const struct alarm_place *place)
{
	if (!place->name[0])
		return;
	if (place->guid)
		fprintf(line, " %sguid=" GUID_FORMAT, prefix, place->guid);
	if (place->port)
		fprintf(line, " %sport=%u", prefix, place->port);
	put_quoted(line, prefix, "name", place->name);
	if (place->port)
		put_quoted(line, prefix, "port_name", place->port_name);
}

/* Returns the line's priority. */
static int format_line(const struct event *event, char clean[LOG_LINE_SIZE])
{
	static const struct {
		const char *word;
		int priority;
	} severities[HEALTH_COUNT] = {
		[HEALTH_UNKNOWN] = { "ok", LOG_NOTICE }, /* the alarm is over */
		[HEALTH_OK] = { "notice", LOG_NOTICE },
		[HEALTH_WARNING] = { "warning", LOG_WARNING },
		[HEALTH_CRITICAL] = { "critical", LOG_CRIT },
	};
	const struct alarm *alarm = &event->alarm;
	bool is_raise = event->kind == EVENT_RAISED;
	enum health severity = is_raise ? alarm->severity : HEALTH_UNKNOWN;
	char text[LOG_LINE_SIZE] = "";
	FILE *line = fmemopen(text, sizeof(text) - 1, "w");

	if (!line)
		abort(); /* out of memory, as in util/alloc.h */
	fprintf(line, "alarm: event=%s id=%016" PRIx64 " severity=%s source=%s", event_name(event),
		alarm->id, severities[severity].word, alarm->source);
	put_place(line, "", &alarm->at);
	put_place(line, "peer_", &alarm->peer);
	if (alarm->at.context[0])
		fprintf(line, " context=%s", alarm->at.context);
	if (alarm->item_name[0])
		put_quoted(line, "", "item", alarm->item_name);
	if (is_raise && !isnan(alarm->value))
		fprintf(line, " value=%g", alarm->value);
	if (is_raise && !isnan(alarm->limit))
		fprintf(line, " limit=%g", alarm->limit);
	fprintf(line, " sequence=%" PRIu64, event->sequence);
	put_quoted(line, "", "msg", alarm->text);
	if (is_raise)
		put_quoted(line, "", "remedy", alarm_remedy(alarm, (char[ALARM_TEXT_SIZE]){ "" }));
	fclose(line);
	text_copy(clean, LOG_LINE_SIZE, text);
	return severities[severity].priority;
}

struct alerts *alerts_new(struct journal *journal)
{
	struct alerts *alerts = xcalloc(1, sizeof(*alerts));

	alerts->journal = journal;
	pthread_mutex_init(&alerts->lock, NULL);
	return alerts;
}

void alerts_free(struct alerts *alerts)
{
	pthread_mutex_destroy(&alerts->lock);
	free(alerts);
}

void alerts_configure(struct alerts *alerts, bool notify)
{
	alerts->notify = notify;
	if (!alerts->next)
		alerts->next = bookmarks_claim(journal_bookmarks(alerts->journal), BOOKMARK);
}

static bool send_event(const struct event *event, line_sender_fn *send, void *context)
{
	char text[LOG_LINE_SIZE];
	int priority = format_line(event, text);

	return !log_is_wanted(priority) ||
	       send(context, priority, (time_t)(clock_to_wall(event->at) / 1000), text);
}

bool alerts_send(struct alerts *alerts, line_sender_fn *send, void *context)
{
	struct journal *journal = alerts->journal;
	bool is_refused = false;
	struct event event;

	pthread_mutex_lock(&alerts->lock);
	while (!is_refused && alerts->next && alerts->next < journal_span(journal).next) {
		if (!journal_read(journal, alerts->next, &event)) {
			uint64_t held = journal_seek(journal, alerts->next);

			alerts->lost += alerts->notify ? held - alerts->next : 0;
			alerts->next = held;
		} else if (!alerts->notify || send_event(&event, send, context)) {
			alerts->next++;
		} else {
			is_refused = true;
		}
		bookmarks_move(journal_bookmarks(journal), BOOKMARK, alerts->next);
	}
	if (alerts->lost && !is_refused) {
		log_error("log", "%" PRIu64 " lines were lost while syslog was not reading",
			  alerts->lost);
		alerts->lost = 0;
	}
	pthread_mutex_unlock(&alerts->lock);
	return !is_refused;
}

static bool print_line(void *context UNUSED, int priority, time_t time UNUSED, const char *text)
{
	log_to_stderr(priority, text);
	return true;
}

void alerts_send_to_stderr(struct alerts *alerts)
{
	alerts_send(alerts, print_line, NULL);
}
