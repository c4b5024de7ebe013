/* One track's ring-buffer pages, in order, whether they lie plain or in compressed chunks. */
#pragma once

#include "formats/tracedat/file.h"

struct pages {
	struct dat_file *file;
	const struct dat_track *track;
	struct window window;
	uint64_t offset; /* of the next page or chunk, in the track */
	uint32_t chunks_left;
	struct cursor unpacked; /* the rest of the current chunk */
	ARRAY(uint8_t) chunk;
	bool broken; /* they ended before they should have */
};

/* `step` is how much to read from the file at a time. */
void pages_init(struct pages *pages, struct dat_file *file, const struct dat_track *track,
		size_t step);
void pages_clear(struct pages *pages);
/* The next page, valid until the next call. The last one of a cut file may be short. */
bool pages_next(struct pages *pages, struct cursor *page);
