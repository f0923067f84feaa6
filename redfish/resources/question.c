#include "redfish/resources/question.h"

#include <stdarg.h>
#include <stdio.h>

#include "redfish/common/links.h"
#include "redfish/protocol/reply.h"
#include "util/moment.h"
#include "util/text.h"

const char *question_text(const struct question *question, const char *name)
{
	const struct http_request *request = question->target->request;

	for (size_t i = 0; i < request->query_count; i++)
		if (!strcmp(request->query[i].name, name))
			return request->query[i].value ? request->query[i].value : "";
	return NULL;
}

int question_refuse(const struct question *question, const char *name, const char *format, ...)
{
	const char *value = question_text(question, name);
	struct error advice;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(advice.text, sizeof(advice.text), format, arguments);
	va_end(arguments);
	return reply_explained(question->reply, REFUSE_QUERY_VALUE,
			       REFUSAL_ARGUMENTS(value ? value : "", name), "%s", advice.text);
}

json_t *question_failed(const struct question *question, const struct error *error)
{
	reply_explained(question->reply, REFUSE_BUSY, REFUSAL_ARGUMENTS("60"),
			"The history cannot be read: %s.", error->text);
	return NULL;
}

json_t *question_has_no_subject(const struct question *question)
{
	reply_refusal(question->reply, REFUSE_URI, question->target->request->path, NULL);
	return NULL;
}

int question_number(const struct question *question, const char *name, uint64_t least,
		    uint64_t most, uint64_t *number)
{
	const char *text = question_text(question, name);

	if (text && (!text_to_u64(text, 10, number) || *number < least || *number > most))
		return question_refuse(question, name,
				       "%s takes a number from %" PRIu64 " to %" PRIu64 ".", name,
				       least, most);
	return 0;
}

static int read_time(const struct question *question, const char *name, int64_t now, int64_t *wall)
{
	const char *text = question_text(question, name);
	struct error error;

	if (text && moment_parse(text, now, wall, &error))
		return question_refuse(question, name, "%s: %s.", name, error.text);
	*wall -= *wall % SECONDS(1);
	return 0;
}

int question_read_period(struct question *question, msec_t length)
{
	struct period *period = &question->period;
	/* Rounded up, so that the period includes the last sweep. */
	int64_t now = (clock_to_wall(question->target->reader->now) / SECONDS(1) + 1) * SECONDS(1);
	char since[CLOCK_TEXT_SIZE];
	char until[CLOCK_TEXT_SIZE];

	period->until = now;
	if (read_time(question, "Until", now, &period->until))
		return -1;
	if (period->until > now)
		period->until = now;
	period->since = period->until > length ? period->until - length : 0;
	if (read_time(question, "Since", now, &period->since))
		return -1;
	if (period->since < period->until)
		return 0;
	return question_refuse(question, "Since", "The period must start before %s, %s, not at %s.",
			       period->until == now ? "now" : "its end",
			       moment_format(period->until, until),
			       moment_format(period->since, since));
}

json_t *value_wall_time(int64_t wall)
{
	char text[CLOCK_TEXT_SIZE];

	return json_text(wall ? moment_format(wall, text) : NULL);
}

json_t *report_new(const struct question *question, const char *name, const struct oem_type *type,
		   json_t **oem)
{
	json_t *report = resource_new(question->target, "%s", name);
	char text[CLOCK_TEXT_SIZE];

	put(report, "MetricReportDefinition",
	    link_to(TELEMETRY_URI "/MetricReportDefinitions/%s", question->definition));
	put(report, "Timestamp", value_time(question->target->reader->now));
	*oem = oem_attach(report, type);
	oem_set(*oem, "Since", json_string(moment_format(question->period.since, text)));
	oem_set(*oem, "Until", json_string(moment_format(question->period.until, text)));
	put(report, "MetricValues", json_array());
	return report;
}

static void add_text(json_t *report, const char *metric, const char *text, json_t *time,
		     json_t *property)
{
	json_t *value = json_object();

	put(value, "MetricId", json_string_nocheck(metric));
	put(value, "MetricValue", json_string_nocheck(text));
	put(value, "Timestamp", json_incref(time));
	put(value, "MetricProperty", json_incref(property));
	json_array_append_new(json_object_get(report, "MetricValues"), value);
}

void report_add(json_t *report, const char *metric, double value, json_t *time, json_t *property)
{
	char text[32];

	if (!isfinite(value))
		return;
	snprintf(text, sizeof(text), fabs(value) >= 1e6 && fabs(value) < 1e18 ? "%.0f" : "%.6g",
		 value);
	add_text(report, metric, text, time, property);
}

void report_add_count(json_t *report, const char *metric, uint64_t count, json_t *time,
		      json_t *property)
{
	char text[32];

	snprintf(text, sizeof(text), "%" PRIu64, count);
	add_text(report, metric, text, time, property);
}
