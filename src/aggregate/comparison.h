/* An analysis of the traces before and after a change, whose groups and culprits are matched by
 * name. */
#pragma once

#include "aggregate/blame.h"
#include "aggregate/change.h"
#include "aggregate/hist.h"

struct pair {
	uint32_t group;			    /* of the first trace that has it */
	struct figures figures[SIDE_COUNT]; /* of each side's runs together */
	bool max_is_open[SIDE_COUNT];	    /* the maximum is the lower bound of an open wait */
	int64_t change_ns; /* the largest in p50, p99 and the maximum; TIME_NONE with one side */
	enum change change;
};

struct culprit {
	enum actor_kind kind;
	name_id name;
	int64_t held_ns[SIDE_COUNT];
	int64_t change_ns; /* for each second of the traces */
};

struct comparison {
	struct analysis analysis;
	uint32_t before_count; /* of the traces */
	int64_t lengths_ns[SIDE_COUNT];
	struct stats stats;
	ARRAY(struct series) series; /* by the same groups */
	struct hist hist;	     /* of each trace as a whole */
	struct blame blame;
	ARRAY(struct pair) pairs;	      /* from the largest change */
	KEYED_ARRAY(struct culprit) culprits; /* likewise */
};

/* `by` has no thread, process or window. Clear the comparison whether or not it succeeds. */
bool comparison_run(struct comparison *comparison, struct selection *selection, unsigned by,
		    uint32_t before_count, struct error *err);
void comparison_clear(struct comparison *comparison);

static inline enum side comparison_side(const struct comparison *comparison, uint32_t trace)
{
	return trace < comparison->before_count ? BEFORE : AFTER;
}
