/* A GET of a metric report: its query parameters, and the start of its answer. */
#ifndef IBMOND_REDFISH_RESOURCES_QUESTION_H
#define IBMOND_REDFISH_RESOURCES_QUESTION_H

#include "history/query.h"
#include "redfish/schema/oem.h"

#define TELEMETRY_URI "/redfish/v1/TelemetryService"

struct question {
	const struct target *target;
	struct http_reply *reply;
	struct history *history;
	const char *definition; /* the Id of its MetricReportDefinition */
	const char *subject;    /* what follows that and a '-' in the report's Id; or "" */
	struct period period;   /* in whole seconds, and not in the future */
};

/* Returns the report, or NULL with a refusal in question->reply. */
typedef json_t *answer_fn(const struct question *question);

/* metric_reports.c */
answer_fn answer_ports, answer_fabric, answer_sensors;

/* finding_reports.c */
answer_fn answer_report, answer_explain;

/* event_report.c */
answer_fn answer_events;

/* The first two properties of each report's Oem type. */
#define PERIOD_PROPERTIES                                                                          \
	{ OEM(TIME, "Since", "The start of the period.") },                                        \
	{                                                                                          \
		OEM(TIME, "Until", "The end of the period, which is not part of it.")              \
	}

/* Sets the period from Since and Until. Without Since, the period has this length. */
int question_read_period(struct question *question, msec_t length);

/* NULL if the parameter was not given. */
const char *question_text(const struct question *question, const char *name);

/* Leaves *number alone if the parameter was not given. */
int question_number(const struct question *question, const char *name, uint64_t least,
		    uint64_t most, uint64_t *number);

/* Refuses the value of a parameter. Returns -1. */
int question_refuse(const struct question *question, const char *name, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Refuses the request because the history cannot be read. Returns NULL. */
json_t *question_failed(const struct question *question, const struct error *error);

/* Refuses the request because nothing has the report's Id. Returns NULL. */
json_t *question_has_no_subject(const struct question *question);

/* A MetricReport without values. *oem is its Oem.Ibmond, borrowed, with the period set. */
json_t *report_new(const struct question *question, const char *name, const struct oem_type *type,
		   json_t **oem);

/* Add to MetricValues, unless the value is NAN. They borrow time and property, which may be NULL.
 */
void report_add(json_t *report, const char *metric, double value, json_t *time, json_t *property);
void report_add_count(json_t *report, const char *metric, uint64_t count, json_t *time,
		      json_t *property);

/* Milliseconds since 1970; null for 0. */
json_t *value_wall_time(int64_t wall);

#endif
