/* A hash table from 64-bit keys, such as GUIDs, to pointers. All zeroes is an empty map. */
#ifndef IBMOND_UTIL_MAP_H
#define IBMOND_UTIL_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map {
	struct map_slot *slots;
	size_t capacity;
	size_t count;
};

/* NULL if absent. */
void *map_get(const struct map *map, uint64_t key);

/* value must not be NULL. Returns the value that it replaces, or NULL. */
void *map_put(struct map *map, uint64_t key, void *value);

/* Returns the value removed, or NULL. */
void *map_remove(struct map *map, uint64_t key);

/* Each value in turn, in no set order, then NULL. Start *cursor at 0; do not change the map. */
void *map_next(const struct map *map, size_t *cursor);

/* Empties the map, passing each value to release unless that is NULL. */
void map_clear(struct map *map, void (*release)(void *value));

#endif
