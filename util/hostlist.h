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

#define MOST_HOSTS 65536

/* All zeroes is an empty list. A name may still hold '*' or '?'. */
struct host_names {
	char **names;
	size_t count;
};

/* Appends the single names, so that an unknown host can be noticed. Fails if the list is malformed,
 * or beyond MOST_HOSTS in all. */
int host_names_expand(struct host_names *names, const char *list, struct error *error);
void host_names_free(struct host_names *names);

#endif
