/* Turns a survey into findings and figures. ibmond, not the plugin, decides what is a fault and how
 * severe it is. */
#ifndef IBMOND_CLI_CHECK_VERDICT_H
#define IBMOND_CLI_CHECK_VERDICT_H

#include "cli/check/survey.h"

/* The highest rank decides the result. A lasting warning must not hide that ibmond cannot collect,
 * and one stale sensor must not hide a warning. */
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
	struct row *alarm; /* a row of the survey; if NULL, text is set */
	char *text;
};

struct verdict {
	struct finding *findings; /* the most important first */
	size_t count;
	double figures[FIGURE_COUNT]; /* NAN if unknown, or not used by this mode */
	const char *hottest;          /* name of the chassis with the highest temperature */
	long dump_age;          /* in seconds, of the oldest dump that is served; -1 without one */
	size_t without_measure; /* switches that have no readings for this mode */
};

/* The verdict points into the survey, which must outlive it. */
void verdict_make(struct verdict *verdict, const struct survey *survey,
		  const struct options *options);
void verdict_free(struct verdict *verdict);

#endif
