#include "util/pool.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

const char *pool_keep(struct pool *pool, const char *text)
{
	uint64_t key = text_hash(text);
	char *kept;

	while ((kept = map_get(&pool->by_hash, key)) && strcmp(kept, text) != 0)
		key++;
	if (!kept) {
		kept = xstrdup(text);
		map_put(&pool->by_hash, key, kept);
	}
	return kept;
}

void pool_clear(struct pool *pool)
{
	map_clear(&pool->by_hash, free);
}
