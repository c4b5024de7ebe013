/* Grants a struct skip: looks through the early pages for the few records that matter later. */
#pragma once

#include "formats/tracedat/file.h"

/* Where a track is read from. */
struct track_place {
	uint64_t offset; /* both as in struct pages */
	uint32_t chunks_left;
	uint64_t records; /* that lie before */
};

/* If it grants the wish, the places are those of the tracks. */
void dat_skim(const struct dat_file *file, struct skip *skip, unsigned threads);
