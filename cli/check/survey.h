/* The data that one check reads from ibmond. The port table is never read, so the cost depends only
 * on the number of switches and alarms. */
#ifndef IBMOND_CLI_CHECK_SURVEY_H
#define IBMOND_CLI_CHECK_SURVEY_H

#include "cli/check/agent.h"

struct survey {
	struct rows scalars, sources, alarms;
	struct rows chassis; /* all, or only the requested device if it is a chassis */
	/* The device that was asked for, if any. */
	struct target {
		struct rows rows;    /* of the device, or of the adapters of ibmond's host */
		const char *name;    /* NULL for the whole fabric */
		const char *context; /* NULL unless it is a chassis */
		uint64_t guid;
		long reachability, health;
		bool is_host; /* an adapter, or the host that runs ibmond */
	} target;
};

/* survey must be zeroed first. Alarm texts are not read: see report_prepare(). */
int survey_read(struct survey *survey, struct agent *agent, const struct options *options,
		struct error *error);

/* Checks that ibmond is still there; call it after the last request. If the subagent has gone,
 * snmpd serves empty tables, which would look like a fabric without alarms. */
int survey_confirm(const struct survey *survey, struct agent *agent, struct error *error);

void survey_free(struct survey *survey);

/* Returns false for an incomplete row: the alarm began or ended during the walk. */
bool alarm_is_whole(const struct row *alarm);

#endif
