#include "redfish/recycling.h"

#include <jansson.h>
#include <malloc.h>

/* glibc's blocks hold 24 bytes, 40, 56 and so on. With another allocator it still works. */
#define SMALLEST 24
#define STEP 16
#define SIZE_COUNT 8
#define MOST_KEPT 256

/* AddressSanitizer must see every free, to find a use after it. */
#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

static _Thread_local struct shelf {
	void **first; /* each block holds the address of the next */
	unsigned count;
} shelves[SIZE_COUNT];

static void *take(size_t size)
{
	size_t number = size <= SMALLEST ? 0 : (size - SMALLEST + STEP - 1) / STEP;

	if (number >= SIZE_COUNT || !shelves[number].first)
		return malloc(size);

	void **block = shelves[number].first;

	shelves[number] = (struct shelf){ *block, shelves[number].count - 1 };
	return block;
}

static void give_back(void *block)
{
	size_t size = malloc_usable_size(block);
	size_t number = size < SMALLEST ? SIZE_COUNT : (size - SMALLEST) / STEP;

	if (number >= SIZE_COUNT || shelves[number].count == MOST_KEPT) {
		free(block);
		return;
	}
	*(void **)block = shelves[number].first;
	shelves[number] = (struct shelf){ block, shelves[number].count + 1 };
}

void recycling_start(void)
{
	if (!IS_SANITIZED)
		json_set_alloc_funcs(take, give_back);
}
