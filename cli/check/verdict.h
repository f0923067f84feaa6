/* From a survey to findings and figures. What is a fault, and how bad, is ibmond's word. */
#ifndef IBMOND_CLI_CHECK_VERDICT_H
#define IBMOND_CLI_CHECK_VERDICT_H

#include "cli/check/survey.h"

/* The highest decides. A standing warning must not hide that ibmond has gone blind, and one stale
 * sensor must not hide a warning. */
enum rank {
	RANK_SILENCED,
	RANK_OLD, /* an alarm of a source that is no longer read */
	RANK_NOTICE,
	RANK_UNREAD, /* some readings are missing */
	RANK_WARNING,
	RANK_BLIND,
	RANK_CRITICAL,
	RANK_COUNT
};

struct finding {
	enum rank rank;
	size_t precedence, sequence;
	struct row *alarm; /* the survey's; if NULL, there is text */
	char *text;
};

struct verdict {
	struct finding *findings; /* the most important first */
	size_t count;
	double figures[FIGURE_COUNT]; /* NAN if unknown, or not of this mode */
	const char *hottest;          /* the name of the chassis with that temperature */
	size_t without_measure;       /* switches that have no readings for this mode */
};

/* The verdict borrows from the survey. */
void verdict_make(struct verdict *verdict, const struct survey *survey,
		  const struct options *options);
void verdict_free(struct verdict *verdict);

#endif
