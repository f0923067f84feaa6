/* What broke, recovered or stayed open in a period, and which links got worse than in the period of
 * the same length before it. Any thread. */
#ifndef IBMOND_HISTORY_REPORT_H
#define IBMOND_HISTORY_REPORT_H

#include "history/finding.h"

/* The caller frees findings, also after a failure. */
int history_report(struct history *history, const struct reader *reader, struct period period,
		   struct findings *findings, struct error *error);

#endif
