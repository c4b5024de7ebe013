/* A hash map from 64-bit keys to non-zero 32-bit values. Zeroed is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map_slot {
	uint64_t key;
	uint32_t value;
};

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
