#include "base/map.h"

/* Each pair of words has a key of its own, so that no multiplication waits for another. */
inline uint64_t hash_bytes(const void *bytes, size_t length)
{
	const uint64_t step = 0x9e3779b97f4a7c15U;
	const uint8_t *at = bytes;
	uint64_t words[2];
	uint64_t sum = length;
	uint64_t key = step;

#pragma GCC unroll 2
	for (const uint8_t *end = at + length / sizeof(words) * sizeof(words); at != end;
	     at += sizeof(words)) {
		memcpy(words, at, sizeof(words));
		sum += hash_mix(words[0] ^ key, words[1] ^ (key + step));
		key += 2 * step;
	}
	length %= sizeof(words);
	words[0] = words[1] = 0;
	if (length >= sizeof(*words))
		memcpy(words, at, sizeof(*words));
	for (size_t left = length % sizeof(*words); left; left--)
		words[1] = words[1] << 8 | at[--length];
	return hash_mix(sum + hash_mix(words[0] ^ key, words[1] ^ (key + step)), step);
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

/* A large map waits for memory more than it searches, so it may be fuller. */
static bool is_full(const struct map *map)
{
	return map->count > (map->mask > UINT16_MAX ? map->mask / 4 * 3 : map->mask / 2);
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
	size_t at = hash_u64(key);

	if (!map->slots || is_full(map))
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
