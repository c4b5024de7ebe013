#include "formats/tracedat/pages.h"

#define CHUNK_SIZE_LIMIT (64U << 20)
#define WORD_SIZE ((size_t)4)
/* All tracks hold a page or a chunk at once, and a small file can point them at one large one. */
#define ALL_TRACKS_LIMIT (1U << 30)

static size_t size_limit(const struct dat_file *file)
{
	return MIN(CHUNK_SIZE_LIMIT, ALL_TRACKS_LIMIT / file->tracks.count);
}

void pages_init(struct pages *pages, struct dat_file *file, const struct dat_track *track,
		size_t step)
{
	/* A compressed track's size may leave out its count of chunks. */
	uint64_t size = track->compressed ? UINT64_MAX : track->size;
	const uint8_t *count;

	*pages = (struct pages){
		.file = file,
		.track = track,
		.window = { source_slice(&file->source, track->offset, size), step },
		.broken = track->page_size > size_limit(file),
	};
	if (!track->compressed)
		return;
	count = window_at(&pages->window, 0, WORD_SIZE);
	pages->chunks_left = count ? load_u32(count, file->swap) : 1;
	pages->offset = WORD_SIZE;
}

void pages_clear(struct pages *pages)
{
	window_clear(&pages->window);
	free(pages->chunk.items);
}

static bool unpack_chunk(struct pages *pages)
{
	const uint8_t *bytes = window_at(&pages->window, pages->offset, 2 * WORD_SIZE);
	uint32_t packed_size;
	uint32_t size;

	if (!bytes)
		return false;
	packed_size = load_u32(bytes, pages->file->swap);
	size = load_u32(bytes + WORD_SIZE, pages->file->swap);
	if (MAX(packed_size, size) > size_limit(pages->file))
		return false;
	bytes = window_at(&pages->window, pages->offset + 2 * WORD_SIZE, packed_size);
	ARRAY_RESERVE(&pages->chunk, (size_t)size + 1);
	if (!bytes || !decompress_exactly(&pages->file->decompressor, bytes, packed_size,
					  pages->chunk.items, size))
		return false;
	pages->offset += 2 * WORD_SIZE + packed_size;
	pages->unpacked = cursor_over(pages->chunk.items, size, pages->file->swap);
	pages->chunks_left--;
	return true;
}

static bool next_compressed(struct pages *pages, struct cursor *page)
{
	while (!cursor_left(&pages->unpacked)) {
		if (!pages->chunks_left)
			return false;
		if (!unpack_chunk(pages)) {
			pages->broken = true;
			return false;
		}
	}
	*page = cursor_take(&pages->unpacked,
			    MIN(pages->track->page_size, cursor_left(&pages->unpacked)));
	return true;
}

bool pages_next(struct pages *pages, struct cursor *page)
{
	const uint8_t *bytes;
	size_t size;

	if (pages->broken)
		return false;
	if (pages->track->compressed)
		return next_compressed(pages, page);
	if (pages->offset >= pages->track->size)
		return false;
	size = source_slice(&pages->window.source, pages->offset, pages->track->page_size).size;
	bytes = size ? window_at(&pages->window, pages->offset, size) : NULL;
	if (!bytes) {
		pages->broken = true;
		return false;
	}
	pages->offset += size;
	*page = cursor_over(bytes, size, pages->file->swap);
	return true;
}
