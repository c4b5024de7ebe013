#include "timeline/store.h"

#include "base/scratch.h"
#include "base/sort.h"
#include "base/text.h"

#include <endian.h>
#include <unistd.h>

#define BLOCK_SEGMENTS STORE_RUN_SEGMENTS
#define SEGMENT_SIZE_LIMIT 48 /* with room to read a word past its end */
#define PENDING_SIZE ((size_t)1 << 20)
#define CACHE_SLOTS 1024

/* A segment's first byte has its kind, and says which other members follow. */
enum { HAS_GAP = 8, HAS_WHO = 16, HAS_AMOUNT = 32, HAS_CPU = 64, HAS_FLAGS = 128 };

struct block {
	int64_t end_ns;
	uint64_t offset : 52;
	uint64_t size : 12;
};

struct packed_track {
	int64_t end_ns;
	uint16_t cpu;
	uint16_t open_segments;
	ARRAY(uint8_t) open; /* the block after the last */
	ARRAY(struct block) blocks;
};

struct unpacked {
	const struct packed_track *track; /* NULL if the slot is free */
	int64_t after_ns;		  /* the end of the block before */
	uint32_t count;
	uint32_t at; /* the segment that was last found */
	struct segment segments[BLOCK_SEGMENTS];
};

struct store {
	ARRAY(struct packed_track) sorts[STORE_SORT_LIMIT];
	int fd;
	uint64_t written;
	struct text pending; /* what comes after that */
	uint64_t work;
	struct error failure;
	struct unpacked *cache; /* NULL until the first search */
};

struct store *store_new(void)
{
	return NEW(struct store);
}

void store_free(struct store *store)
{
	if (!store)
		return;
	for (size_t sort = 0; sort < STORE_SORT_LIMIT; sort++) {
		foreach (track, &store->sorts[sort]) {
			free(track->open.items);
			free(track->blocks.items);
		}
		free(store->sorts[sort].items);
	}
	if (store->fd)
		close(store->fd);
	free(store->pending.items);
	free(store->cache);
	free(store);
}

/*
 * The lowest set bit of a varint's first byte tells its length, so that no branch depends on it. A
 * first byte of 0 comes before all eight of a large value. Both touch eight bytes, or nine.
 */
static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
	unsigned length = (unsigned)(70 - __builtin_clzll(value | 1)) * 37 >> 8; /* a seventh */
	uint64_t bytes = htole64((value << 1 | 1) << (length - 1));

	if (UNLIKELY(length > 8)) {
		*at++ = 0;
		bytes = htole64(value);
		length = 8;
	}
	memcpy(at, &bytes, sizeof(bytes));
	return at + length;
}

static inline uint64_t take_varint(const uint8_t **at)
{
	unsigned length = (unsigned)__builtin_ctz(**at | 256) + 1;
	uint64_t bytes;

	memcpy(&bytes, *at + (length > 8), sizeof(bytes));
	*at += length;
	return length > 8 ? le64toh(bytes) :
			    le64toh(bytes) << (64 - 8 * length) >> (64 - 7 * length);
}

uint64_t store_keep(struct store *store, const void *bytes, size_t size)
{
	uint64_t offset = store->written + store->pending.count;

	text_add_span(&store->pending, span_at(bytes, size));
	if (store->pending.count < PENDING_SIZE)
		return offset;
	if (!error_is_set(&store->failure))
		scratch_append(&store->fd, store->pending.items, store->pending.count,
			       &store->failure);
	store->written += store->pending.count;
	store->pending.count = 0;
	return offset;
}

bool store_read(struct store *store, uint64_t offset, void *bytes, size_t size)
{
	if (offset >= store->written)
		memcpy(bytes, store->pending.items + (offset - store->written), size);
	else if (error_is_set(&store->failure) ||
		 pread(store->fd, bytes, size, (off_t)offset) != (ssize_t)size)
		return error_set_first(&store->failure, "cannot read a temporary file back");
	return true;
}

__attribute__((noinline)) static void close_block(struct store *store, struct packed_track *track)
{
	uint64_t offset = store_keep(store, track->open.items, track->open.count);

	ARRAY_PUSH(&track->blocks, (struct block){ track->end_ns, offset, track->open.count });
	track->open.count = track->open_segments = track->cpu = 0;
}

static inline uint8_t *pack(uint8_t *head, const struct segment *restrict segment, int64_t after_ns,
			    uint16_t cpu)
{
	int64_t gap_ns = MAX(segment->start_ns - after_ns, 0);
	uint8_t *at = put_varint(head + 1, (uint64_t)(segment->end_ns - after_ns - gap_ns));
	uint8_t has = segment->kind;

	if (gap_ns) {
		has |= HAS_GAP;
		at = put_varint(at, (uint64_t)gap_ns);
	}
	if (segment->who) { /* an actor's kind is in its top bits */
		has |= HAS_WHO;
		at = put_varint(at, segment->who << 3 | segment->who >> 29);
	}
	if (segment->amount) {
		has |= HAS_AMOUNT;
		at = put_varint(at, (uint64_t)segment->amount);
	}
	if (segment->cpu != cpu) {
		has |= HAS_CPU;
		at = put_varint(at, segment->cpu);
	}
	if (segment->flags) {
		has |= HAS_FLAGS;
		*at++ = segment->flags;
	}
	*head = has;
	return at;
}

/* Inlined when linked, as each caller knows most of the members that its segments have. */
inline void store_add(struct store *store, unsigned sort, uint32_t id,
		      const struct segment *segment)
{
	ARRAY_EXTEND(&store->sorts[sort], (size_t)id + 1);
	struct packed_track *track = &store->sorts[sort].items[id];
	if (segment->end_ns <= MAX(segment->start_ns, track->end_ns))
		return;
	ARRAY_RESERVE(&track->open, track->open.count + SEGMENT_SIZE_LIMIT);
	uint8_t *bytes = track->open.items;
	track->open.count =
		(size_t)(pack(bytes + track->open.count, segment, track->end_ns, track->cpu) -
			 bytes);
	track->end_ns = segment->end_ns;
	track->cpu = segment->cpu;
	if (UNLIKELY(++track->open_segments == BLOCK_SEGMENTS))
		close_block(store, track);
}

static void unpack(struct unpacked *into, const uint8_t *at, size_t size)
{
	const uint8_t *end = at + size;
	int64_t time_ns = into->after_ns;
	uint16_t cpu = 0;

	for (into->count = into->at = 0; at < end && into->count < BLOCK_SEGMENTS; into->count++) {
		struct segment *segment = &into->segments[into->count];
		uint8_t head = *at++;
		int64_t length_ns = (int64_t)take_varint(&at);

		segment->start_ns = time_ns + ((head & HAS_GAP) ? (int64_t)take_varint(&at) : 0);
		segment->end_ns = time_ns = segment->start_ns + length_ns;
		uint32_t who = (head & HAS_WHO) ? (uint32_t)take_varint(&at) : 0;
		segment->who = who >> 3 | who << 29;
		segment->amount = (head & HAS_AMOUNT) ? (int64_t)take_varint(&at) : 0;
		segment->cpu = cpu = (head & HAS_CPU) ? (uint16_t)take_varint(&at) : cpu;
		segment->flags = (head & HAS_FLAGS) ? *at++ : 0;
		segment->kind = head % SEGMENT_KIND_LIMIT;
	}
}

static bool load(struct store *store, const struct packed_track *track, int64_t time_ns,
		 struct unpacked *into)
{
	uint8_t bytes[BLOCK_SEGMENTS * SEGMENT_SIZE_LIMIT];
	size_t low =
		FIRST_WHERE(i, 0, track->blocks.count, track->blocks.items[i].end_ns > time_ns);

	store->work += BLOCK_SEGMENTS / 8;
	into->track = track;
	into->after_ns = low ? track->blocks.items[low - 1].end_ns : 0;
	if (low == track->blocks.count) {
		unpack(into, track->open.items, track->open.count);
		return true;
	}
	const struct block *block = &track->blocks.items[low];
	if (!store_read(store, block->offset, bytes, block->size)) {
		into->track = NULL;
		return false;
	}
	memset(bytes + block->size, 0, sizeof(uint64_t));
	unpack(into, bytes, block->size);
	return true;
}

int64_t store_end(const struct store *store, unsigned sort, uint32_t id)
{
	return id < store->sorts[sort].count ? store->sorts[sort].items[id].end_ns : 0;
}

inline size_t store_find_run(struct store *store, unsigned sort, uint32_t id, int64_t time_ns,
			     const struct segment **segments)
{
	time_ns = MAX(time_ns, 0);
	if (store_end(store, sort, id) <= time_ns)
		return 0;
	store->work++;
	if (UNLIKELY(!store->cache))
		store->cache = alloc_zeroed(CACHE_SLOTS, sizeof(*store->cache));
	const struct packed_track *track = &store->sorts[sort].items[id];
	struct unpacked *block = &store->cache[(id + sort * (CACHE_SLOTS / 8 + 7)) % CACHE_SLOTS];
	if ((block->track != track || time_ns < block->after_ns ||
	     time_ns >= block->segments[block->count - 1].end_ns) &&
	    !load(store, track, time_ns, block))
		return 0;
	while (block->at && block->segments[block->at - 1].end_ns > time_ns)
		block->at--;
	while (block->segments[block->at].end_ns <= time_ns)
		block->at++;
	*segments = &block->segments[block->at];
	return block->count - block->at;
}

bool store_find(struct store *store, unsigned sort, uint32_t id, int64_t time_ns,
		struct segment *segment)
{
	const struct segment *found;

	if (!store_find_run(store, sort, id, time_ns, &found))
		return false;
	*segment = *found;
	return true;
}

uint64_t store_work(const struct store *store)
{
	return store->work;
}

bool store_check(const struct store *store, struct error *err)
{
	return !error_is_set(&store->failure) || error_set(err, "%s", store->failure.text);
}
