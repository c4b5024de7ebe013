/*
 * Interned strings, safe to share between threads. Ids count up from 1 in an order that depends
 * on thread timing, so no output may be ordered by them.
 */
#pragma once

#include "base/alloc.h"
#include "base/cursor.h"
#include "base/map.h"

typedef uint32_t name_id;

#define NAME_NONE ((name_id)0)

struct names;

struct names *names_new(void);
void names_free(struct names *names);
/* A name ends at its first NUL. */
name_id names_intern(struct names *names, struct span text);
__attribute__((format(printf, 2, 3))) name_id names_printf(struct names *names, const char *format,
							   ...);
/* In hexadecimal, for a function that has no name. */
name_id names_intern_address(struct names *names, uint64_t address);
/* Lives as long as the table. NULL for NAME_NONE. */
const char *names_text(const struct names *names, name_id id);

static inline name_id names_intern_unless_empty(struct names *names, struct span text)
{
	return span_is_empty(text) ? NAME_NONE : names_intern(names, text);
}

/* A copy that lives as long as the table. */
static inline const char *names_keep(struct names *names, struct span text)
{
	return names_text(names, names_intern(names, text));
}

/* By their text, with NAME_NONE first. */
int names_compare(const struct names *names, name_id a, name_id b);
/* One more than the highest id. */
name_id names_limit(struct names *names);

/* The kernel's thread names fit in this many bytes, with their NUL. */
#define SHORT_NAME_SIZE 16

/* One thread's memory of the short names it has met, which spares it the table's lock. */
struct name_cache {
	struct names *names;
	struct name_cache_entry {
		uint64_t low;
		uint64_t sum; /* of both words and 1, so that "" matches no zeroed entry */
		name_id id;
	} entries[1024];
};

name_id name_cache_fill(struct name_cache *cache, struct name_cache_entry *entry, uint64_t low,
			uint64_t sum);

__attribute__((always_inline)) static inline name_id name_cache_words(struct name_cache *cache,
								      uint64_t low, uint64_t high)
{
	uint64_t sum = low + high + 1;
	struct name_cache_entry *entry = &cache->entries[sum * 0x9e3779b97f4a7c15U >> 54];

	if (UNLIKELY(entry->low != low || entry->sum != sum))
		return name_cache_fill(cache, entry, low, sum);
	return entry->id;
}

/* The name in a field of SHORT_NAME_SIZE bytes. */
static inline name_id name_cache_field(struct name_cache *cache, const uint8_t *field)
{
	return name_cache_words(cache, load_u64(field, false), load_u64(field + 8, false));
}

/* SHORT_NAME_SIZE bytes must be readable from the start of `text`, however short it is. */
static inline name_id name_cache_padded(struct name_cache *cache, struct span text)
{
	static const uint8_t keep[2 * SHORT_NAME_SIZE] = { 255, 255, 255, 255, 255, 255, 255, 255,
							   255, 255, 255, 255, 255, 255, 255, 255 };

	if (span_length(text) > SHORT_NAME_SIZE)
		return names_intern(cache->names, text);
	const uint8_t *mask = keep + SHORT_NAME_SIZE - span_length(text);
	return name_cache_words(cache, load_u64(text.start, false) & load_u64(mask, false),
				load_u64(text.start + 8, false) & load_u64(mask + 8, false));
}

/* For text with no padding after it. */
name_id name_cache_text(struct name_cache *cache, struct span text);
