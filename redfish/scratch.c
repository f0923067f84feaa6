#include "redfish/scratch.h"

#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>

#define ALIGNMENT alignof(max_align_t)

/* AddressSanitizer must see every free, to find a use after it. */
#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

static _Thread_local struct scratch *current;

static void *take(size_t size)
{
	struct scratch *scratch = current;

	if (!scratch || size >= SCRATCH_SIZE - scratch->used)
		return malloc(size);

	void *block = scratch->bytes + scratch->used;

	scratch->used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	return block;
}

static void give_back(void *block)
{
	if (!current || (uintptr_t)block - (uintptr_t)current->bytes >= SCRATCH_SIZE)
		free(block);
}

void scratch_enable(void)
{
	if (!IS_SANITIZED)
		json_set_alloc_funcs(take, give_back);
}

void scratch_begin(struct scratch *scratch)
{
	scratch->used = 0;
	current = scratch;
}

void scratch_end(void)
{
	current = NULL;
}
