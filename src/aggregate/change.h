/* The verdict on one group's intervals in two traces. docs/compare.md states the rules. */
#pragma once

#include "aggregate/block_hist.h"
#include "aggregate/stats.h"

enum side { BEFORE, AFTER, SIDE_COUNT };

enum change {
	CHANGE_NONE,
	CHANGE_TOO_FEW,
	CHANGE_BETTER,
	CHANGE_WORSE,
	CHANGE_MIXED,
	CHANGE_GONE,
	CHANGE_NEW
};

/* A shorter wait is never taken for starvation. */
#define SHORTEST_STALL_NS NS_PER_MS

/* A group's intervals in one trace. Zeroed is empty. */
struct series {
	struct block_hist lengths; /* with the open waits that outlast every finished one */
	int64_t first_start_ns;	   /* these two are of the finished ones */
	int64_t last_end_ns;
	int64_t open_ns; /* the longest of those open waits so far; or 0 */
};

/* The figures are those of the finished intervals. */
enum change change_judge(const struct series series[SIDE_COUNT],
			 const struct figures figures[SIDE_COUNT], bool of_waits);
