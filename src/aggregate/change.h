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

/* The figures by which runs are compared. TIME_NONE where a run has only an open wait. */
struct run_figures {
	int64_t of[3]; /* p50, p99 and the maximum */
};

struct runs {
	ARRAY(struct run_figures);
};

/* run_change.c: the verdict where a side has several runs, whose spread shows what is chance. */
enum change change_judge_runs(const struct runs runs[SIDE_COUNT]);
