/* The hosts that a question names, and their adapters. */
#ifndef IBMOND_HISTORY_JOB_H
#define IBMOND_HISTORY_JOB_H

#include "model/snapshot/reader.h"
#include "util/hostlist.h"
#include "util/map.h"

/* All zeroes is a job without hosts. It borrows from the reader. */
struct job {
	struct map adapters;       /* the fleet's chips, by GUID */
	struct map hosts;          /* one of its adapters for each host, by job_host_key() */
	struct host_names unknown; /* the names and patterns that match no adapter */
};

/* list is a host list. A name matches with or without a domain, in any letter case, and may be an
 * adapter's GUID. Fails only if the list is malformed or too long. */
int job_select(struct job *job, const struct reader *reader, const char *list, struct error *error);
void job_free(struct job *job);

/* The same for all adapters of a host, in any view. 0 if the chip is not one of the job's. */
uint64_t job_host_key(const struct job *job, const struct chip *chip);

#endif
