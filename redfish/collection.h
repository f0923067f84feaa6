/* Collections, a page at a time. */
#ifndef IBMOND_REDFISH_COLLECTION_H
#define IBMOND_REDFISH_COLLECTION_H

#include "redfish/payload.h"

#define PAGE_MEMBERS 1000
#define NO_TOP UINT64_MAX

/* The members that the client asks for. */
struct window {
	uint64_t skip;
	uint64_t top;
};

struct page {
	struct window window;
	uint64_t count; /* of the whole collection, so far */
	json_t *members;
};

/* Counts the next member, and says whether it is on this page. */
bool page_takes(struct page *page);

/* A lister offers every member, in a stable order. link is evaluated only for those taken. */
#define PAGE_OFFER(page, link)                                                                     \
	do {                                                                                       \
		if (page_takes(page))                                                              \
			json_array_append_new((page)->members, link);                              \
	} while (0)

typedef void lister_fn(const struct target *target, struct page *page);

json_t *collection_build(const struct target *target, lister_fn *list, struct window window);

#endif
