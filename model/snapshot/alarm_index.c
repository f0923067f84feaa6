#include "model/snapshot/alarm_index.h"

#include <stdlib.h>

#include "util/shared.h"

struct entry {
	uint64_t guid;
	int port;
	const struct alarm *alarm;
};

struct alarm_index {
	struct entry *entries; /* by GUID, then port */
	size_t count;
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->guid != b->guid ? COMPARE(a->guid, b->guid) : COMPARE(a->port, b->port);
}

static void enter(struct alarm_index *index, uint64_t guid, int port, const struct alarm *alarm)
{
	*ARRAY_APPEND(index->entries, index->count) = (struct entry){ guid, port, alarm };
}

static void enter_place(struct alarm_index *index, const struct alarm_place *place,
			const struct alarm *alarm)
{
	if (!place->guid && !place->name[0] && !place->context[0])
		return;
	enter(index, place->guid, place->port, alarm);
	if (place->chassis_guid != place->guid)
		enter(index, place->chassis_guid, place->port, alarm);
}

static int compare_id(const void *id, const void *alarm)
{
	return COMPARE(*(const uint64_t *)id, ((const struct alarm *)alarm)->id);
}

static void enter_members(struct alarm_index *index, const struct view *view)
{
	for (size_t i = 0; view->alarm_count && i < view->topology->chip_count; i++) {
		const uint64_t *id = &view->chips[i].rolled_into;
		const struct alarm *roll = *id ? bsearch(id, view->alarms, view->alarm_count,
							 sizeof(*roll), compare_id)
					       : NULL;

		if (roll)
			enter(index, view->topology->chips[i].identity.guid, 0, roll);
	}
}

static void release_index(void *index)
{
	free(((struct alarm_index *)index)->entries);
}

const struct alarm_index *alarm_index_build(const struct view *view)
{
	struct alarm_index *index = shared_new(sizeof(*index), release_index);

	for (size_t i = 0; i < view->alarm_count; i++) {
		const struct alarm *alarm = &view->alarms[i];
		uint64_t missing_host = alarm_missing_host(alarm);

		enter_place(index, &alarm->at, alarm);
		enter_place(index, &alarm->peer, alarm);
		if (missing_host)
			enter(index, missing_host, 0, alarm);
	}
	enter_members(index, view);
	array_sort(index->entries, index->count, sizeof(*index->entries), compare_entries);
	return index;
}

bool alarm_stands_for(const struct snapshot *snapshot, const struct alarm *alarm, uint64_t guid)
{
	for (size_t i = 0; !alarm->at.name[0] && i < snapshot->fabric_count; i++) {
		const struct view *view = snapshot->fabrics[i];
		const struct chip *chip = topology_chip(view->topology, guid);

		if (chip && view->chips[chip - view->topology->chips].rolled_into == alarm->id)
			return true;
	}
	return false;
}

bool alarm_stands_for_chassis(const struct snapshot *snapshot, const struct alarm *alarm,
			      const struct chassis *chassis)
{
	for (size_t m = 0; !alarm->at.name[0] && m < chassis->module_count; m++)
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++)
			if (alarm_stands_for(snapshot, alarm,
					     chassis->modules[m].chips[c]->identity.guid))
				return true;
	return false;
}

static void add_matches(struct alarm_list *list, const struct alarm_index *index,
			const struct entry *key)
{
	size_t low = 0;

	for (size_t high = index->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (compare_entries(&index->entries[middle], key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < index->count; low++) {
		const struct entry *entry = &index->entries[low];

		if (entry->guid != key->guid || (key->port != ANY_PORT && entry->port != key->port))
			break;
		*ARRAY_APPEND(list->items, list->count) = entry->alarm;
	}
}

void alarm_list_add_at(struct alarm_list *list, const struct snapshot *snapshot, uint64_t guid,
		       int port)
{
	for (unsigned source = 0; source <= AGENT_SOURCE; source++)
		if (snapshot->alarm_indexes[source])
			add_matches(list, snapshot->alarm_indexes[source],
				    &(struct entry){ .guid = guid, .port = port });
}

void alarm_list_add_in(struct alarm_list *list, const struct snapshot *snapshot,
		       const struct chassis *chassis, int port)
{
	alarm_list_add_at(list, snapshot, chassis->guid, port);
	if (chassis->whole)
		alarm_list_add_at(list, snapshot, chassis->whole->guid, 0);
	/* An alarm has the chassis GUID of the source that raised it, at the time when it did. */
	for (size_t m = 0; m < chassis->module_count; m++) {
		for (size_t c = 0; c < chassis->modules[m].chip_count; c++) {
			uint64_t guid = chassis->modules[m].chips[c]->identity.guid;

			if (guid != chassis->guid)
				alarm_list_add_at(list, snapshot, guid, port);
		}
	}
}

void alarm_list_add_view(struct alarm_list *list, const struct view *view)
{
	for (size_t i = 0; view && i < view->alarm_count; i++)
		*ARRAY_APPEND(list->items, list->count) = &view->alarms[i];
}

void alarm_list_keep(struct alarm_list *list,
		     bool (*passes)(const void *context, const struct alarm *alarm),
		     const void *context, int (*compare)(const void *, const void *))
{
	size_t passed = 0;

	for (size_t i = 0; i < list->count; i++)
		if (passes(context, list->items[i]))
			list->items[passed++] = list->items[i];
	array_sort(list->items, passed, sizeof(*list->items), compare);
	list->count = 0;
	for (size_t i = 0; i < passed; i++)
		if (!list->count || list->items[list->count - 1] != list->items[i])
			list->items[list->count++] = list->items[i];
}
