/* A view that holds each group to the assertions. */
#pragma once

#include "analysis/assertion.h"
#include "analysis/stats.h"

/* A group's longest interval, or the longest wait that the trace ends in. */
struct offender {
	struct interval interval;
	uint32_t trace;
	bool is_set;
};

struct checks {
	struct view view;
	const struct assertions *assertions;
	struct stats stats;
	ARRAY(uint64_t)
	allowed; /* by group and assertion: the intervals that would themselves pass */
	ARRAY(struct offender) longest; /* by group */
	ARRAY(struct offender) open;
};

struct outcome {
	int64_t figure; /* TIME_NONE if there are too few intervals for one */
	bool is_exact;	/* the figure; whether it holds is always exact */
	bool at_least;	/* it is that of an open wait */
	bool holds;
	bool is_final;			 /* no further interval could change that */
	const struct offender *offender; /* NULL unless long intervals are at fault */
};

void checks_init(struct checks *checks, const struct selection *selection, unsigned by,
		 const struct assertions *assertions);
void checks_clear(struct checks *checks);
struct outcome checks_outcome(const struct checks *checks, uint32_t group, size_t place);
