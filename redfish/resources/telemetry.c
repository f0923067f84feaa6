/* The TelemetryService, which serves the history. Every report is made on request. */
#include "redfish/common/links.h"
#include "redfish/protocol/reply.h"
#include "redfish/resources/metrics.h"
#include "redfish/resources/question.h"
#include "redfish/resources/resources.h"
#include "util/patterns.h"

#define REPORTS_URI TELEMETRY_URI "/MetricReports"

static const struct definition {
	const char *id;
	const char *help;
	const char *parameters; /* besides Since and Until */
	answer_fn *answer;
	msec_t length; /* of the default period */
	enum metric_family family;
	bool has_subject; /* its reports are ID-SUBJECT */
} definitions[] = {
	{ "Report", "What broke, recovered, stayed open or got worse", "Limit", answer_report,
	  DAYS(1), OF_FINDINGS, false },
	{ "Explain", "What happened on the links of some hosts, and between them", "Hosts, Limit",
	  answer_explain, HOURS(1), OF_FINDINGS, false },
	{ "Events", "The events of a period, silenced ones included", "Devices, Limit, Skip",
	  answer_events, DAYS(1), OF_EVENTS, false },
	{ "Ports", "The ports of one switch chip or adapter", "Port, Step, Steps, Metrics",
	  answer_ports, HOURS(1), OF_PORTS, true },
	{ "Fabric",
	  "All ports together: the sum of their means and counts, and the worst of the rest",
	  "Steps, Metrics", answer_fabric, HOURS(1), OF_PORTS, false },
	{ "Sensors", "The temperatures and the power of one chassis", "Step, Steps, Metrics",
	  answer_sensors, HOURS(1), OF_SENSORS, true },
};

#define FOR_EACH_DEFINITION(each)                                                                  \
	for (const struct definition *(each) = definitions;                                        \
	     (each) < definitions + ARRAY_SIZE(definitions); (each)++)

static json_t *build_service(const struct target *target)
{
	json_t *service = resource_new(target, "History");
	bool is_on = target->service->history;

	put(service, "ServiceEnabled", json_boolean(is_on));
	put_path(service, "Status/State", json_string(is_on ? "Enabled" : "Disabled"));
	put(service, "MinCollectionInterval", json_string("PT1M"));
	put(service, "SupportedCollectionFunctions",
	    json_pack("[s, s, s, s]", "Average", "Maximum", "Minimum", "Summation"));
	put_subordinate(service, target, "MetricDefinitions");
	put_subordinate(service, target, "MetricReportDefinitions");
	put_subordinate(service, target, "MetricReports");
	return service;
}

static void list_metrics(const struct target *target, struct page *page)
{
	struct metric metrics[MOST_METRICS];
	size_t count = metrics_list(metrics);

	for (size_t i = 0; i < count; i++)
		PAGE_OFFER(page, link_to("%s/%s", target->uri, metrics[i].id));
}

static json_t *metric_resource(const struct target *target, const struct metric *metric)
{
	json_t *resource = resource_new(target, "%s", metric->id);
	bool is_sum = !strcmp(metric->function, "Summation");
	bool omits_zero = is_sum && (metric->family == OF_PORTS);

	put(resource, "Description",
	    json_sprintf("%s%s", metric->help,
			 omits_zero ? " The sum over a step or a period; left out if it is 0."
				    : ""));
	put(resource, "MetricType", json_string(is_sum ? "Numeric" : "Gauge"));
	put(resource, "MetricDataType",
	    json_string(metric->form == FORM_COUNT ? "Integer" : "Decimal"));
	put(resource, "Implementation", json_string("Calculated"));
	put(resource, "Calculable", json_string(is_sum ? "Summable" : "NonSummable"));
	if (metric->unit)
		put(resource, "Units", json_string(metric->unit));
	return resource;
}

static json_t *build_metric(const struct target *target)
{
	struct metric metrics[MOST_METRICS];
	size_t count = metrics_list(metrics);

	for (size_t i = 0; i < count; i++)
		if (!strcmp(metrics[i].id, target->id))
			return metric_resource(target, &metrics[i]);
	return NULL;
}

static void list_definitions(const struct target *target, struct page *page)
{
	FOR_EACH_DEFINITION(definition)
	PAGE_OFFER(page, link_to("%s/%s", target->uri, definition->id));
}

static json_t *metrics_of(enum metric_family family)
{
	struct metric metrics[MOST_METRICS];
	size_t count = metrics_list(metrics);
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		if (metrics[i].family == family)
			json_array_append_new(list, json_pack("{s:s, s:s, s:s}", "MetricId",
							      metrics[i].id, "CollectionFunction",
							      metrics[i].function,
							      "CollectionTimeScope", "Interval"));
	return list;
}

static json_t *definition_resource(const struct target *target, const struct definition *definition)
{
	json_t *resource = resource_new(target, "%s", definition->help);
	bool is_on = target->service->history;

	put(resource, "Description",
	    json_sprintf("Its reports take the query parameters Since, Until, %s.",
			 definition->parameters));
	put(resource, "MetricReportDefinitionType", json_string("OnRequest"));
	put(resource, "MetricReportDefinitionEnabled", json_boolean(is_on));
	put(resource, "ReportActions", json_pack("[s]", "LogToMetricReportsCollection"));
	put(resource, "ReportTimespan",
	    json_sprintf("PT%dH", (int)(definition->length / HOURS(1))));
	put(resource, "Metrics", metrics_of(definition->family));
	if (is_on && !definition->has_subject)
		put(resource, "MetricReport", link_to(REPORTS_URI "/%s", definition->id));
	return resource;
}

static json_t *build_definition(const struct target *target)
{
	FOR_EACH_DEFINITION(definition)
	if (!strcmp(definition->id, target->id))
		return definition_resource(target, definition);
	return NULL;
}

static void offer_sensors(struct page *page, const struct chassis_ref *ref)
{
	char id[CHASSIS_REF_ID_SIZE];

	if (chassis_ref_is_served(ref) && chassis_ref_next_sensor(ref, NULL))
		PAGE_OFFER(page, link_to(REPORTS_URI "/Sensors-%s", chassis_ref_id(ref, id)));
}

static void list_reports(const struct target *target, struct page *page)
{
	const struct fleet *fleet = target->reader->snapshot->fleet;

	if (!target->service->history)
		return;
	FOR_EACH_DEFINITION(definition)
	if (!definition->has_subject)
		PAGE_OFFER(page, link_to(REPORTS_URI "/%s", definition->id));
	for (size_t i = 0; i < fleet->chip_count; i++)
		if (!fleet->chips[i]->is_aggregation_node)
			PAGE_OFFER(page, link_to(REPORTS_URI "/Ports-%s", fleet->chips[i]->id));
	for (size_t i = 0; i < fleet->chassis_count; i++) {
		struct chassis_ref whole =
			chassis_ref_of_chassis(target->reader, fleet->chassis[i]);
		struct chassis_ref inner;

		offer_sensors(page, &whole);
		for (size_t cursor = 0; chassis_ref_next_inner(&whole, &cursor, &inner);)
			offer_sensors(page, &inner);
	}
}

/* Ignoring a misspelt Since would answer for another period. */
static int check_parameters(const struct question *question, const struct definition *definition)
{
	const struct http_request *request = question->target->request;

	for (size_t i = 0; i < request->query_count; i++) {
		const char *name = request->query[i].name;

		if (name[0] != '$' && !patterns_match("Since, Until", name) &&
		    !patterns_match(definition->parameters, name))
			return question_refuse(question, name,
					       "This report takes Since, Until, %s.",
					       definition->parameters);
	}
	return 0;
}

static json_t *ask_report(const struct target *target, struct http_reply *reply)
{
	size_t length = strcspn(target->id, "-");
	bool has_subject = target->id[length];
	struct question question = { .target = target,
				     .reply = reply,
				     .history = target->service->history,
				     .subject = target->id + length + has_subject };

	if (!question.history) {
		reply_explained(
			reply, REFUSE_URI, REFUSAL_ARGUMENTS(target->uri),
			"This ibmond keeps no history. It needs enabled = yes in [history], "
			"and a state_dir.");
		return NULL;
	}
	FOR_EACH_DEFINITION(definition)
	{
		if (strlen(definition->id) != length ||
		    strncmp(definition->id, target->id, length) != 0 ||
		    definition->has_subject != has_subject)
			continue;
		question.definition = definition->id;
		return check_parameters(&question, definition) ||
				       question_read_period(&question, definition->length)
			       ? NULL
			       : definition->answer(&question);
	}
	return question_has_no_subject(&question);
}

/* clang-format off */
const struct route telemetry_routes[] = {
	{ TELEMETRY_URI,
	  "TelemetryService.v1_4_1", .build = build_service },
	{ TELEMETRY_URI "/MetricDefinitions",
	  "MetricDefinitionCollection", .list = list_metrics },
	{ TELEMETRY_URI "/MetricDefinitions/{id}",
	  "MetricDefinition.v1_3_5", .build = build_metric },
	{ TELEMETRY_URI "/MetricReportDefinitions",
	  "MetricReportDefinitionCollection", .list = list_definitions },
	{ TELEMETRY_URI "/MetricReportDefinitions/{id}",
	  "MetricReportDefinition.v1_4_7", .build = build_definition },
	{ REPORTS_URI,
	  "MetricReportCollection", .list = list_reports },
	{ REPORTS_URI "/{id}",
	  "MetricReport.v1_5_2", .ask = ask_report, .may_block = true },
	{ 0 },
};
/* clang-format on */
