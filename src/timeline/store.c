#include "timeline/store.h"

#include "base/alloc.h"
#include "base/scratch.h"

#include <unistd.h>

#define BLOCK_STAYS 64
#define STAY_SIZE_LIMIT 48
#define PENDING_SIZE ((size_t)1 << 20)
#define CACHE_SLOTS 1024

/* A stay's first byte has its kind, and says which other members follow. */
enum { HAS_GAP = 8, HAS_WHO = 16, HAS_AMOUNT = 32, HAS_CPU = 64, HAS_FLAGS = 128 };

struct block {
	int64_t end_ns;
	uint64_t offset : 52;
	uint64_t size : 12;
};

struct track {
	int64_t end_ns;
	uint16_t cpu;
	uint16_t open_stays;
	ARRAY(uint8_t) open; /* the block after the last */
	ARRAY(struct block) blocks;
};

struct unpacked {
	const struct track *track; /* NULL if the slot is free */
	int64_t after_ns;	   /* the end of the block before */
	uint32_t count;
	uint32_t at; /* the stay that was last found */
	struct stay stays[BLOCK_STAYS];
};

struct tracks {
	struct track *items;
	size_t count;
	size_t capacity;
};

struct store {
	struct tracks *sorts;
	unsigned sort_count;
	int fd;
	uint64_t written;
	ARRAY(uint8_t) pending; /* what comes after that */
	struct error failure;
	struct unpacked *cache; /* NULL until the first search since an addition */
};

struct store *store_new(unsigned sorts)
{
	struct store *store = NEW(struct store);

	store->sorts = alloc_zeroed(sorts, sizeof(*store->sorts));
	store->sort_count = sorts;
	return store;
}

void store_free(struct store *store)
{
	if (!store)
		return;
	for (struct tracks *sort = store->sorts; sort < store->sorts + store->sort_count; sort++) {
		for (size_t id = 0; id < sort->count; id++) {
			free(sort->items[id].open.items);
			free(sort->items[id].blocks.items);
		}
		free(sort->items);
	}
	if (store->fd)
		close(store->fd);
	free(store->sorts);
	free(store->pending.items);
	free(store->cache);
	free(store);
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
	for (; value > 127; value >>= 7)
		*at++ = (uint8_t)(value | 128);
	*at++ = (uint8_t)value;
	return at;
}

static inline uint64_t take_varint(const uint8_t **at)
{
	uint64_t value = 0;

	for (unsigned shift = 0;; shift += 7) {
		uint8_t byte = *(*at)++;

		value |= (uint64_t)(byte & 127) << shift;
		if (byte < 128)
			return value;
	}
}

static void close_block(struct store *store, struct track *track)
{
	ARRAY_PUSH(&track->blocks, (struct block){ track->end_ns, store->written + store->pending.count,
						   track->open.count });
	ARRAY_RESERVE(&store->pending, store->pending.count + track->open.count);
	memcpy(store->pending.items + store->pending.count, track->open.items, track->open.count);
	store->pending.count += track->open.count;
	track->open.count = track->open_stays = track->cpu = 0;
	if (store->pending.count < PENDING_SIZE)
		return;
	if (!error_is_set(&store->failure))
		scratch_append(&store->fd, store->pending.items, store->pending.count, &store->failure);
	store->written += store->pending.count;
	store->pending.count = 0;
}

void store_add(struct store *store, unsigned sort, uint32_t id, const struct stay *stay)
{
	struct tracks *tracks = &store->sorts[sort];
	struct track *track;
	int64_t start_ns;
	uint8_t *head;
	uint8_t *at;

	ARRAY_EXTEND(tracks, (size_t)id + 1);
	track = &tracks->items[id];
	start_ns = MAX(stay->start_ns, track->end_ns);
	if (stay->end_ns <= start_ns)
		return;
	ARRAY_RESERVE(&track->open, track->open.count + STAY_SIZE_LIMIT);
	head = track->open.items + track->open.count;
	*head = stay->kind | HAS_GAP * (start_ns > track->end_ns) | HAS_WHO * (stay->who != 0) |
		HAS_AMOUNT * (stay->amount != 0) | HAS_CPU * (stay->cpu != track->cpu) |
		HAS_FLAGS * (stay->flags != 0);
	at = put_varint(head + 1, (uint64_t)(stay->end_ns - start_ns));
	if (start_ns > track->end_ns)
		at = put_varint(at, (uint64_t)(start_ns - track->end_ns));
	if (stay->who) /* an actor's kind is in its top bits */
		at = put_varint(at, stay->who << 3 | stay->who >> 29);
	if (stay->amount)
		at = put_varint(at, (uint64_t)stay->amount);
	if (stay->cpu != track->cpu)
		at = put_varint(at, stay->cpu);
	if (stay->flags)
		*at++ = stay->flags;
	track->open.count = (size_t)(at - track->open.items);
	track->end_ns = stay->end_ns;
	track->cpu = stay->cpu;
	if (++track->open_stays == BLOCK_STAYS)
		close_block(store, track);
	if (UNLIKELY(store->cache)) {
		free(store->cache);
		store->cache = NULL;
	}
}

static void unpack(struct unpacked *into, const uint8_t *at, size_t size)
{
	const uint8_t *end = at + size;
	int64_t time_ns = into->after_ns;
	uint16_t cpu = 0;

	for (into->count = into->at = 0; at < end && into->count < BLOCK_STAYS; into->count++) {
		struct stay *stay = &into->stays[into->count];
		uint8_t head = *at++;
		int64_t length_ns = (int64_t)take_varint(&at);
		uint32_t who;

		stay->start_ns = time_ns + ((head & HAS_GAP) ? (int64_t)take_varint(&at) : 0);
		stay->end_ns = time_ns = stay->start_ns + length_ns;
		who = (head & HAS_WHO) ? (uint32_t)take_varint(&at) : 0;
		stay->who = who >> 3 | who << 29;
		stay->amount = (head & HAS_AMOUNT) ? (int64_t)take_varint(&at) : 0;
		stay->cpu = cpu = (head & HAS_CPU) ? (uint16_t)take_varint(&at) : cpu;
		stay->flags = (head & HAS_FLAGS) ? *at++ : 0;
		stay->kind = head % STAY_KIND_LIMIT;
	}
}

static bool load(struct store *store, const struct track *track, int64_t time_ns,
		 struct unpacked *into)
{
	uint8_t bytes[BLOCK_STAYS * STAY_SIZE_LIMIT];
	size_t high = track->blocks.count;
	const struct block *block;
	size_t low = 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (track->blocks.items[middle].end_ns > time_ns)
			high = middle;
		else
			low = middle + 1;
	}
	into->track = track;
	into->after_ns = low ? track->blocks.items[low - 1].end_ns : 0;
	if (low == track->blocks.count) {
		unpack(into, track->open.items, track->open.count);
		return true;
	}
	block = &track->blocks.items[low];
	if (block->offset >= store->written) {
		unpack(into, store->pending.items + (block->offset - store->written), block->size);
		return true;
	}
	if (!error_is_set(&store->failure) &&
	    pread(store->fd, bytes, block->size, (off_t)block->offset) == (ssize_t)block->size) {
		unpack(into, bytes, block->size);
		return true;
	}
	into->track = NULL;
	error_set_first(&store->failure, "cannot read a temporary file back");
	return false;
}

bool store_find(struct store *store, unsigned sort, uint32_t id, int64_t time_ns, struct stay *stay)
{
	const struct track *track;
	struct unpacked *block;

	time_ns = MAX(time_ns, 0);
	if (id >= store->sorts[sort].count || store->sorts[sort].items[id].end_ns <= time_ns)
		return false;
	if (UNLIKELY(!store->cache))
		store->cache = alloc_zeroed(CACHE_SLOTS, sizeof(*store->cache));
	track = &store->sorts[sort].items[id];
	block = &store->cache[(id + sort * (CACHE_SLOTS / 8 + 7)) % CACHE_SLOTS];
	if ((block->track != track || time_ns < block->after_ns ||
	     time_ns >= block->stays[block->count - 1].end_ns) &&
	    !load(store, track, time_ns, block))
		return false;
	while (block->at && block->stays[block->at - 1].end_ns > time_ns)
		block->at--;
	while (block->stays[block->at].end_ns <= time_ns)
		block->at++;
	*stay = block->stays[block->at];
	return true;
}

bool store_check(const struct store *store, struct error *err)
{
	return !error_is_set(&store->failure) || error_set(err, "%s", store->failure.text);
}
