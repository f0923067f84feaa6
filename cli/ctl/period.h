/* --since and --until, and requests for the daemon's metric reports. */
#ifndef IBMOND_CLI_CTL_PERIOD_H
#define IBMOND_CLI_CTL_PERIOD_H

#include "cli/ctl/client.h"
#include "util/moment.h"

#define METRIC_REPORTS ROOT "/TelemetryService/MetricReports"

/* The period as query parameters. */
struct asked_period {
	char query[96];
};

bool call_has_period(const struct call *call);

/* Checks the options. Without --since, the period ends at --until or now, and has this length. */
int period_read(struct call *call, msec_t length, struct asked_period *period);

/* Gets a report; more is "" or further parameters, each after an '&'. The first reply fixes the
 * period, so that "8h" is the same time in later requests. The caller releases the report. */
json_t *period_get(struct call *call, struct asked_period *period, const char *report,
		   const char *more);

/* A time in a reply, as milliseconds since 1970; 0 if it is missing. */
int64_t wall_at(const json_t *object, const char *path);

/* Prints "2026-03-01 22:15:00 to 2026-03-02 06:15:00 (8h)" in the local zone, from the Since and
 * Until of object. */
void period_print(const json_t *object);

/* The port that a URI leads to, and that one of a report's MetricValues is about; or 0. */
unsigned port_in_uri(const char *uri);
unsigned metric_port(const json_t *value);

/* Its MetricValue as a number, which the caller releases. */
json_t *metric_number(const json_t *value);

#endif
