#include "util/intern.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "util/map.h"
#include "util/shared.h"
#include "util/text.h"

#define FEW_BLOCKS 16

struct entry {
	const void *block;
	size_t size;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map entries; /* by the hash of their bytes */
static size_t count_after_purge;

/* Nobody can take up a block that only this table holds, since that needs the lock. */
static void drop_unused(void)
{
	struct map kept = { 0 };
	size_t cursor = 0;

	for (struct entry *entry; (entry = map_next(&entries, &cursor));) {
		if (shared_if_sole(entry->block)) {
			shared_unref(entry->block);
			free(entry);
		} else {
			map_put(&kept, bytes_hash(entry->block, entry->size), entry);
		}
	}
	map_clear(&entries, NULL);
	entries = kept;
	count_after_purge = kept.count;
}

static struct entry *add(uint64_t hash, const void *bytes, size_t size)
{
	struct entry *entry = xcalloc(1, sizeof(*entry));

	if (entries.count > 2 * count_after_purge + FEW_BLOCKS)
		drop_unused();
	*entry = (struct entry){ shared_copy(bytes, size), size };
	map_put(&entries, hash, entry);
	return entry;
}

const void *intern(const void *bytes, size_t size)
{
	uint64_t hash = bytes_hash(bytes, size);

	pthread_mutex_lock(&lock);

	const struct entry *entry = map_get(&entries, hash);

	if (!entry)
		entry = add(hash, bytes, size);

	/* Of two contents with one hash, the second goes unshared. */
	const void *block = entry->size == size && !memcmp(entry->block, bytes, size)
				    ? shared_ref(entry->block)
				    : shared_copy(bytes, size);

	pthread_mutex_unlock(&lock);
	return block;
}
