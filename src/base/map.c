#include "base/map.h"

uint64_t hash_bytes(const void *bytes, size_t length)
{
	const uint8_t *at = bytes;
	uint64_t hash = length;
	uint64_t lanes[] = { 1, 2, 3, 4 };
	uint64_t word;

	/* Four chains, so that one multiplication need not wait for another. */
	if (length >= 2 * sizeof(lanes)) {
		for (; length >= sizeof(lanes); length -= sizeof(lanes)) {
			for (size_t i = 0; i < COUNT_OF(lanes); i++, at += sizeof(word)) {
				memcpy(&word, at, sizeof(word));
				lanes[i] = hash_u64(lanes[i] ^ word);
			}
		}
		for (size_t i = 0; i < COUNT_OF(lanes); i++)
			hash = hash_u64(hash ^ lanes[i]);
	}
	for (; length >= sizeof(word); length -= sizeof(word), at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = hash_u64(hash ^ word);
	}
	for (word = 0; length; length--)
		word = word << 8 | *at++;
	return hash_u64(hash ^ word);
}

static void grow(struct map *map)
{
	struct map old = *map;
	size_t size = old.slots ? (old.mask + 1) * 2 : 64;

	*map = (struct map){ alloc_zeroed(size, sizeof(*map->slots)), size - 1, 0 };
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].value)
			map_put(map, old.slots[i].key, old.slots[i].value);
	free(old.slots);
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
	size_t at = hash_u64(key);

	if (!map->slots || map->count * 2 > map->mask)
		grow(map);
	while (map->slots[at & map->mask].value && map->slots[at & map->mask].key != key)
		at++;
	map->count += !map->slots[at & map->mask].value;
	map->slots[at & map->mask] = (struct map_slot){ key, value };
}

void map_clear(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}
