#include "model/ledger/window_count.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

#define ENTRIES 16

struct window_count {
	struct window_count *next;
	unsigned what;
	size_t count;
	struct entry {
		msec_t at;
		uint32_t count;
		bool is_saved;
	} entries[ENTRIES]; /* oldest first */
};

static struct window_count **find(struct window_count **list, unsigned what)
{
	while (*list && (*list)->what != what)
		list = &(*list)->next;
	return list;
}

bool window_count_has(const struct window_count *list, unsigned what)
{
	while (list && list->what != what)
		list = list->next;
	return list;
}

static void remove_entries(struct window_count *counts, size_t first, size_t count)
{
	counts->count -= count;
	memmove(counts->entries + first, counts->entries + first + count,
		(counts->count - first) * sizeof(struct entry));
}

static uint32_t capped(uint64_t count)
{
	return count < UINT32_MAX ? count : UINT32_MAX;
}

/* Merges the two entries that are closest in time. The result has the earlier time, so a window's
 * count can be too low but never too high. */
static void merge_closest(struct window_count *counts)
{
	struct entry *entries = counts->entries;
	size_t best = 0;

	for (size_t i = 1; i + 1 < counts->count; i++)
		if (entries[i + 1].at - entries[i].at < entries[best + 1].at - entries[best].at)
			best = i;
	entries[best].count = capped((uint64_t)entries[best].count + entries[best + 1].count);
	remove_entries(counts, best + 1, 1);
}

static void append(struct window_count **list, unsigned what, struct entry entry)
{
	struct window_count **link = find(list, what);

	if (!*link) {
		*link = xcalloc(1, sizeof(**link));
		(*link)->what = what;
	}
	if ((*link)->count == ENTRIES)
		merge_closest(*link);
	(*link)->entries[(*link)->count++] = entry;
}

void window_count_add(struct window_count **list, unsigned what, msec_t at, uint64_t count)
{
	append(list, what, (struct entry){ at, capped(count), false });
}

void window_count_restore(struct window_count **list, unsigned what, msec_t at, uint32_t count)
{
	append(list, what, (struct entry){ at, count, true });
}

void window_count_save(struct window_count *list, bool only_unsaved, window_saver_fn *save,
		       void *context)
{
	for (; list; list = list->next) {
		for (struct entry *entry = list->entries; entry < list->entries + list->count;
		     entry++) {
			if (!only_unsaved || !entry->is_saved)
				save(context, list->what, entry->at, entry->count);
			entry->is_saved = true;
		}
	}
}

uint64_t window_count_since(struct window_count **list, unsigned what, msec_t since)
{
	struct window_count **link = find(list, what);
	struct window_count *counts = *link;
	uint64_t sum = 0;
	size_t old = 0;

	if (!counts)
		return 0;
	while (old < counts->count && counts->entries[old].at <= since)
		old++;
	remove_entries(counts, 0, old);
	for (size_t i = 0; i < counts->count; i++)
		sum += counts->entries[i].count;
	if (!counts->count) {
		*link = counts->next;
		free(counts);
	}
	return sum;
}

void window_count_clear(struct window_count **list)
{
	while (*list) {
		struct window_count *counts = *list;

		*list = counts->next;
		free(counts);
	}
}
