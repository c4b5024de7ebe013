/* A view of two traces, whose groups and culprits are matched by name. */
#pragma once

#include "analysis/blame.h"
#include "analysis/hist.h"
#include "analysis/stats.h"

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

#define GROUP_NONE UINT32_MAX

struct pair {
	uint32_t groups[SIDE_COUNT]; /* GROUP_NONE where a trace lacks it */
	struct figures figures[SIDE_COUNT];
	int64_t change_ns; /* the largest of those in p50, p99 and the maximum; TIME_NONE with one
			      side */
	enum change change;
};

struct culprit {
	enum actor_kind kind;
	name_id name;
	int64_t held_ns[SIDE_COUNT];
	int64_t change_ns; /* for each second of the traces */
};

struct comparison {
	struct view view;
	struct stats stats;
	struct hist fine; /* of the same groups, to judge a change by */
	struct hist hist; /* of each trace as a whole */
	struct blame blame;
	ARRAY(struct pair) pairs;	/* from the largest change */
	ARRAY(struct culprit) culprits; /* likewise */
};

/* `by` has no thread, process or window. Clear the comparison whether or not it succeeds. */
bool comparison_run(struct comparison *comparison, struct selection *selection, unsigned by,
		    struct error *err);
void comparison_clear(struct comparison *comparison);
