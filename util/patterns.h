#ifndef IBMOND_UTIL_PATTERNS_H
#define IBMOND_UTIL_PATTERNS_H

#include <stdbool.h>

#include "util/prefix_index.h"

/* Whether name matches one of a list of shell patterns, such as "mlx5_2, i40iw*". They are
 * separated by commas or spaces. A NULL list matches nothing. */
bool patterns_match(const char *list, const char *name);

/* Adds each of the list's patterns to the index. */
void patterns_index(struct prefix_index *index, const char *list, size_t number);

#endif
