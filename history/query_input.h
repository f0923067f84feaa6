/* What a query reads: the file at one moment, and the batches that it did not hold by then. */
#ifndef IBMOND_HISTORY_QUERY_INPUT_H
#define IBMOND_HISTORY_QUERY_INPUT_H

#include "history/batch.h"
#include "history/file.h"

/* The records of a replaced device count as those of the one that now stands in its place. */
struct succession {
	uint64_t former, present;
};

struct query_input {
	struct history *history;
	struct history_file file;
	const struct history_batch **batches; /* oldest first; the last is the open minute */
	size_t batch_count;
	struct succession *successions;
	size_t succession_count;
};

/* kinds has a bit for each kind of record that will be read. A failure is kept in the file. */
void query_input_open(struct query_input *input, struct history *history, unsigned kinds);

/* The GUIDs, and those of the devices that they have replaced. The caller frees the result, which
 * is NULL only if guids is. */
uint64_t *query_input_add_formers(const struct query_input *input, const uint64_t *guids,
				  size_t *count);

/* Returns 0, or -1 if the file has failed. */
int query_input_close(struct query_input *input, struct error *error);

#endif
