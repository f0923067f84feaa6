/* report and explain. The daemon finds and ranks; this only prints. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/ctl/period.h"
#include "cli/ctl/repairs.h"
#include "cli/ctl/table.h"
#include "util/alloc.h"
#include "util/hostlist.h"
#include "util/json.h"
#include "util/text.h"

#define SHOWN_AS_TEXT 20 /* in each section */
#define MOST_FINDINGS 2000
#define LONGEST_LIST 7000

static const struct column finding_columns[] = {
	{ "section", NULL, "Section", STYLE_TEXT },
	{ "kind", NULL, "Kind", STYLE_TEXT },
	{ "severity", NULL, "Severity", STYLE_STATE },
	{ "first", NULL, "FirstTime", STYLE_TIME },
	{ "last", NULL, "LastTime", STYLE_TIME },
	{ "count", NULL, "Count", STYLE_NUMBER },
	{ "count_before", NULL, "CountBefore", STYLE_NUMBER },
	{ "alarms", NULL, NULL, STYLE_TEXT },
	{ "silenced", NULL, "Silenced", STYLE_TEXT },
	{ "text", NULL, "Text", STYLE_TEXT },
	{ "device", NULL, "Place/Name", STYLE_TEXT },
	{ "guid", NULL, "Place/GUID", STYLE_GUID },
	{ "port", NULL, "Place/PortNumber", STYLE_NUMBER },
	{ "peer", NULL, "Peer/Name", STYLE_TEXT },
	{ "peer_guid", NULL, "Peer/GUID", STYLE_GUID },
	{ "peer_port", NULL, "Peer/PortNumber", STYLE_NUMBER },
	{ "alarm_id", NULL, "AlarmId", STYLE_TEXT },
	{ 0 },
};

/* On a terminal, each section shows those of the columns above that say something there. */
/* clang-format off */
#define SEVERITY { "severity", "SEVERITY", NULL, STYLE_STATE }
#define KIND { "kind", "KIND", NULL, STYLE_TEXT }
#define TIME(key, title) { key, title, NULL, STYLE_TIME }
#define TIMES { "count", "TIMES", NULL, STYLE_NUMBER }
#define ALARM_AND_TEXT { "alarms", "ALARM", NULL, STYLE_TEXT }, { "text", "TEXT", NULL, STYLE_TEXT }

static const struct section {
	const char *name;
	const char *title;
	struct column columns[7];
} sections[] = {
	{ "found", "Found, worst first",
	  { KIND, TIME("first", "FIRST"), TIME("last", "LAST"), ALARM_AND_TEXT } },
	{ "broke", "Broke", { SEVERITY, TIME("first", "RAISED"), TIMES, ALARM_AND_TEXT } },
	{ "recovered", "Recovered",
	  { SEVERITY, TIME("first", "RAISED"), TIME("last", "CLEARED"), TIMES, ALARM_AND_TEXT } },
	{ "withdrawn", "No longer applies",
	  { SEVERITY, TIME("first", "RAISED"), TIME("last", "WITHDRAWN"), ALARM_AND_TEXT } },
	{ "still_open", "Still open from before", { SEVERITY, TIME("first", "RAISED"), ALARM_AND_TEXT } },
	{ "worse", "Links that got worse than in the period before",
	  { KIND, TIME("last", "LAST"), { "text", "TEXT", NULL, STYLE_TEXT } } },
};
/* clang-format on */

static json_t *finding_row(const json_t *finding, bool is_for_text)
{
	json_t *row = row_new(finding_columns, finding);
	json_t *kinds = value_at(finding, "Alarms");
	char alarms[CELL_SIZE] = "";

	for (size_t i = 0; i < json_array_size(kinds); i++)
		text_format(alarms, sizeof(alarms), "%s%s%s", alarms, i ? " " : "",
			    json_string_value(json_array_get(kinds, i)));
	if (is_for_text && json_is_true(value_at(finding, "Silenced")))
		text_format(alarms, sizeof(alarms), "%s (silenced)", alarms);
	row_set(row, "alarms", json_text(alarms));
	return row;
}

/* With section NULL, those of all sections. */
static json_t *finding_rows(const json_t *answer, const char *section)
{
	json_t *rows = json_array();
	json_t *finding;
	size_t i;

	json_array_foreach(value_at(answer, "Findings"), i, finding)
		if (!section || text_is(finding, "Section", section))
			json_array_append_new(rows, finding_row(finding, section));
	return rows;
}

static double observed_percent(const json_t *answer)
{
	return json_number_value(value_at(answer, "ObservedPercent"));
}

static void print_coverage(const json_t *answer)
{
	json_int_t gaps = integer_at(answer, "GapCount");

	printf("Period:    ");
	period_print(answer);
	printf("\nObserved:  %g%%", observed_percent(answer));
	if (gaps == 1)
		printf("; not from ");
	else if (gaps)
		printf("; the longest of %" JSON_INTEGER_FORMAT " gaps is ", gaps);
	if (gaps)
		period_print(value_at(answer, "Gaps/0"));
	putchar('\n');
}

static void print_sections(const struct call *call, const json_t *answer, const char *if_empty)
{
	const json_t *counts = value_at(answer, "SectionCounts");

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		json_int_t count = integer_at(counts, sections[i].name);

		if (!count)
			continue;

		json_t *rows = finding_rows(answer, sections[i].name);

		printf("\n%s\n", sections[i].title);
		table_print(call, sections[i].columns, rows, "");
		count -= (json_int_t)json_array_size(rows);
		if (count)
			printf("and %" JSON_INTEGER_FORMAT " more; raise --limit to see them\n",
			       count);
		json_decref(rows);
	}
	if (json_object_size(counts))
		return;
	if (!integer_at(answer, "GapCount"))
		printf("\n%s.\n", if_empty);
	else if (observed_percent(answer) > 0)
		printf("\n%s in the time that was observed.\n", if_empty);
	else
		puts("\nToo little of the period was observed to say.");
}

static const struct column summary_columns[] = {
	{ "since", NULL, "Since", STYLE_TIME },
	{ "until", NULL, "Until", STYLE_TIME },
	{ "observed_percent", NULL, "ObservedPercent", STYLE_NUMBER },
	{ "hosts", NULL, "HostCount", STYLE_NUMBER },
	{ "links", NULL, "LinkCount", STYLE_NUMBER },
	{ "unknown_hosts", NULL, "UnknownHosts", STYLE_TEXT },
	{ "counts", NULL, "SectionCounts", STYLE_TEXT },
	{ 0 },
};

static void print_data(const struct call *call, const json_t *answer)
{
	json_t *rows = finding_rows(answer, NULL);
	json_t *summary = row_new(summary_columns, answer);
	json_int_t total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		total += integer_at(value_at(answer, "SectionCounts"), sections[i].name);
	row_set(summary, "findings", rows);
	if (call->options[OPT_JSON])
		json_print(summary);
	else
		table_print(call, finding_columns, rows, "");
	/* CSV has no place for what its rows leave out. */
	if (call->options[OPT_CSV] && integer_at(answer, "GapCount"))
		fprintf(stderr, "ibmonctl: only %g%% of the period was observed\n",
			observed_percent(answer));
	if (!call->options[OPT_LIMIT] && (json_int_t)json_array_size(rows) < total)
		fprintf(stderr, "ibmonctl: only the worst %d of each section are listed\n",
			MOST_FINDINGS);
	json_decref(summary);
}

/* hosts is NULL for the report, and otherwise a host list that is fit for a URL. */
static int ask(struct call *call, const char *hosts)
{
	uint64_t limit = prints_text(call) ? SHOWN_AS_TEXT : MOST_FINDINGS;
	struct asked_period period;

	if (call_number(call, OPT_LIMIT, 1, MOST_FINDINGS, &limit) ||
	    period_read(call, hosts ? HOURS(1) : DAYS(1), &period))
		return -1;

	char *more = xasprintf("&Limit=%" PRIu64 "%s%s", limit, hosts ? "&Hosts=" : "",
			       hosts ? hosts : "");
	json_t *report = period_get(call, &period, hosts ? "Explain" : "Report", more);
	const json_t *answer = value_at(report, "Oem/Ibmond");

	free(more);
	if (!report)
		return -1;
	if (value_at(answer, "UnknownHosts"))
		fprintf(stderr, "ibmonctl: left out, since no adapter has the name: %s\n",
			text_at(answer, "UnknownHosts"));
	if (!prints_text(call)) {
		print_data(call, answer);
	} else {
		if (hosts)
			printf("Hosts:     %d\nLinks:     %d\n",
			       (int)integer_at(answer, "HostCount"),
			       (int)integer_at(answer, "LinkCount"));
		print_coverage(answer);
		print_sections(call, answer,
			       hosts ? "Nothing was found on these links"
				     : "Nothing broke, recovered or got worse");
	}
	json_decref(report);
	return hosts || !prints_text(call) ? 0 : repairs_print_head(call);
}

int run_report(struct call *call)
{
	return ask(call, NULL);
}

int run_explain(struct call *call)
{
	struct host_names hosts = { 0 };
	char list[LONGEST_LIST];
	int rc = 0;

	for (size_t i = 0; !rc && i < call->word_count; i++)
		if (host_names_expand(&hosts, call->words[i], &call->error))
			rc = call_misuse(call, "%s", call->error.text);
	/* Written again as short as it can be, since it must fit a URL. */
	hostlist_format(list, sizeof(list), (const char **)hosts.names, hosts.count);
	host_names_free(&hosts);
	if (!rc && strlen(list) == sizeof(list) - 1)
		rc = call_misuse(call, "these hosts do not fit a list of %d characters",
				 LONGEST_LIST);
	if (rc)
		return -1;

	char *text = client_escape(list);

	rc = ask(call, text);
	free(text);
	return rc;
}
