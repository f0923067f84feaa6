/* What a query reads: the file at one moment, and the batches that it did not hold by then. */
#ifndef IBMOND_HISTORY_QUERY_INPUT_H
#define IBMOND_HISTORY_QUERY_INPUT_H

#include "history/batch.h"
#include "history/file.h"

struct query_input {
	struct history *history;
	struct history_file file;
	const struct history_batch **batches; /* oldest first; the last is the open minute */
	size_t batch_count;
};

/* kinds has a bit for each kind of record that will be read. A failure is kept in the file. */
void query_input_open(struct query_input *input, struct history *history, unsigned kinds);

/* Returns 0, or -1 if the file has failed. */
int query_input_close(struct query_input *input, struct error *error);

#endif
