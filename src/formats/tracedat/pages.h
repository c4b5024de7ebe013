/* One track's ring-buffer pages, in order, whether they lie plain or in compressed chunks. */
#pragma once

#include "formats/tracedat/file.h"

/* Pages that were read or unpacked together. */
struct page_block {
	struct page_block *next;
	ARRAY(uint8_t) bytes;
};

/* What all tracks share. Zeroed but for the decompressor's method, it is ready. */
struct page_store {
	struct decompressor decompressor;
	struct window packed;
	struct page_block *spare;
	struct page_block *retired; /* their tracks have moved on, but a slice may still use them */
};

struct pages {
	const struct dat_file *file;
	const struct dat_track *track;
	uint64_t offset; /* of the next block or chunk, in the track */
	uint32_t chunks_left;
	struct page_block *block;
	struct cursor rest; /* of the block */
	bool broken;	    /* they ended before they should have */
};

void pages_init(struct pages *pages, const struct dat_file *file, const struct dat_track *track);
/* The next page, valid until its block is recycled. The last one of a cut file may be short. */
bool pages_next(struct pages *pages, struct page_store *store, struct cursor *page);
/* Takes back a list of blocks. */
void page_store_recycle(struct page_store *store, struct page_block *blocks);
/* For a caller that keeps no earlier page. */
void page_store_recycle_retired(struct page_store *store);
/* Frees its spare and retired blocks. Recycle the block of each struct pages first. */
void page_store_clear(struct page_store *store);
