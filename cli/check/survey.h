/* All that one check needs to know from ibmond. It never reads the table of ports, so its cost
 * follows the number of switches and alarms. */
#ifndef IBMOND_CLI_CHECK_SURVEY_H
#define IBMOND_CLI_CHECK_SURVEY_H

#include "cli/check/agent.h"

struct survey {
	struct rows scalars, sources, alarms;
	struct rows chassis; /* all of them; for a device, itself if it is one */
	/* The device that was asked for, if any. */
	struct target {
		struct rows rows;
		const char *name;    /* NULL for the whole fabric */
		const char *context; /* NULL unless it is a chassis */
		uint64_t guid;
		long reachability;
		bool is_host; /* an adapter, or the host that runs ibmond */
	} target;
};

/* Start with all zeroes. Alarms come without their texts. */
int survey_read(struct survey *survey, struct agent *agent, const struct options *options,
		struct error *error);

/* Call it after the last request. To snmpd, a subagent that has left is one with empty tables,
 * which would pass for a fabric with no alarms. */
int survey_confirm(const struct survey *survey, struct agent *agent, struct error *error);

void survey_free(struct survey *survey);

/* False for a row that came or went while it was being read. */
bool alarm_is_whole(const struct row *alarm);

#endif
