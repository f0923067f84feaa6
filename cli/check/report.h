/* The plugin's output. All text from outside passes through here, and loses whatever Nagios, a
 * browser or a terminal would act on. */
#ifndef IBMOND_CLI_CHECK_REPORT_H
#define IBMOND_CLI_CHECK_REPORT_H

#include "cli/check/verdict.h"

enum state {
	STATE_OK,
	STATE_WARNING,
	STATE_CRITICAL,
	STATE_UNKNOWN,
};

/* Fetches the texts of the alarms that will be printed. */
int report_prepare(const struct verdict *verdict, struct agent *agent,
		   const struct options *options, struct error *error);

enum state report_print(const struct verdict *verdict, const struct target *target,
			const struct options *options);

/* The line for a check that could not be made, with its ending. The caller frees it. */
char *report_failure(const struct error *error);

#endif
