#include "agent/alerts.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/log.h"

/* A name must not be able to close its quotes and forge a field. */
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

void alert_log(const struct event *event)
{
	static const struct {
		const char *word;
		int priority;
	} severities[HEALTH_COUNT] = {
		[HEALTH_OK] = { "ok", LOG_NOTICE },
		[HEALTH_WARNING] = { "warning", LOG_WARNING },
		[HEALTH_CRITICAL] = { "critical", LOG_CRIT },
	};
	const struct alarm *alarm = &event->alarm;
	const struct alarm_desc *desc = &alarm_descs[alarm->kind];
	const char *const names[] = {
		[EVENT_RAISED] = desc->name,
		[EVENT_CLEARED] = desc->clear_name,
		[EVENT_WITHDRAWN] = "alarm_withdrawn",
	};
	enum health severity = event->kind == EVENT_RAISED ? desc->severity : HEALTH_OK;
	char text[LOG_LINE_SIZE] = "";
	FILE *line = fmemopen(text, sizeof(text) - 1, "w");

	if (!line)
		return;
	fprintf(line, "event=%s id=%016" PRIx64 " severity=%s source=%s", names[event->kind],
		alarm->id, severities[severity].word, alarm->source);
	put_place(line, "", &alarm->at);
	put_place(line, "peer_", &alarm->peer);
	put_quoted(line, "", "msg", alarm->text);
	if (event->kind == EVENT_RAISED)
		put_quoted(line, "", "remedy", desc->remedy);
	fclose(line);
	log_message(severities[severity].priority, "alarm", "%s", text);
}
