/* A hash map from 64-bit keys to non-zero 32-bit values. Zeroed is empty. */
#pragma once

#include "base/alloc.h"
#include "base/nanos.h"

#include <stdint.h>

struct map_slot {
	uint64_t key;
	uint32_t value;
} __attribute__((packed, aligned(4)));

struct map {
	struct map_slot *slots;
	size_t mask;
	size_t count;
};

static inline uint64_t hash_u64(uint64_t key)
{
	key *= 0x9e3779b97f4a7c15U;
	return key ^ key >> 32;
}

static inline uint64_t hash_mix(uint64_t a, uint64_t b)
{
	wide_uint product = (wide_uint)a * b;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(const void *bytes, size_t length);

/* The key's value, or 0. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
	if (!map->slots)
		return 0;
	for (size_t at = hash_u64(key);; at++) {
		const struct map_slot *slot = &map->slots[at & map->mask];

		if (slot->key == key || !slot->value)
			return slot->value;
	}
}

void map_put(struct map *map, uint64_t key, uint32_t value);
/* Frees the storage and leaves an empty map. */
void map_clear(struct map *map);

/*
 * An ARRAY whose items can also be found by a key. They stay in the order in which they were
 * added, and may move when one is added. Zeroed is empty.
 */
#define KEYED_ARRAY(type)         \
	struct {                  \
		type *items;      \
		size_t count;     \
		size_t capacity;  \
		struct map index; \
	}

/* The map holds an item's index plus one, because 0 means that the key is absent. */
static inline void *keyed_find(const struct map *index, uint64_t key, void *items, size_t size)
{
	uint32_t found = map_get(index, key);

	return found ? (char *)items + (found - 1) * size : NULL;
}

/* A pointer to the key's item, or NULL. */
#define KEYED_FIND(array, key)                                                        \
	((__typeof__((array)->items))keyed_find(&(array)->index, key, (array)->items, \
						sizeof(*(array)->items)))

/* Appends a zeroed item, and gives a pointer to it. The key then finds this one. */
#define KEYED_ADD(array, key)                                                       \
	(ARRAY_RESERVE(array, (array)->count + 1),                                  \
	 map_put(&(array)->index, key, (uint32_t)++(array)->count),                 \
	 (__typeof__((array)->items))memset(&(array)->items[(array)->count - 1], 0, \
					    sizeof(*(array)->items)))

#define KEYED_FIND_OR_ADD(array, key) (KEYED_FIND(array, key) ?: KEYED_ADD(array, key))

/* Frees the storage and leaves an empty array. */
#define KEYED_CLEAR(array) \
	(free((array)->items), map_clear(&(array)->index), (void)memset(array, 0, sizeof(*(array))))

/* Drops the items for which the condition fails. Both expressions may use `item`. */
#define KEYED_KEEP(item, array, key, condition)                             \
	do {                                                                \
		size_t kept_ = 0;                                           \
		map_clear(&(array)->index);                                 \
		foreach (item, array) {                                     \
			if (!(condition))                                   \
				continue;                                   \
			map_put(&(array)->index, key, (uint32_t)kept_ + 1); \
			(array)->items[kept_++] = *(item);                  \
		}                                                           \
		(array)->count = kept_;                                     \
	} while (0)
