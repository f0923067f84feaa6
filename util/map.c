#include "util/map.h"

#include <stdlib.h>

#include "util/alloc.h"

struct map_slot {
	uint64_t key;
	void *value; /* NULL in a free slot */
};

/* The slot that holds key, or the free one where it belongs. */
static struct map_slot *find_slot(const struct map *map, uint64_t key)
{
	size_t mask = map->capacity - 1;
	size_t i = (size_t)(((key ^ key >> 32) * 0x9e3779b97f4a7c15) >> 32) & mask;

	while (map->slots[i].value && map->slots[i].key != key)
		i = (i + 1) & mask;
	return &map->slots[i];
}

void *map_get(const struct map *map, uint64_t key)
{
	return map->count ? find_slot(map, key)->value : NULL;
}

static void grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? 2 * old.capacity : 16;
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].value)
			*find_slot(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void *map_put(struct map *map, uint64_t key, void *value)
{
	if (4 * (map->count + 1) > 3 * map->capacity)
		grow(map);

	struct map_slot *slot = find_slot(map, key);
	void *replaced = slot->value;

	*slot = (struct map_slot){ key, value };
	map->count += !replaced;
	return replaced;
}

void *map_remove(struct map *map, uint64_t key)
{
	struct map_slot *slot = map->count ? find_slot(map, key) : NULL;

	if (!slot || !slot->value)
		return NULL;

	void *removed = slot->value;
	size_t mask = map->capacity - 1;

	slot->value = NULL;
	map->count--;
	/* Entries that had probed past this slot would be lost behind the gap. */
	for (size_t i = (slot - map->slots + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		struct map_slot moved = map->slots[i];

		map->slots[i].value = NULL;
		*find_slot(map, moved.key) = moved;
	}
	return removed;
}

void *map_next(const struct map *map, size_t *cursor)
{
	while (*cursor < map->capacity) {
		void *value = map->slots[(*cursor)++].value;

		if (value)
			return value;
	}
	return NULL;
}

void map_clear(struct map *map, void (*release)(void *value))
{
	size_t cursor = 0;

	for (void *value; release && (value = map_next(map, &cursor));)
		release(value);
	free(map->slots);
	*map = (struct map){ 0 };
}
