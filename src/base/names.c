#include "base/names.h"

#include "base/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

/* Chunks never move, so a name can be read without the lock while others are added. */
#define CHUNK_NAMES 8192U
#define CHUNK_LIMIT 32768U
#define BLOCK_SIZE ((size_t)32 << 10)

struct names {
	pthread_mutex_t lock;
	struct map by_hash;
	_Atomic name_id limit;
	ARRAY(char *) blocks; /* of the names' text */
	char *room;	      /* in the latest */
	size_t room_size;
	char **chunks[CHUNK_LIMIT];
};

struct names *names_new(void)
{
	struct names *names = NEW(struct names);

	pthread_mutex_init(&names->lock, NULL);
	names->limit = 1;
	return names;
}

void names_free(struct names *names)
{
	if (!names)
		return;
	foreach (block, &names->blocks)
		free(*block);
	free(names->blocks.items);
	for (size_t i = 0; i < CHUNK_LIMIT && names->chunks[i]; i++)
		free(names->chunks[i]);
	map_clear(&names->by_hash);
	pthread_mutex_destroy(&names->lock);
	free(names);
}

static char *keep_text(struct names *names, struct span text)
{
	size_t size = span_length(text) + 1;

	if (size > names->room_size) {
		names->room_size = MAX(size, BLOCK_SIZE);
		names->room = alloc_resize(NULL, names->room_size, 1);
		ARRAY_PUSH(&names->blocks, names->room);
	}
	char *kept = memcpy(names->room, text.start, size - 1);
	kept[size - 1] = '\0';
	names->room += size;
	names->room_size -= size;
	return kept;
}

static name_id add(struct names *names, uint64_t hash, struct span text)
{
	name_id id = names->limit;

	if (id == CHUNK_NAMES * CHUNK_LIMIT)
		return NAME_NONE;
	if (!names->chunks[id / CHUNK_NAMES])
		names->chunks[id / CHUNK_NAMES] = alloc_zeroed(CHUNK_NAMES, sizeof(char *));
	names->chunks[id / CHUNK_NAMES][id % CHUNK_NAMES] = keep_text(names, text);
	map_put(&names->by_hash, hash, id);
	return names->limit++;
}

name_id names_intern(struct names *names, struct span text)
{
	name_id id;

	text.end = text.start + strnlen(text.start, span_length(text));
	uint64_t hash = hash_bytes(text.start, span_length(text));
	pthread_mutex_lock(&names->lock);
	/* Two names with one hash take neighbouring keys. */
	while ((id = map_get(&names->by_hash, hash)) && !span_equals(text, names_text(names, id)))
		hash++;
	if (!id)
		id = add(names, hash, text);
	pthread_mutex_unlock(&names->lock);
	return id;
}

name_id names_printf(struct names *names, const char *format, ...)
{
	SCOPED(text) text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);
	return names_intern(names, text_span(&text));
}

name_id names_intern_address(struct names *names, uint64_t address)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "0x%" PRIx64, address);
	return names_intern(names, span_of(digits));
}

const char *names_text(const struct names *names, name_id id)
{
	return id ? names->chunks[id / CHUNK_NAMES][id % CHUNK_NAMES] : NULL;
}

int names_compare(const struct names *names, name_id a, name_id b)
{
	if (a == b || !a || !b)
		return COMPARE(a, b);
	return strcmp(names_text(names, a), names_text(names, b));
}

name_id names_limit(struct names *names)
{
	return names->limit;
}

NOINLINE name_id name_cache_fill(struct name_cache *cache, struct name_cache_entry *entry,
				 uint64_t low, uint64_t sum)
{
	uint64_t words[] = { low, sum - low - 1 };

	*entry = (struct name_cache_entry){
		low, sum, names_intern(cache->names, span_at(words, SHORT_NAME_SIZE))
	};
	return entry->id;
}

name_id name_cache_text(struct name_cache *cache, struct span text)
{
	uint8_t field[SHORT_NAME_SIZE] = { 0 };

	if (span_length(text) > SHORT_NAME_SIZE)
		return names_intern(cache->names, text);
	memcpy(field, text.start, span_length(text));
	return name_cache_field(cache, field);
}
