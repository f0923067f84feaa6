#include "util/prefix_index.h"

#include <ctype.h>
#include <stdlib.h>

#include "util/alloc.h"

#define EMPTY_PREFIX 0xcbf29ce484222325

struct entry {
	struct entry *next; /* with the same prefix */
	const char *pattern;
	size_t number;
};

static uint64_t extend(uint64_t hash, char character)
{
	return (hash ^ (unsigned)tolower((unsigned char)character)) * 0x100000001b3;
}

void prefix_index_add(struct prefix_index *index, const char *prefix, size_t prefix_length,
		      const char *pattern, size_t number)
{
	struct entry *entry = xcalloc(1, sizeof(*entry));
	uint64_t hash = EMPTY_PREFIX;

	for (size_t i = 0; i < prefix_length; i++)
		hash = extend(hash, prefix[i]);
	entry->pattern = pool_keep(&index->patterns, pattern);
	entry->number = number;
	entry->next = map_put(&index->by_prefix, hash, entry);
}

void prefix_index_find(const struct prefix_index *index, const char *name, candidate_fn *consider,
		       void *context)
{
	const char *next = name;

	for (uint64_t hash = EMPTY_PREFIX;; hash = extend(hash, *next++)) {
		for (const struct entry *entry = map_get(&index->by_prefix, hash); entry;
		     entry = entry->next)
			consider(context, name, entry->pattern, entry->number);
		if (!*next)
			return;
	}
}

static void free_entries(void *first)
{
	for (struct entry *entry = first, *next; entry; entry = next) {
		next = entry->next;
		free(entry);
	}
}

void prefix_index_clear(struct prefix_index *index)
{
	map_clear(&index->by_prefix, free_entries);
	pool_clear(&index->patterns);
}
