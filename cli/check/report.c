#include "cli/check/report.h"

#include <math.h>
#include <sys/param.h>
#include <time.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

/* Even with the longest texts, this many lines fit the 8 KiB of output that Nagios keeps. */
#define MAX_LISTED 10
#define TEXT_SIZE 600

static const char *const state_names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

static const struct {
	enum state state;
	const char *label;
} ranks[RANK_COUNT] = {
	[RANK_SILENCED] = { STATE_OK, "Silenced" },
	[RANK_OLD] = { STATE_OK, "When last read" },
	[RANK_NOTICE] = { STATE_OK, "Notice" },
	[RANK_UNREAD] = { STATE_UNKNOWN, "Unknown" },
	[RANK_WARNING] = { STATE_WARNING, "Warning" },
	[RANK_BLIND] = { STATE_UNKNOWN, "Unknown" },
	[RANK_CRITICAL] = { STATE_CRITICAL, "Critical" },
};

/* Replaces unsafe characters: '|' starts the performance data, Nagios takes "\n" for a line break,
 * and web interfaces may render HTML tags. */
static void put_text(FILE *out, const char *raw)
{
	char text[TEXT_SIZE];

	text_copy(text, sizeof(text), raw);
	for (char *special = text; (special = strpbrk(special, "|\\<>"));)
		*special = '?';
	fputs(text, out);
}

static size_t listed_count(const struct verdict *verdict, const struct options *options)
{
	return options->verbosity ? verdict->count : MIN(verdict->count, MAX_LISTED);
}

int report_prepare(const struct verdict *verdict, struct agent *agent,
		   const struct options *options, struct error *error)
{
	struct row **alarms = NULL;
	size_t count = 0;

	for (size_t i = 0; i < listed_count(verdict, options); i++)
		if (verdict->findings[i].alarm)
			*ARRAY_APPEND(alarms, count) = verdict->findings[i].alarm;

	int status =
		agent_get_many(agent, TABLE_ALARMS,
			       COLUMN(ALARM_TEXT) | (options->verbosity ? COLUMN(ALARM_REMEDY) : 0),
			       alarms, count, error);

	free(alarms);
	return status;
}

static void print_finding(const struct finding *finding)
{
	const struct row *alarm = finding->alarm;

	/* An alarm that cleared during the check has no text, so print its kind. */
	put_text(stdout,
		 alarm ? row_text(alarm, row_has(alarm, ALARM_TEXT) ? ALARM_TEXT : ALARM_KIND)
		       : finding->text);
}

static void print_summary(const struct verdict *verdict, const struct target *target)
{
	static const enum figure order[] = {
		FIGURE_SWITCHES, FIGURE_ADAPTERS, FIGURE_LINKS,       FIGURE_PORTS_UP,
		FIGURE_SUPPLIES, FIGURE_FANS,     FIGURE_TEMPERATURE, FIGURE_CABLES,
		FIGURE_DATA_AGE, FIGURE_ALARMS,
	};
	const char *separator = "";

	if (target->name) {
		put_text(stdout, target->name);
		separator = ": ";
	}
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		const struct figure_desc *desc = &figure_descs[order[i]];
		double value = verdict->figures[order[i]];

		if (isnan(value))
			continue;
		printf("%s%.10g %s", separator, value, value == 1 ? desc->one : desc->many);
		separator = ", ";
	}
	if (verdict->without_measure)
		printf("; no such readings of %zu switch%s", verdict->without_measure,
		       verdict->without_measure == 1 ? "" : "es");
}

static void print_dump_time(long age)
{
	time_t moment = time(NULL) - age;
	char text[sizeof("2026-01-01 00:00")];
	struct tm parts;

	if (gmtime_r(&moment, &parts) && strftime(text, sizeof(text), "%F %R", &parts))
		printf(" [from ibdiagnet's dump of %s UTC]", text);
}

static void print_performance(const struct verdict *verdict, const struct options *options)
{
	const char *separator = " | ";

	for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
		bool is_measure = figure == mode_descs[options->mode].measure;

		if (isnan(verdict->figures[figure]))
			continue;
		printf("%s%s=%.10g%s;%s;%s%s", separator, figure_descs[figure].label,
		       verdict->figures[figure], figure_descs[figure].unit,
		       is_measure && options->warning.text ? options->warning.text : "",
		       is_measure && options->critical.text ? options->critical.text : "",
		       figure == FIGURE_TEMPERATURE ? "" : ";0");
		separator = " ";
	}
}

static void print_list(const struct verdict *verdict, const struct options *options)
{
	size_t count = listed_count(verdict, options);

	for (const struct finding *each = verdict->findings; each < verdict->findings + count;
	     each++) {
		printf("%s: ", ranks[each->rank].label);
		print_finding(each);
		if (each->alarm && row_has(each->alarm, ALARM_REMEDY)) {
			fputs("\n  Try first: ", stdout);
			put_text(stdout, row_text(each->alarm, ALARM_REMEDY));
		}
		putchar('\n');
	}
	if (count < verdict->count)
		printf("And %zu more, which -v lists\n", verdict->count - count);
}

enum state report_print(const struct verdict *verdict, const struct target *target,
			const struct options *options)
{
	const struct finding *worst = verdict->count ? verdict->findings : NULL;
	enum state state = worst ? ranks[worst->rank].state : STATE_OK;

	printf("IBMOND %s - ", state_names[state]);
	if (state == STATE_OK)
		print_summary(verdict, target);
	if (worst && state == STATE_OK)
		printf(". %s: ", ranks[worst->rank].label);
	if (worst)
		print_finding(worst);
	if (verdict->count > 1)
		printf(" (and %zu more)", verdict->count - 1);
	if (verdict->dump_age >= 0)
		print_dump_time(verdict->dump_age);
	print_performance(verdict, options);
	putchar('\n');
	if (worst && (verdict->count > 1 || options->verbosity))
		print_list(verdict, options);
	return state;
}

char *report_failure(const struct error *error)
{
	struct buffer line;
	FILE *out = buffer_open(&line);

	fprintf(out, "IBMOND %s - ", state_names[STATE_UNKNOWN]);
	put_text(out, error->text);
	fputc('\n', out);
	return buffer_close(&line);
}
