/* An alarm's severity, threshold and times: the defaults of its kind, and the configuration's
 * overrides for particular devices, ports and counters. */
#ifndef IBMOND_MODEL_CONTROL_POLICY_H
#define IBMOND_MODEL_CONTROL_POLICY_H

#include "model/control/selector.h"
#include "util/error.h"

/* As an override's severity: the alarm is never raised. */
#define SEVERITY_OFF HEALTH_COUNT

struct policy {
	unsigned severity; /* enum health, or SEVERITY_OFF */
	double threshold;
	msec_t window;
	msec_t hold; /* how long the fault must last before it is raised */
};

/* A NULL list or an empty set selects everything. In policy, 0 (for hold, -1) overrides nothing. */
struct alarm_override {
	const char *kinds;
	const char *devices;
	const char *counters;
	struct port_set ports;
	struct policy policy;
};

/* Later ones win. */
struct override_list {
	const struct alarm_override *items;
	size_t count;
};

/* NULL if the list is empty. The caller frees the selector, which borrows from the list. */
struct selector *overrides_select(const struct override_list *overrides);

/* Applies to policy the overrides that the list's selector has found. */
void policy_override(struct policy *policy, const struct override_list *overrides,
		     struct last_clauses last);

/* Fails unless each name or pattern matches at least one kind of alarm. */
int alarm_kinds_check(const char *kinds, struct error *error);

#endif
