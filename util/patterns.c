#include "util/patterns.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

bool patterns_match(const char *list, const char *name)
{
	if (!list)
		return false;

	char *copy = xstrdup(list);
	char *rest = copy;
	bool matched = false;

	for (const char *pattern; !matched && (pattern = strsep(&rest, ", \t"));)
		matched = *pattern && fnmatch(pattern, name, 0) == 0;
	free(copy);
	return matched;
}

void patterns_index(struct prefix_index *index, const char *list, size_t number)
{
	char *copy = xstrdup(list);
	char *rest = copy;

	for (const char *pattern; (pattern = strsep(&rest, ", \t"));)
		if (*pattern)
			prefix_index_add(index, pattern, strcspn(pattern, "*?[\\"), pattern,
					 number);
	free(copy);
}
