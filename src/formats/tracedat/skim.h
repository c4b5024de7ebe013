/* Skips the start of a trace.dat, and keeps only the few records in it that matter later. */
#pragma once

#include "formats/tracedat/file.h"

/* Where a track is read from. */
struct track_place {
	uint64_t offset; /* both as in struct pages */
	uint32_t chunks_left;
	uint64_t records; /* that lie before */
};

/* If the start can be skipped, `skip->places` gets a struct track_place for each track. */
void dat_skim(const struct dat_file *file, struct skip *skip, unsigned threads);
