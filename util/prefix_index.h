/* Finds, among many patterns, the few that a name can match. Each pattern is filed under its
 * prefix: the text that every name it matches begins with. Letter case is ignored. All zeroes is an
 * empty index. */
#ifndef IBMOND_UTIL_PREFIX_INDEX_H
#define IBMOND_UTIL_PREFIX_INDEX_H

#include "util/map.h"
#include "util/pool.h"

struct prefix_index {
	struct map by_prefix;
	struct pool patterns;
};

/* Copies the pattern. number is the caller's, and says where the pattern came from. */
void prefix_index_add(struct prefix_index *index, const char *prefix, size_t prefix_length,
		      const char *pattern, size_t number);

/* Calls consider, in no set order and perhaps repeatedly, for each pattern whose prefix the name
 * begins with. The caller does the matching. */
typedef void candidate_fn(void *context, const char *name, const char *pattern, size_t number);
void prefix_index_find(const struct prefix_index *index, const char *name, candidate_fn *consider,
		       void *context);

void prefix_index_clear(struct prefix_index *index);

#endif
