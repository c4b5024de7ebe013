/*
 * Threads that go ahead of the scan. Each guesses where a record starts in its part of the file,
 * and finds the runs from there. The scan uses them only if it comes to that very place.
 */
#pragma once

#include "formats/perf/file.h"

struct scouted_part {
	uint64_t start;
	uint64_t end; /* of its last record */
	ARRAY(struct run) runs;
};

/* Is given the parts in the order of the file, on any thread. False if it wants no more. */
typedef bool part_taker(void *owner, const struct scouted_part *part);

/* The attrs must be alike, and must not change. */
void scout_file(const struct perf_attrs *attrs, struct source source, unsigned threads,
		part_taker *take, void *owner);
