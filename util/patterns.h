#ifndef IBMOND_UTIL_PATTERNS_H
#define IBMOND_UTIL_PATTERNS_H

#include <stdbool.h>

/* Whether name matches one of a list of shell patterns, such as "mlx5_2, i40iw*". They are
 * separated by commas or spaces. A NULL list matches nothing. */
bool patterns_match(const char *list, const char *name);

#endif
