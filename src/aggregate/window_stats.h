/*
 * The figures of each window of --every, in memory that does not grow with their number. A window
 * is worked out once the trace has moved on from it, and its rows wait in a temporary file.
 *
 * Unlike aggregate/volumes.h, it has one group for all windows and keeps only finished rows, which
 * is faster. For that it must hold intervals back to order them, so it cannot know their holders.
 */
#pragma once

#include "aggregate/end_order.h"
#include "aggregate/stats.h"

struct window_row {
	int64_t window;
	uint32_t group; /* NO_GROUP for the total, which ends a window of several rows */
	struct figures figures;
};

struct window_rows {
	ARRAY(struct window_row);
};

struct window_stats {
	struct analysis analysis;
	struct stats stats; /* of the window at hand. Its groups are those of all windows */
	bool with_totals;
	/* An interval came after its window was closed, or the file had no room. The rows are not
	 * to be used. */
	bool is_spoiled;
	struct error failure;
	struct end_order order;
	int64_t window;
	int64_t window_end_ns;
	ARRAY(uint32_t) groups;	 /* that the window has */
	struct window_rows rows; /* not yet in the file; or read from it, and not yet given */
	size_t given;
	int fd;
	uint64_t written;
	uint64_t read;
};

/* For one trace. `by` lacks BY_WINDOW. */
void window_stats_init(struct window_stats *windows, const struct selection *selection, unsigned by,
		       bool with_totals);
/* After the pass. */
void window_stats_finish(struct window_stats *windows);
/* Gives the rows of the next windows: `least` or more, if it has them. False at the end, or with a
 * `failure`. */
bool window_stats_next(struct window_stats *windows, struct window_rows *rows, size_t least);
void window_stats_clear(struct window_stats *windows);
