/* Strings that last as long as their pool, each kept once. All zeroes is an empty pool. */
#ifndef IBMOND_UTIL_POOL_H
#define IBMOND_UTIL_POOL_H

#include "util/map.h"

struct pool {
	struct map by_hash;
};

const char *pool_keep(struct pool *pool, const char *text);
void pool_clear(struct pool *pool);

#endif
