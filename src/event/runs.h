/*
 * A file as runs of records that are each in time order. Runs that do not overlap in time share a
 * stream, so a merge needs only as many streams as the file has runs under way at once.
 */
#pragma once

#include "base/error.h"
#include "event/event.h"

#define RUN_STREAM_LIMIT 16384

struct run {
	int64_t first_ns;
	int64_t last_ns;
	uint64_t offset;
	uint64_t size;
	uint32_t segment; /* which file, to the format */
	uint32_t order;	  /* its place in the file, which settles ties */
	uint32_t next;	  /* the run that follows it in its stream, plus one */
	uint32_t flags;	  /* the format's */
};

/* Zeroed is empty. */
struct runs {
	ARRAY(struct run) all;
	ARRAY(uint32_t) firsts; /* each stream's first run, plus one */
};

/* Sorts the runs by time, and links them into streams. */
bool runs_link(struct runs *runs, struct error *err);
void runs_clear(struct runs *runs);
