/* Collections, a page at a time. */
#ifndef IBMOND_REDFISH_COMMON_COLLECTION_H
#define IBMOND_REDFISH_COMMON_COLLECTION_H

#include "redfish/common/payload.h"

#define PAGE_MEMBERS 1000
#define NO_TOP UINT64_MAX

/* The range of members that the client asks for, by $skip and $top. */
struct window {
	uint64_t skip;
	uint64_t top;
};

#define WHOLE_WINDOW ((struct window){ .top = NO_TOP })

/* A filter on the members of a collection. */
struct sieve {
	bool (*passes)(const void *context, const struct target *target, json_t *member);
	/* False if no member with this adapter's host name would pass. */
	bool (*allows_host_of)(const void *context, const struct chip *adapter);
	const void *context;
};

struct page {
	const struct target *target;
	const struct sieve *sieve; /* NULL for all */
	struct window window;
	uint64_t count; /* of the whole collection, so far */
	json_t *members;
};

/* Whether the next member must be built. If so, pass it to page_add(), which takes ownership. */
bool page_takes(struct page *page);
void page_add(struct page *page, json_t *member);

/* False if the sieve would drop any member with the host name of this adapter. */
bool page_may_take_host_of(const struct page *page, const struct chip *adapter);

/* A lister offers every member, in a stable order. link is evaluated only for those needed. */
#define PAGE_OFFER(page, link)                                                                     \
	do {                                                                                       \
		if (page_takes(page))                                                              \
			page_add(page, link);                                                      \
	} while (0)

typedef void lister_fn(const struct target *target, struct page *page);

struct page page_fill(const struct target *target, lister_fn *list, struct window window,
		      const struct sieve *sieve);

/* Takes ownership of the page's members. options is appended to the nextLink: "" or a URL-encoded
 * "&name=value". */
json_t *collection_of(const struct target *target, const struct page *page, const char *options);

/* The nextLink that goes with the members that the page now has; NULL on the last page. */
json_t *page_next_link(const struct page *page, const char *options);

#endif
