/* The common part of the readers that decode and merge their streams when a slice is claimed. */
#pragma once

#include "event/merge.h"

/* A format's own reader starts with one. */
struct merging_reader {
	struct reader reader;
	struct merge *merge;
	struct event_list first; /* to be given before the streams' events */
	struct event_list last;	 /* and after them */
	uint64_t work_done;	 /* for the progress, in any unit */
	uint64_t total_work;
};

/* A zeroed struct that ends in a flexible array `streams`. */
#define NEW_WITH_STREAMS(type, count) \
	((type *)alloc_zeroed(1, sizeof(type) + (count) * sizeof(((type *)0)->streams[0])))

/* Takes over the merge. `close` must end with merging_reader_free(). */
struct reader *merging_reader_start(struct merging_reader *reader, struct merge *merge,
				    unsigned threads, void (*close)(struct reader *));
void merging_reader_free(struct merging_reader *reader);
