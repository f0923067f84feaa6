/* Follows links within the service, for $expand, $filter and only. */
#ifndef IBMOND_REDFISH_EXPAND_H
#define IBMOND_REDFISH_EXPAND_H

#include "redfish/protocol/json_writer.h"
#include "redfish/routes.h"

#define MAX_EXPAND_LEVELS 6
#define MAX_EXPANDED 5000 /* resources in one reply */
/* Of text. The most for one reply leaves room in HTTP_LARGE_REPLY_MEMORY for a page's own members.
 * A page takes no further member once it has the smaller amount. */
#define MAX_EXPANDED_MEBIBYTES 40
#define FULL_PAGE_MEBIBYTES 6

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

struct expand_job {
	const struct target *origin;
	struct expansion expansion;
	const json_t *selection; /* NULL for all properties */
	/* If the body is a collection: its page, and the options for its nextLink. */
	const struct page *page;
	const char *options;
};

/* Writes body, to which the selection has been applied, with resources in place of its links. Each
 * resource is built, written and freed in turn. A page loses the members beyond the limits. Returns
 * false if a single resource or a page's first member exceeds them. */
bool expand_write(const struct expand_job *job, json_t *body, struct json_writer *writer);

#endif
