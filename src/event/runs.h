/* A file as runs of records. Each has known times, and is short enough to be decoded at once. */
#pragma once

#include "base/error.h"
#include "event/event.h"

#define RUN_OVERLAP_LIMIT 16384

struct run {
	int64_t first_ns;
	int64_t last_ns;
	uint64_t offset;
	uint64_t size;
	uint32_t segment; /* which file, to the format */
	uint32_t order;	  /* its place in the file, which settles ties */
	uint32_t flags;	  /* the format's */
	uint32_t kind;	  /* likewise */
};

/* Zeroed is empty. */
struct runs {
	ARRAY(struct run) all;
};

/* Gives the runs their orders and sorts them. False if too many are under way at once. */
bool runs_settle(struct runs *runs, struct error *err);
/* By their starts, and then by their orders, which it makes distinct. */
void runs_sort(struct runs *runs);
void runs_clear(struct runs *runs);
