/* Follows links within the service, for $expand, $filter and only. */
#ifndef IBMOND_REDFISH_EXPAND_H
#define IBMOND_REDFISH_EXPAND_H

#include "redfish/routes.h"

#define MAX_EXPAND_LEVELS 6
#define MAX_EXPANDED 5000 /* resources in one reply */
/* By value_weight(). The most for one reply stays within HTTP_LARGE_REPLY_MEMORY. A page takes no
 * further member once it has the smaller amount. */
#define MAX_EXPANDED_MEBIBYTES 46
#define FULL_PAGE_MEBIBYTES 12

struct expansion {
	unsigned levels; /* 0 for none */
	bool in_links;   /* those under a property named Links */
	bool elsewhere;
};

/* Builds a route's resource without query options. Returns NULL if the target has none. */
json_t *resource_build(const struct route *route, const struct target *target);

/* The full resource of a collection member, as origin's client would get it. An inline member is
 * returned as it is. Returns NULL if the resource is gone or the client may not read it. */
json_t *resource_of_member(const struct target *origin, json_t *member);

/* False unless text is one of . ~ * with an optional ($levels=N), and N is within the limit. */
bool expansion_parse(const char *text, struct expansion *expansion);

/* Replaces links with their resources. False if that takes more than the limits allow. */
bool expand_resource(const struct target *origin, json_t *resource, struct expansion expansion);

/* Expands a page's members, and drops those beyond the limit. Returns false if not even one
 * fits. */
bool expand_members(const struct target *origin, json_t *members, struct expansion expansion);

#endif
