/* Bytes that can be read at any offset, from any thread, any number of times. */
#pragma once

#include "base/alloc.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vectors.h"

/* A byte range of an open file. It does not own the descriptor. */
struct source {
	int fd;
	uint64_t start;
	uint64_t size;
};

/* Reads up to `size` bytes; fewer at the end, or if the file shrinks or fails. */
size_t source_read(const struct source *source, uint64_t offset, void *buffer, size_t size);
/*
 * Brings it into the page cache, if it fits, for a caller that will read all of it out of order.
 * Such reads get no readahead, and leave small folios that slow down every later read.
 */
void source_cache(const struct source *source);

/*
 * Where to read to, in room that is SOURCE_ALIGNMENT longer than needed. The kernel copies faster
 * to the same place within a cache line.
 */
#define SOURCE_ALIGNMENT 64

static inline uint8_t *source_align(const struct source *source, uint64_t offset, uint8_t *room)
{
	return room + (source->start + offset - (uintptr_t)room) % SOURCE_ALIGNMENT;
}

/* As much of the range as lies within the source. */
struct source source_slice(const struct source *source, uint64_t offset, uint64_t size);

static inline struct source source_from(const struct source *source, uint64_t offset)
{
	return source_slice(source, offset, UINT64_MAX);
}

/* Loaded bytes, which are followed by SOURCE_PADDING zeroes. */
#define SOURCE_PADDING VECTORS_REACH

struct blob {
	uint8_t *bytes;
	size_t size;
};

static inline struct span blob_text(struct blob blob)
{
	return span_at(blob.bytes, blob.size);
}

static inline void blob_clear(struct blob *blob)
{
	free(blob->bytes);
}

/* Reads as much of the range as there is. */
struct blob source_load(const struct source *source, uint64_t offset, size_t size);

/* Reads up to a megabyte of whole lines, or part of a longer one, and steps `rest` over them. */
struct blob source_take_lines(struct source *rest);

/* Where the signature first stands within a megabyte from `offset` on, or 0. */
uint64_t source_find(const struct source *source, uint64_t offset, const char *signature);

/* Whether its start has a byte that no text has. */
bool source_is_binary(const struct source *source);

/* How much each of so many windows reads at a time, so that memory does not grow with them. */
static inline size_t window_step_among(size_t windows)
{
	const size_t most = (size_t)128 << 10;

	return windows > 64 ? most * 64 / windows : most;
}

/* A buffer that moves along a source. Zeroed but for `source` and `step`, it is empty. */
struct window {
	struct source source;
	size_t step;	/* bytes to read at a time */
	uint8_t *bytes; /* within the room */
	uint8_t *room;
	size_t capacity;
	uint64_t offset;
	size_t size;
};

const uint8_t *window_move(struct window *window, uint64_t offset, size_t size);
/* A window that holds all there is: `size` bytes, which the caller fills in. */
struct window window_in_memory(size_t size);
/* Points it at another source, and keeps its buffer. */
static inline void window_retarget(struct window *window, struct source source)
{
	window->source = source;
	window->offset = window->size = 0;
}

void window_clear(struct window *window);

/*
 * `size` bytes at `offset`, with SOURCE_PADDING readable after them, valid until the next call.
 * NULL if the source does not have them all.
 */
static inline const uint8_t *window_at(struct window *window, uint64_t offset, size_t size)
{
	uint64_t skip = offset - window->offset;

	if (window->bytes && skip <= window->size && size <= window->size - skip)
		return window->bytes + skip;
	return window_move(window, offset, size);
}
