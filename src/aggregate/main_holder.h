/*
 * Who held the CPU the longest during one interval. Behind a long queue, each wait has nearly the
 * same holders as the one before it, so their totals are kept and only the difference is replayed.
 */
#pragma once

#include "aggregate/ledger.h"

/* Threads are looked at in blocks of ids, and only where a total has changed. */
struct holder_block {
	uint32_t largest; /* the id with the largest total, unless it `has_changed` */
	bool has_changed;
	bool is_live;
};

struct holder_totals {
	ARRAY(int64_t) threads_ns; /* by id */
	ARRAY(struct holder_block) blocks;
	ARRAY(uint32_t) live;		  /* the blocks that may have a total */
	KEYED_ARRAY(struct share) others; /* of the holders that are not threads */
	/* If they are one CPU's: the slices that they are of, in that edition of that trace's log.
	 */
	size_t first;
	size_t end;
	uint64_t edition;
	uint32_t trace;
};

/* Zeroed is ready. Clear it for a new pass. */
struct holder_finder {
	struct holder_totals afresh;
	ARRAY(struct holder_totals) cpus;
	struct ledger of_round;
};

/* While the selection delivers the interval. */
struct share main_holder_find(struct holder_finder *finder, const struct selection *selection,
			      const struct interval *interval, struct route route);
void holder_finder_clear(struct holder_finder *finder);
