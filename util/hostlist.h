/* Host lists, as Slurm and pdsh write them: "cn[001-500,600],login?". Besides numbers in brackets,
 * '*' and '?' match as in the shell. */
#ifndef IBMOND_UTIL_HOSTLIST_H
#define IBMOND_UTIL_HOSTLIST_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"
#include "util/prefix_index.h"

int hostlist_check(const char *list, struct error *error);

/* Matches without expanding the list, and ignores letter case. */
bool hostlist_match(const char *list, const char *name);

/* Adds each of the list's patterns to the index. Each is a host list by itself. */
void hostlist_index(struct prefix_index *index, const char *list, size_t number);

/* Sorts names, and writes them as a list, which ends in "..." if it does not fit. */
void hostlist_format(char *text, size_t size, const char **names, size_t count);

#endif
