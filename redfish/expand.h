/* Following links inside the service: for $expand, and for whatever else needs a member whole. */
#ifndef IBMOND_REDFISH_EXPAND_H
#define IBMOND_REDFISH_EXPAND_H

#include "redfish/routes.h"

#define MAX_EXPAND_LEVELS 6
#define MAX_EXPANDED 5000 /* resources in one reply */

struct expansion {
	unsigned levels; /* 0 for none */
	bool in_links;   /* those under a property named Links */
	bool elsewhere;
};

/* The resource of a route as it is without a query. NULL if the target has none. */
json_t *resource_build(const struct route *route, const struct target *target);

/* What a member stands for, as origin's client would get it: the member itself if it is inline.
 * NULL if it has gone or that client may not read it. */
json_t *resource_of_member(const struct target *origin, json_t *member);

/* False unless text is one of . ~ * with an optional ($levels=N), and N is within the limit. */
bool expansion_parse(const char *text, struct expansion *expansion);

/* Replaces links with their resources. False if that takes more than MAX_EXPANDED. */
bool expand_resource(const struct target *origin, json_t *resource, struct expansion expansion);

/* The same for a page, which loses the members that do not fit. False if not even one does. */
bool expand_members(const struct target *origin, json_t *members, struct expansion expansion);

#endif
