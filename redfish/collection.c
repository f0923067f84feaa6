#include "redfish/collection.h"

#include <string.h>

#include "redfish/links.h"

bool page_takes(struct page *page)
{
	uint64_t position = page->count++;
	size_t taken = json_array_size(page->members);

	return position >= page->window.skip && taken < page->window.top && taken < PAGE_MEMBERS;
}

/* NULL if this page ends what was asked for. */
static json_t *next_link(const struct target *target, const struct page *page)
{
	size_t taken = json_array_size(page->members);
	uint64_t next = page->window.skip + taken;

	if (next >= page->count || taken == page->window.top)
		return NULL;
	if (page->window.top == NO_TOP)
		return json_sprintf("%s?$skip=%" PRIu64, target->uri, next);
	return json_sprintf("%s?$skip=%" PRIu64 "&$top=%" PRIu64, target->uri, next,
			    page->window.top - taken);
}

json_t *collection_build(const struct target *target, lister_fn *list, struct window window)
{
	struct page page = { .window = window, .members = json_array() };
	json_t *collection = link_to("%s", target->uri);

	list(target, &page);
	put(collection, "@odata.type", json_sprintf("#%s.%s", target->type, target->type));
	put(collection, "Name", json_string(strrchr(target->uri, '/') + 1));
	put(collection, "Members@odata.count", value_total(page.count));
	put(collection, "Members", page.members);
	put(collection, "Members@odata.nextLink", next_link(target, &page));
	return collection;
}
