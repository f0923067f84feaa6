#include "agent/alerts.h"

#include <math.h>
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
		[HEALTH_UNKNOWN] = { "ok", LOG_NOTICE }, /* the alarm is over */
		[HEALTH_OK] = { "notice", LOG_NOTICE },
		[HEALTH_WARNING] = { "warning", LOG_WARNING },
		[HEALTH_CRITICAL] = { "critical", LOG_CRIT },
	};
	const struct alarm *alarm = &event->alarm;
	const struct alarm_desc *desc = &alarm_descs[alarm->kind];
	bool is_raise = event->kind == EVENT_RAISED;
	enum health severity = is_raise ? alarm->severity : HEALTH_UNKNOWN;
	char text[LOG_LINE_SIZE] = "";
	FILE *line = fmemopen(text, sizeof(text) - 1, "w");

	if (!line)
		return;
	fprintf(line, "event=%s id=%016" PRIx64 " severity=%s source=%s", event_name(event),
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
	put_quoted(line, "", "msg", alarm->text);
	if (is_raise)
		put_quoted(line, "", "remedy", desc->remedy);
	fclose(line);
	log_message(severities[severity].priority, "alarm", "%s", text);
}
