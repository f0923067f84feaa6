/* Was it the fabric? What happened in a period on the links and devices that a job's traffic may
 * have crossed, as they are cabled now. Any thread. */
#ifndef IBMOND_HISTORY_EXPLAIN_H
#define IBMOND_HISTORY_EXPLAIN_H

#include "history/finding.h"
#include "history/job.h"

/* Gives one finding for each link with trouble, and one for each other alarm. *link_count is how
 * many links were examined. The caller frees findings, also after a failure. */
int history_explain(struct history *history, const struct reader *reader, const struct job *job,
		    struct period period, struct findings *findings, size_t *link_count,
		    struct error *error);

#endif
