#include "redfish/common/collection.h"

#include <string.h>

#include "redfish/common/links.h"

/* About what a member takes in memory, with its text: a link, and a log entry listed in full. */
#define LINK_BYTES 512
#define ENTRY_BYTES 7168

/* Counts the next member, and says whether it is on this page. */
static bool count_member(struct page *page)
{
	uint64_t position = page->count++;
	size_t taken = json_array_size(page->members);

	return position >= page->window.skip && taken < page->window.top && taken < PAGE_MEMBERS;
}

bool page_takes(struct page *page)
{
	return (page->sieve || count_member(page)) && target_may_build(page->target, 0);
}

bool page_may_take_host_of(const struct page *page, const struct chip *adapter)
{
	return !page->sieve || page->sieve->allows_host_of(page->sieve->context, adapter);
}

void page_add(struct page *page, json_t *member)
{
	const struct target *target = page->target;
	const struct sieve *sieve = page->sieve;
	bool is_link = json_object_size(member) == 1;

	if (member && target_may_build(target, !is_link) &&
	    (!sieve || (sieve->passes(sieve->context, target, member) && count_member(page))) &&
	    (target->is_followed || target_may_keep(target, is_link ? LINK_BYTES : ENTRY_BYTES)))
		json_array_append(page->members, member);
	json_decref(member);
}

struct page page_fill(const struct target *target, lister_fn *list, struct window window,
		      const struct sieve *sieve)
{
	struct page page = {
		.target = target, .sieve = sieve, .window = window, .members = json_array()
	};

	list(target, &page);
	return page;
}

json_t *page_next_link(const struct page *page, const char *options)
{
	const struct target *target = page->target;
	size_t taken = json_array_size(page->members);
	uint64_t next = page->window.skip + taken;

	if (next >= page->count || taken == page->window.top)
		return NULL;
	if (page->window.top == NO_TOP)
		return json_sprintf("%s?$skip=%" PRIu64 "%s", target->uri, next, options);
	return json_sprintf("%s?$skip=%" PRIu64 "&$top=%" PRIu64 "%s", target->uri, next,
			    page->window.top - taken, options);
}

json_t *collection_of(const struct target *target, const struct page *page, const char *options)
{
	json_t *collection = link_to("%s", target->uri);

	put(collection, "@odata.type", json_sprintf("#%s.%s", target->type, target->type));
	put(collection, "Name", json_string(strrchr(target->uri, '/') + 1));
	put(collection, "Members@odata.count", json_count(page->count));
	put(collection, "Members", page->members);
	put(collection, "Members@odata.nextLink", page_next_link(page, options));
	return collection;
}
