#include "formats/tracedat/pages.h"

#define CHUNK_SIZE_LIMIT (64U << 20)
#define BLOCK_SIZE ((size_t)64 << 10)
#define WORD_SIZE ((size_t)4)
/* All tracks hold a page or a chunk at once, and a small file can point them at one large one. */
#define ALL_TRACKS_LIMIT (1U << 30)

static size_t size_limit(const struct dat_file *file)
{
	return MIN(CHUNK_SIZE_LIMIT, ALL_TRACKS_LIMIT / MAX(file->tracks.count, 1));
}

/* A compressed track's size may leave out its count of chunks. */
static struct source source_of(const struct pages *pages)
{
	const struct dat_track *track = pages->track;

	return source_slice(&pages->file->source, track->offset,
			    track->compressed ? UINT64_MAX : track->size);
}

void pages_init(struct pages *pages, const struct dat_file *file, const struct dat_track *track)
{
	uint8_t count[WORD_SIZE];

	*pages = (struct pages){ file, track, .broken = track->page_size > size_limit(file) };
	if (!track->compressed)
		return;
	pages->chunks_left =
		source_read(&file->source, track->offset, count, WORD_SIZE) == WORD_SIZE ?
			load_u32(count, file->swap) :
			1;
	pages->offset = WORD_SIZE;
}

void page_store_recycle(struct page_store *store, struct page_block *blocks)
{
	for (struct page_block *next; blocks; blocks = next) {
		next = blocks->next;
		blocks->next = store->spare;
		store->spare = blocks;
	}
}

void page_store_recycle_retired(struct page_store *store)
{
	page_store_recycle(store, store->retired);
	store->retired = NULL;
}

void page_store_clear(struct page_store *store)
{
	page_store_recycle_retired(store);
	for (struct page_block *block; (block = store->spare); free(block)) {
		store->spare = block->next;
		free(block->bytes.items);
	}
	window_clear(&store->packed);
	decompressor_clear(&store->decompressor);
}

static void replace_block(struct pages *pages, struct page_store *store)
{
	if (pages->block) {
		pages->block->next = store->retired;
		store->retired = pages->block;
	}
	pages->block = store->spare ? store->spare : NEW(struct page_block);
	store->spare = pages->block->next;
	pages->block->next = NULL;
}

static bool unpack_chunk(struct pages *pages, struct page_store *store)
{
	window_retarget(&store->packed, source_of(pages));
	const uint8_t *bytes = window_at(&store->packed, pages->offset, 2 * WORD_SIZE);
	if (!bytes)
		return false;
	uint32_t packed_size = load_u32(bytes, pages->file->swap);
	uint32_t size = load_u32(bytes + WORD_SIZE, pages->file->swap);
	if (MAX(packed_size, size) > size_limit(pages->file))
		return false;
	bytes = window_at(&store->packed, pages->offset + 2 * WORD_SIZE, packed_size);
	ARRAY_RESERVE(&pages->block->bytes, (size_t)size + 1);
	if (!bytes || !decompress_exactly(&store->decompressor, bytes, packed_size,
					  pages->block->bytes.items, size))
		return false;
	pages->offset += 2 * WORD_SIZE + packed_size;
	pages->rest = cursor_over(pages->block->bytes.items, size, pages->file->swap);
	pages->chunks_left--;
	return true;
}

static bool read_block(struct pages *pages)
{
	size_t page_size = pages->track->page_size;
	size_t step = MIN(BLOCK_SIZE, window_step_among(pages->file->tracks.count));
	size_t size = MAX(step / page_size, 1) * page_size;
	struct source source = source_of(pages);

	ARRAY_RESERVE(&pages->block->bytes, SOURCE_ALIGNMENT + size);
	uint8_t *bytes = source_align(&source, pages->offset, pages->block->bytes.items);
	size = source_read(&source, pages->offset, bytes, size);
	pages->offset += size;
	pages->rest = cursor_over(bytes, size, pages->file->swap);
	return size > 0;
}

bool pages_next(struct pages *pages, struct page_store *store, struct cursor *page)
{
	const struct dat_track *track = pages->track;

	if (!cursor_left(&pages->rest))
		replace_block(pages, store);
	while (!cursor_left(&pages->rest)) {
		if (pages->broken ||
		    (track->compressed ? !pages->chunks_left : pages->offset >= track->size))
			return false;
		pages->broken =
			!(track->compressed ? unpack_chunk(pages, store) : read_block(pages));
	}
	*page = cursor_take(&pages->rest, MIN(track->page_size, cursor_left(&pages->rest)));
	return true;
}
