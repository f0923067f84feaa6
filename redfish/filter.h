/* $filter: comparisons of a property with a literal, joined by and, or, not and parentheses. */
#ifndef IBMOND_REDFISH_FILTER_H
#define IBMOND_REDFISH_FILTER_H

#include <jansson.h>
#include <stdbool.h>

#include "util/error.h"

#define MAX_FILTER_LENGTH 2048
#define MAX_FILTER_DEPTH 16

struct filter;

/* NULL if the text is not understood. error then says what was expected, and where. */
struct filter *filter_parse(const char *text, struct error *error);
void filter_free(struct filter *filter);

/* A missing property counts as null. An array matches if any of its elements does. */
bool filter_matches(const struct filter *filter, const json_t *resource);

/* Whether the property must be one of a few texts for the filter to match, so that a collection
 * need not build the members that have another. Appends them, borrowed, to an array to free. */
bool filter_demands(const struct filter *filter, const char *path, const char ***texts,
		    size_t *count);

#endif
