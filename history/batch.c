#include "history/batch.h"

#include <stdlib.h>

#include "util/shared.h"

static void release(void *block)
{
	struct history_batch *batch = block;

	for (size_t i = 0; i < TIMED_KINDS; i++)
		encoded_sheet_free(&batch->sheets[i]);
	for (size_t i = 0; i < batch->baseline_count; i++)
		encoded_sheet_free(&batch->baselines[i].sheet);
	free(batch->baselines);
	free(batch->spans);
	free(batch->events);
	free(batch->drops);
}

struct history_batch *history_batch_new(msec_t now)
{
	struct history_batch *batch = shared_new(sizeof(*batch), release);

	batch->made_at = now;
	batch->made_at_wall = clock_to_wall(now);
	return batch;
}
