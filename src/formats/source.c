#include "formats/source.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#define CHUNK_SIZE ((size_t)1 << 20)
#define BINARY_TEST_SIZE 4096
#define CACHE_TESTS 4

struct source source_slice(const struct source *source, uint64_t offset, uint64_t size)
{
	offset = MIN(offset, source->size);
	return (struct source){ source->fd, source->start + offset,
				MIN(size, source->size - offset) };
}

size_t source_read(const struct source *source, uint64_t offset, void *buffer, size_t size)
{
	struct source part = source_slice(source, offset, size);
	size_t done = 0;

	while (done < part.size) {
		ssize_t got =
			TEMP_FAILURE_RETRY(pread(part.fd, (char *)buffer + done, part.size - done,
						 (off_t)(part.start + done)));

		if (got <= 0)
			break;
		done += (size_t)got;
	}
	return done;
}

/* It looks away from the ends, which have been read for the header. */
static bool seems_cached(const struct source *source)
{
	char byte;

	for (uint64_t i = 1; i <= CACHE_TESTS; i++)
		if (preadv2(source->fd, &(struct iovec){ &byte, 1 }, 1,
			    (off_t)(source->start + source->size / (CACHE_TESTS + 1) * i),
			    RWF_NOWAIT) < 0 &&
		    errno == EAGAIN)
			return false;
	return true;
}

void source_cache(const struct source *source)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();

	if (source->size > memory / 2 || seems_cached(source))
		return;
	AUTO_FREE uint8_t *chunk = alloc_resize(NULL, CHUNK_SIZE, 1);
	for (uint64_t offset = 0; source_read(source, offset, chunk, CHUNK_SIZE);)
		offset += CHUNK_SIZE;
}

struct blob source_load(const struct source *source, uint64_t offset, size_t size)
{
	size_t available = source_slice(source, offset, size).size;
	struct blob blob = { alloc_zeroed(available + SOURCE_PADDING, 1), 0 };

	blob.size = source_read(source, offset, blob.bytes, available);
	return blob;
}

struct blob source_take_lines(struct source *rest)
{
	struct blob chunk = source_load(rest, 0, CHUNK_SIZE);

	if (chunk.size == CHUNK_SIZE)
		chunk.size = span_length(span_through_last(blob_text(chunk), '\n')) ?: CHUNK_SIZE;
	*rest = source_from(rest, chunk.size ?: rest->size);
	return chunk;
}

uint64_t source_find(const struct source *source, uint64_t offset, const char *signature)
{
	SCOPED(blob) ahead = source_load(source, offset, CHUNK_SIZE);
	const char *found = span_find(blob_text(ahead), signature);

	return found ? offset + (uint64_t)(found - (const char *)ahead.bytes) : 0;
}

bool source_is_binary(const struct source *source)
{
	SCOPED(blob) head = source_load(source, 0, BINARY_TEST_SIZE);

	for (size_t i = 0; i < head.size; i++)
		if (head.bytes[i] < '\t')
			return true;
	return false;
}

const uint8_t *window_move(struct window *window, uint64_t offset, size_t size)
{
	size_t wanted = source_slice(&window->source, offset, MAX(size, window->step)).size;

	if (wanted < size)
		return NULL;
	if (wanted > window->capacity || !window->bytes) {
		free(window->room);
		window->room = alloc_zeroed(SOURCE_ALIGNMENT + wanted + SOURCE_PADDING, 1);
		window->capacity = wanted;
	}
	window->bytes = source_align(&window->source, offset, window->room);
	window->offset = offset;
	window->size = source_read(&window->source, offset, window->bytes, wanted);
	return window->size >= size ? window->bytes : NULL;
}

struct window window_in_memory(size_t size)
{
	uint8_t *room = alloc_zeroed(SOURCE_ALIGNMENT + size + SOURCE_PADDING, 1);

	return (struct window){ .source = { -1, 0, size },
				.bytes = room,
				.room = room,
				.capacity = size,
				.size = size };
}

void window_clear(struct window *window)
{
	free(window->room);
	*window = (struct window){ .source = window->source, .step = window->step };
}
