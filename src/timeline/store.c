#include "timeline/store.h"

#include "base/sort.h"
#include "base/workers.h"
#include "timeline/packing.h"
#include "timeline/spill.h"

#include <pthread.h>

#define CACHE_SLOTS 8192
#define WIDE_CACHE_SLOTS 256
#define GROUP_SLOTS 16
/*
 * A track writes its blocks in groups, which are read at once and have one entry in its index. They
 * grow with the track, so that what is held back and the index both stay small.
 */
#define GROUP_LIMIT 32
#define SHORT_GROUP 8

/* It comes before the block's segments. */
struct block_head {
	int64_t end_ns;
	uint16_t size;
} __attribute__((packed));

struct group_place {
	int64_t end_ns;
	uint64_t offset : 46;
	uint64_t size : 18;
};

struct packed_track {
	int64_t end_ns;
	uint16_t cpu;
	uint8_t open_segments;
	uint8_t held;	     /* the number of whole blocks in `open` */
	uint32_t open_at;    /* where the block after them starts, whose head is not filled in */
	ARRAY(uint8_t) open; /* the group after the last */
	ARRAY(struct group_place) groups;
};

struct unpacked {
	const struct packed_track *track; /* or NULL */
	int64_t after_ns;		  /* the end of the block before */
	int64_t end_ns;
	uint32_t count;
	uint32_t at; /* the segment that was last found */
	struct segment segments[BLOCK_SEGMENTS];
};

struct group {
	uint64_t offset;
	size_t size;
	ARRAY(uint8_t) bytes;
};

struct store {
	struct store *whole; /* for a view or a draft */
	bool is_view;
	bool is_wide;
	bool is_for_scans;
	pthread_mutex_t lock;	 /* for those */
	struct backlog *backlog; /* of the turn under way, or NULL */
	struct padded_backlog {
		struct backlog backlog;
		char apart[CACHE_LINE_SIZE];
	} slots[SLOT_LIMIT];
	ARRAY(struct packed_track) sorts[STORE_SORT_LIMIT];
	struct spill kept;
	uint64_t work;
	struct unpacked *cache[CACHE_SLOTS];  /* each is made when it is first needed */
	struct unpacked *recent[CACHE_SLOTS]; /* by track: that of its latest search */
	ARRAY(struct unpacked *) made;	      /* all that is in the cache */
	ARRAY(uint16_t) searched;	      /* the slots of `recent` that are set */
	struct group groups[GROUP_SLOTS];
};

struct store *store_new(void)
{
	struct store *store = NEW(struct store);

	/* It is held for less time than a sleep would take. */
	store->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	return store;
}

struct store *store_new_wide(void)
{
	struct store *store = store_new();

	store->is_wide = true;
	return store;
}

struct store *store_new_view(struct store *whole)
{
	struct store *view = store_new();

	view->whole = whole;
	view->is_view = true;
	view->is_wide = whole->is_wide;
	memcpy(view->sorts, whole->sorts, sizeof(view->sorts));
	view->kept = whole->kept;
	return view;
}

struct store *store_new_scanning_view(struct store *whole)
{
	struct store *view = store_new_view(whole);

	view->is_for_scans = true;
	return view;
}

struct store *store_new_draft(struct store *whole)
{
	struct store *draft = store_new();

	draft->whole = whole;
	return draft;
}

void store_publish(struct store *draft, uint32_t id)
{
	struct store *whole = draft->whole;

	store_seal(draft);
	pthread_mutex_lock(&whole->lock);
	for (size_t sort = 0; sort < STORE_SORT_LIMIT; sort++) {
		if (!draft->sorts[sort].count)
			continue;
		ARRAY_EXTEND(&whole->sorts[sort], (size_t)id + 1);
		whole->sorts[sort].items[id] = draft->sorts[sort].items[0];
		draft->sorts[sort].count = 0;
	}
	pthread_mutex_unlock(&whole->lock);
}

static void free_contents(struct store *store)
{
	for (size_t sort = 0; sort < STORE_SORT_LIMIT; sort++) {
		foreach (track, &store->sorts[sort]) {
			free(track->open.items);
			free(track->groups.items);
		}
		free(store->sorts[sort].items);
	}
	store_end_turns(store);
	spill_clear(&store->kept);
}

void store_free(struct store *store)
{
	if (!store)
		return;
	if (!store->is_view)
		free_contents(store);
	else if (error_is_set(&store->kept.failure))
		error_set_first(&store->whole->kept.failure, "%s", store->kept.failure.text);
	pthread_mutex_destroy(&store->lock);
	foreach (block, &store->made)
		free(*block);
	free(store->made.items);
	free(store->searched.items);
	for (size_t slot = 0; slot < GROUP_SLOTS; slot++)
		free(store->groups[slot].bytes.items);
	free(store);
}

void store_allow_memory(struct store *store, size_t size)
{
	store->kept.part_limit = size / SPILL_PART_SIZE;
}

uint64_t store_keep(struct store *store, const void *bytes, size_t size)
{
	return spill_add(&store->kept, bytes, size);
}

bool store_read(struct store *store, uint64_t offset, void *bytes, size_t size)
{
	return spill_read(&store->kept, offset, bytes, size);
}

static size_t blocks_in_group(size_t groups)
{
	return MAX(MIN(groups / 2, SHORT_GROUP), MIN(groups / GROUP_LIMIT, GROUP_LIMIT));
}

static void end_block(struct packed_track *track)
{
	struct block_head head = { track->end_ns,
				   (uint16_t)(track->open.count - track->open_at - sizeof(head)) };

	memcpy(track->open.items + track->open_at, &head, sizeof(head));
	track->open_at = (uint32_t)track->open.count;
	track->open_segments = 0;
	track->cpu = 0;
	track->held++;
}

static void keep_group(struct store *store, struct packed_track *track)
{
	struct store *whole = store->whole;

	/* To unlock waits for the copy to be written, so only drafts take the lock. */
	if (whole)
		pthread_mutex_lock(&whole->lock);
	uint64_t offset = store_keep(whole ?: store, track->open.items, track->open.count);
	if (whole)
		pthread_mutex_unlock(&whole->lock);
	ARRAY_PUSH(&track->groups,
		   (struct group_place){ track->end_ns, offset, track->open.count });
	track->open.count = track->open_at = track->held = 0;
}

NOINLINE static void close_block(struct store *store, struct packed_track *track)
{
	end_block(track);
	if (track->held >= blocks_in_group(track->groups.count))
		keep_group(store, track);
}

void store_seal(struct store *store)
{
	for (size_t sort = 0; sort < STORE_SORT_LIMIT; sort++) {
		foreach (track, &store->sorts[sort]) {
			if (blocks_in_group(track->groups.count) < SHORT_GROUP)
				continue;
			if (track->open_segments)
				end_block(track);
			if (track->held)
				keep_group(store, track);
			free(track->open.items);
			memset(&track->open, 0, sizeof(track->open));
		}
	}
}

__attribute__((always_inline)) static inline void
add_now(struct store *store, unsigned sort, uint32_t id, const struct segment *segment)
{
	ARRAY_EXTEND(&store->sorts[sort], (size_t)id + 1);
	struct packed_track *track = &store->sorts[sort].items[id];
	if (segment->end_ns <= MAX(segment->start_ns, track->end_ns))
		return;
	track->open.count += track->open_segments ? 0 : sizeof(struct block_head);
	ARRAY_RESERVE(&track->open, track->open.count + SEGMENT_SIZE_LIMIT);
	uint8_t *bytes = track->open.items;
	int64_t after_ns = track->end_ns;
	uint16_t cpu = track->cpu;
	prefetch_for_writing(bytes + track->open.count + (size_t)2 * CACHE_LINE_SIZE);
	track->end_ns = segment->end_ns;
	track->cpu = segment->cpu;
	track->open.count =
		(size_t)(pack(bytes + track->open.count, *segment, after_ns, cpu) - bytes);
	if (UNLIKELY(++track->open_segments == BLOCK_SEGMENTS))
		close_block(store, track);
}

/* Inlined when linked, as each caller knows most of the members that its segments have. */
inline void store_add(struct store *store, unsigned sort, uint32_t id,
		      const struct segment *segment)
{
	add_now(store, sort, id, segment);
}

NOINLINE static void add_undeferred(struct store *store, unsigned sort, uint32_t id,
				    struct segment segment)
{
	add_now(store, sort, id, &segment);
}

__attribute__((always_inline)) inline void
store_add_in_turn(struct store *store, unsigned sort, uint32_t id, const struct segment *segment)
{
	struct backlog *backlog = store->backlog;

	if (UNLIKELY(!backlog)) {
		add_undeferred(store, sort, id, *segment);
		return;
	}
	ARRAY_RESERVE(backlog, backlog->count + 1);
	struct addition *addition = &backlog->items[backlog->count++];
	prefetch_for_writing(addition + 16);
	/* Member by member: a copy of what was just written in pieces stalls the CPU. */
	addition->segment.start_ns = segment->start_ns;
	addition->segment.end_ns = segment->end_ns;
	addition->segment.amount = segment->amount;
	addition->segment.who = segment->who;
	addition->segment.cpu = segment->cpu;
	addition->segment.kind = segment->kind;
	addition->segment.flags = segment->flags;
	addition->id = id;
	addition->sort = sort;
}

void store_begin_turn(struct store *store, size_t slot)
{
	store->backlog = &store->slots[slot].backlog;
}

void store_end_turns(struct store *store)
{
	store->backlog = NULL;
	for (size_t slot = 0; slot < SLOT_LIMIT; slot++) {
		free(store->slots[slot].backlog.items);
		store->slots[slot].backlog = (struct backlog){ 0 };
	}
}

struct backlog store_backlog(const struct store *store, size_t slot)
{
	return store->slots[slot].backlog;
}

void store_after_turn(struct store *store, size_t slot)
{
	struct backlog backlog = store_backlog(store, slot);

	foreach (addition, &backlog)
		add_now(store, addition->sort, addition->id, &addition->segment);
	store->slots[slot].backlog.count = 0;
}

static inline bool holds(const struct unpacked *block, const struct packed_track *track,
			 int64_t time_ns)
{
	return block && block->track == track && time_ns >= block->after_ns &&
	       time_ns < block->end_ns;
}

/* NULL if the file has failed. */
static const uint8_t *read_group(struct store *store, const struct group_place *place, size_t slot)
{
	struct group *group = &store->groups[slot % GROUP_SLOTS];

	if (place->offset >= store->kept.written)
		return spill_in_memory(&store->kept, place->offset);
	if (group->size && group->offset == place->offset)
		return group->bytes.items;
	group->size = 0;
	ARRAY_RESERVE(&group->bytes, place->size + sizeof(uint64_t));
	if (!store_read(store, place->offset, group->bytes.items, place->size))
		return NULL;
	memset(group->bytes.items + place->size, 0, sizeof(uint64_t));
	group->offset = place->offset;
	group->size = place->size;
	return group->bytes.items;
}

/* The track has a segment that ends after the time. */
NOINLINE static bool load(struct store *store, const struct packed_track *track, int64_t time_ns,
			  size_t slot)
{
	const struct group_place *groups = track->groups.items;
	const size_t number = FIRST_WHERE(i, 0, track->groups.count, groups[i].end_ns > time_ns);
	const bool is_open = number == track->groups.count;
	const uint8_t *at = is_open ? track->open.items : read_group(store, &groups[number], slot);
	int64_t after_ns = number ? groups[number - 1].end_ns : 0;
	struct block_head head;
	size_t block = 0;

	if (!at)
		return false;
	for (;; block++, at += sizeof(head) + head.size, after_ns = head.end_ns) {
		if (is_open && block == track->held) {
			head.size = (uint16_t)(track->open.count - track->open_at - sizeof(head));
			break;
		}
		memcpy(&head, at, sizeof(head));
		if (head.end_ns > time_ns)
			break;
	}
	size_t wide_slot = (slot * 61 + number * GROUP_LIMIT + block + number) % WIDE_CACHE_SLOTS;
	struct unpacked **place = &store->cache[store->is_for_scans ? 0 :
						store->is_wide	    ? wide_slot :
								      slot];
	if (!*place) {
		*place = NEW(struct unpacked);
		ARRAY_PUSH(&store->made, *place);
	}
	if (!store->recent[slot])
		ARRAY_PUSH(&store->searched, (uint16_t)slot);
	struct unpacked *into = store->recent[slot] = *place;
	store->work += BLOCK_SEGMENTS / 8;
	if (holds(into, track, time_ns))
		return true;
	into->track = track;
	into->after_ns = after_ns;
	into->at = 0;
	into->count = unpack(into->segments, at + sizeof(head), head.size, after_ns);
	into->end_ns = into->segments[into->count - 1].end_ns;
	return true;
}

bool store_is_large(const struct store *store)
{
	return store->kept.size >= SPILL_PART_SIZE;
}

bool store_has_sort(const struct store *store, unsigned sort)
{
	return store->sorts[sort].count;
}

int64_t store_end(const struct store *store, unsigned sort, uint32_t id)
{
	return id < store->sorts[sort].count ? store->sorts[sort].items[id].end_ns : 0;
}

/* The track has a segment that ends after the time. NULL if the file has failed. */
NOINLINE static struct unpacked *seek(struct store *store, unsigned sort, uint32_t id,
				      int64_t time_ns)
{
	store->work++;
	const struct packed_track *track = &store->sorts[sort].items[id];
	const size_t slot = (id + sort * (CACHE_SLOTS / 8 + 7)) % CACHE_SLOTS;
	if (UNLIKELY(!holds(store->recent[slot], track, time_ns)) &&
	    !load(store, track, time_ns, slot))
		return NULL;
	struct unpacked *block = store->recent[slot];
	size_t at = block->at;
	while (at && block->segments[at - 1].end_ns > time_ns)
		at--;
	while (block->segments[at].end_ns <= time_ns)
		at++;
	block->at = (uint32_t)at;
	return block;
}

/* These two are inlined when linked, as most searches are of a sort that the trace lacks. */
__attribute__((always_inline)) inline size_t store_find_run(struct store *store, unsigned sort,
							    uint32_t id, int64_t time_ns,
							    const struct segment **segments)
{
	time_ns = MAX(time_ns, 0);
	const struct unpacked *block =
		store_end(store, sort, id) > time_ns ? seek(store, sort, id, time_ns) : NULL;

	if (!block)
		return 0;
	*segments = &block->segments[block->at];
	return block->count - block->at;
}

__attribute__((always_inline)) inline bool store_find(struct store *store, unsigned sort,
						      uint32_t id, int64_t time_ns,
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

void store_restart_work(struct store *store)
{
	foreach (slot, &store->searched)
		store->recent[*slot] = NULL;
	store->searched.count = 0;
	store->work = 0;
}

bool store_check(const struct store *store, struct error *err)
{
	return !error_is_set(&store->kept.failure) ||
	       error_set(err, "%s", store->kept.failure.text);
}
