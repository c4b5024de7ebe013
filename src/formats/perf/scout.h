/*
 * Threads that go ahead of the scan. Each guesses where a record starts in its part of the file,
 * and finds the runs from there. The scan uses them only if it comes to that very place.
 */
#pragma once

#include "formats/perf/file.h"

struct stretch {
	uint64_t start;
	uint64_t end; /* of its last record */
	ARRAY(struct run) runs;
};

struct scouts;

/* The attrs must be alike, and must not change. */
struct scouts *scouts_new(const struct perf_attrs *attrs, struct source source, unsigned threads);
/* In the order of the file; valid until the next call. NULL at the end. */
const struct stretch *scouts_next(struct scouts *scouts);
void scouts_free(struct scouts *scouts);
