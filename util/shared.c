#include "util/shared.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct header {
	_Alignas(max_align_t) atomic_uint references;
	void (*release)(void *block);
};

void *shared_new(size_t size, void (*release)(void *block))
{
	struct header *header = xcalloc(1, sizeof(*header) + size);

	atomic_init(&header->references, 1);
	header->release = release;
	return header + 1;
}

void *shared_copy(const void *bytes, size_t size)
{
	return memcpy(shared_new(size, NULL), bytes, size);
}

const void *shared_ref(const void *block)
{
	if (block) {
		struct header *header = (struct header *)block - 1;

		atomic_fetch_add_explicit(&header->references, 1, memory_order_relaxed);
	}
	return block;
}

void shared_unref(const void *block)
{
	if (!block)
		return;

	struct header *header = (struct header *)block - 1;

	if (atomic_fetch_sub_explicit(&header->references, 1, memory_order_acq_rel) != 1)
		return;
	if (header->release)
		header->release(header + 1);
	free(header);
}

void *shared_if_sole(const void *block)
{
	struct header *header = (struct header *)block - 1;

	return atomic_load_explicit(&header->references, memory_order_acquire) == 1 ? header + 1
										    : NULL;
}
