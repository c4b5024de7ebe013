/* What store.c and store_scan.c share. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/workers.h"
#include "timeline/packing.h"

/* A long track writes this many blocks side by side, so that a scan can read them at once. */
#define GROUP_LIMIT 8

struct block {
	int64_t end_ns;
	uint64_t offset : 52;
	uint64_t size : 12;
};

struct packed_track {
	int64_t end_ns;
	uint16_t cpu;
	uint8_t open_segments;
	uint8_t held;	     /* how many of the last blocks are still in `open`, at their offsets */
	uint32_t open_at;    /* where the block after them starts */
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

struct group {
	uint64_t offset;
	size_t size;
	uint8_t bytes[GROUP_LIMIT * BLOCK_SEGMENTS * SEGMENT_SIZE_LIMIT];
};

struct store {
	struct backlog *backlog; /* of the turn under way, or NULL */
	struct padded_backlog {
		struct backlog backlog;
		char apart[CACHE_LINE_SIZE];
	} slots[SLOT_LIMIT];
	ARRAY(struct packed_track) sorts[STORE_SORT_LIMIT];
	int fd;
	uint64_t written;
	struct text pending; /* what comes after that */
	uint64_t work;
	struct error failure;
	struct unpacked *cache; /* NULL until the first search */
	struct group *groups;	/* likewise */
};

/*
 * Reads a block that is not in `open`, and those that follow it in both the track and the file.
 * Gives their number, or 0 if it fails. It changes nothing, so any thread may call it.
 */
size_t store_read_group(const struct store *store, const struct packed_track *track, size_t first,
			struct group *group);
/* Gives false. */
bool store_fail_to_read(struct store *store);

/* The number of blocks that are not in `open`. */
static inline size_t kept_blocks(const struct packed_track *track)
{
	return track->blocks.count - track->held;
}

static inline int64_t end_before(const struct packed_track *track, size_t block)
{
	return block ? track->blocks.items[block - 1].end_ns : 0;
}

/* Of a block that is still in `open`, which may be the one after the last. */
static inline uint32_t unpack_open(const struct packed_track *track, size_t number,
				   struct segment *into)
{
	struct block block =
		number < track->blocks.count ?
			track->blocks.items[number] :
			(struct block){ 0, track->open_at, track->open.count - track->open_at };

	return block.size ? unpack(into, track->open.items + block.offset, block.size,
				   end_before(track, number)) :
			    0;
}
