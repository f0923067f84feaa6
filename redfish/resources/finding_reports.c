/* The reports Report and Explain. history/ finds and ranks; this only writes JSON. */
#include "history/explain.h"
#include "history/report.h"
#include "redfish/common/alarm_event.h"
#include "redfish/protocol/reply.h"
#include "redfish/resources/question.h"
#include "redfish/resources/resources.h"
#include "util/alloc.h"
#include "util/hostlist.h"
#include "util/text.h"

#define DEFAULT_FINDINGS 100 /* in each section */
#define MOST_FINDINGS 2000
#define MOST_GAPS 100
#define FINDING_BYTES 5000 /* as JSON values and as text */

static const struct oem_property end_properties[] = {
	{ OEM(TEXT, "Name", "The name of the device or the chassis.") },
	{ OEM(GUID, "GUID", "Its GUID.") },
	{ OEM(INTEGER, "PortNumber", "The number of its port.") },
};

static const struct oem_type oem_end = { OEM_TYPE("FindingPlace", end_properties) };

static const char *const severities[] = { "Notice", "Warning", "Critical" };

static const struct oem_property finding_properties[] = {
	{ OEM(TEXT, "Section", "The part of the report that it is in."),
	  OEM_CHOICES(finding_section_names) },
	{ OEM(TEXT, "Kind", "The worst of what happened there."), OEM_CHOICES(finding_kind_names) },
	{ OEM(TEXT, "Text", "What happened and where.") },
	{ OEM(TEXT, "Severity", "That of its worst alarm; null without an alarm."),
	  OEM_CHOICES(severities) },
	{ OEM(TEXT, "Alarms", "The kinds of alarm that it covers."), .is_list = true },
	{ OEM(TEXT, "AlarmId", "The id of its worst alarm.") },
	{ OEM(BOOLEAN, "Silenced", "Whether all its alarms were silenced.") },
	{ OEM(TIME, "FirstTime", "When it began, which for an alarm may be before the period.") },
	{ OEM(TIME, "LastTime", "When it ended; null if an alarm was open at the period's end.") },
	{ OEM(INTEGER, "Count",
	      "How often the alarm was raised in the period. For a link that got worse, its errors "
	      "and drops of this Kind that grew.") },
	{ OEM(INTEGER, "CountBefore", "Those errors and drops in the period before.") },
	{ OEM(OBJECT, "Place", "Where it is."), .type = &oem_end },
	{ OEM(OBJECT, "Peer", "The other end of the link concerned."), .type = &oem_end },
};

static const struct oem_type oem_finding = { OEM_TYPE("Finding", finding_properties) };

static const struct oem_property gap_properties[] = { PERIOD_PROPERTIES };
static const struct oem_type oem_gap = { OEM_TYPE("Gap", gap_properties) };

static const struct oem_property findings_properties[] = {
	PERIOD_PROPERTIES,
	{ OEM(NUMBER, "ObservedPercent", "How much of the period was observed, rounded down.") },
	{ OEM(INTEGER, "GapCount", "How many parts of the period were not observed.") },
	{ OEM(OBJECT, "Gaps", "The longest of them, longest first."), .type = &oem_gap,
	  .is_list = true },
	{ OEM(INTEGER, "HostCount", "In Explain, the hosts that were found.") },
	{ OEM(INTEGER, "LinkCount", "In Explain, the links that were examined.") },
	{ OEM(TEXT, "UnknownHosts",
	      "In Explain, a host list of the names that match no adapter.") },
	{ OEM(COUNTS, "SectionCounts", "How many findings each section has, listed or not.") },
	{ OEM(OBJECT, "Findings", "By section, and the worst first."), .type = &oem_finding,
	  .is_list = true },
};

const struct oem_type oem_findings = { OEM_TYPE("Findings", findings_properties) };

static json_t *end_object(const struct finding_end *end)
{
	if (!end->name[0])
		return json_null();

	json_t *object = oem_object(&oem_end);

	oem_set(object, "Name", json_text(end->name));
	oem_set(object, "GUID", value_guid(end->guid));
	oem_set(object, "PortNumber", value_positive(end->port));
	return object;
}

static json_t *finding_object(const struct finding *finding)
{
	json_t *object = oem_object(&oem_finding);
	json_t *alarms = json_array();

	for (enum alarm_kind kind = 0; kind < ALARM_KIND_COUNT; kind++)
		if (finding->alarms[kind])
			json_array_append_new(alarms, json_string(alarm_descs[kind].name));
	oem_set(object, "Section", json_string(finding_section_names[finding->section]));
	oem_set(object, "Kind", json_string(finding_kind_names[finding->kind]));
	oem_set(object, "Text", json_text(finding->text));
	oem_set(object, "Alarms", alarms);
	if (finding->severity) {
		oem_set(object, "Severity", json_string(severities[finding->severity - HEALTH_OK]));
		oem_set(object, "AlarmId", json_sprintf(ALARM_ID_FORMAT, finding->alarm_id));
		oem_set(object, "Silenced", json_boolean(finding->silenced));
	}
	oem_set(object, "FirstTime", value_wall_time(finding->first));
	oem_set(object, "LastTime", value_wall_time(finding->last));
	oem_set(object, "Count", value_whole(finding->count));
	oem_set(object, "CountBefore", value_whole(finding->count_before));
	oem_set(object, "Place", end_object(&finding->at));
	oem_set(object, "Peer", end_object(&finding->peer));
	return object;
}

static void put_findings(json_t *oem, const struct target *target, const struct findings *findings,
			 uint64_t limit)
{
	size_t counts[SECTION_COUNT] = { 0 };
	json_t *by_section = json_object();
	json_t *list = json_array();

	for (size_t i = 0; i < findings->count; i++) {
		if (counts[findings->items[i].section]++ >= limit)
			continue;
		if (!target_may_keep(target, FINDING_BYTES))
			break;
		json_array_append_new(list, finding_object(&findings->items[i]));
	}
	for (enum finding_section section = 0; section < SECTION_COUNT; section++)
		if (counts[section])
			put(by_section, finding_section_names[section],
			    json_count(counts[section]));
	oem_set(oem, "SectionCounts", by_section);
	oem_set(oem, "Findings", list);
}

static int longest_first(const void *left, const void *right)
{
	const struct period *a = left;
	const struct period *b = right;
	int order = COMPARE(b->until - b->since, a->until - a->since);

	return order ? order : COMPARE(a->since, b->since);
}

static void put_gaps(json_t *oem, struct findings *findings)
{
	json_t *list = json_array();

	array_sort(findings->gaps, findings->gap_count, sizeof(*findings->gaps), longest_first);
	for (size_t i = 0; i < findings->gap_count && i < MOST_GAPS; i++) {
		json_t *gap = oem_object(&oem_gap);

		oem_set(gap, "Since", value_wall_time(findings->gaps[i].since));
		oem_set(gap, "Until", value_wall_time(findings->gaps[i].until));
		json_array_append_new(list, gap);
	}
	oem_set(oem, "GapCount", json_count(findings->gap_count));
	oem_set(oem, "Gaps", list);
}

static json_t *findings_report(const struct question *question, const char *name,
			       struct findings *findings, uint64_t limit, json_t **oem)
{
	json_t *report = report_new(question, name, &oem_findings, oem);
	json_t *since = json_object_get(*oem, "Since");
	double percent = findings_observed_percent(findings, question->period);

	report_add(report, "ObservedPercent", percent, since, NULL);
	report_add_count(report, "Findings", findings->count, since, NULL);
	oem_set(*oem, "ObservedPercent", value_decimal(percent));
	put_gaps(*oem, findings);
	put_findings(*oem, question->target, findings, limit);
	return report;
}

json_t *answer_report(const struct question *question)
{
	struct findings findings = { 0 };
	uint64_t limit = DEFAULT_FINDINGS;
	struct error error;
	json_t *oem;

	if (question_number(question, "Limit", 0, MOST_FINDINGS, &limit))
		return NULL;

	json_t *report = history_report(question->history, question->target->reader,
					question->period, &findings, &error)
				 ? question_failed(question, &error)
				 : findings_report(question, "What broke, recovered or got worse",
						   &findings, limit, &oem);

	findings_free(&findings);
	return report;
}

static json_t *explain_job(const struct question *question, const struct job *job,
			   const char *unknown, uint64_t limit)
{
	struct findings findings = { 0 };
	struct error error;
	size_t link_count;
	json_t *oem = NULL;
	json_t *report = history_explain(question->history, question->target->reader, job,
					 question->period, &findings, &link_count, &error)
				 ? question_failed(question, &error)
				 : findings_report(question, "What happened between some hosts",
						   &findings, limit, &oem);

	if (report) {
		oem_set(oem, "HostCount", json_count(job->hosts.count));
		oem_set(oem, "LinkCount", json_count(link_count));
		oem_set(oem, "UnknownHosts", json_text(unknown));
	}
	findings_free(&findings);
	return report;
}

json_t *answer_explain(const struct question *question)
{
	const char *hosts = question_text(question, "Hosts");
	uint64_t limit = DEFAULT_FINDINGS;
	struct job job = { 0 };
	struct error error;
	json_t *report = NULL;
	char list[400];
	char unknown[sizeof(list)];

	if (question_number(question, "Limit", 0, MOST_FINDINGS, &limit))
		return NULL;

	int rc = job_select(&job, question->target->reader, hosts ? hosts : "*", &error);

	hostlist_format(list, sizeof(list), (const char **)job.unknown.names, job.unknown.count);
	text_copy(unknown, sizeof(unknown), list);
	if (rc)
		question_refuse(question, "Hosts", "Hosts: %s.", error.text);
	else if (hosts && !job.hosts.count)
		reply_explained(question->reply, REFUSE_NOT_FOUND,
				REFUSAL_ARGUMENTS("Host", unknown),
				"No adapter belongs to a host named %s.", unknown);
	else
		report = explain_job(question, &job, unknown, limit);
	job_free(&job);
	return report;
}
