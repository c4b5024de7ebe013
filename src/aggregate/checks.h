/* An analysis that holds each group to the assertions. */
#pragma once

#include "aggregate/assertion.h"
#include "aggregate/stats.h"

/* A group's longest interval, or the longest wait that the trace ends in. */
struct offender {
	struct interval interval;
	uint32_t trace;
	bool is_set;
};

/* Some lengths, added up as far as one assertion needs. Zeroed is none. */
struct lengths {
	uint64_t count;
	uint64_t allowed; /* those that would themselves pass */
	int64_t total_ns;
	int64_t min_ns;
	int64_t max_ns;
	int64_t least_above_ns; /* of those past the limit, or 0 */
	double squares;
};

/* An open wait counts at its lower bound, and an unmeasured one at its upper bound. */
enum certainty { MEASURED, STILL_OPEN, UNMEASURED, CERTAINTY_COUNT };

struct checks {
	struct analysis analysis;
	const struct assertions *assertions;
	/* For ratios: the baseline's figure for the group, which may be NO_GROUP, or TIME_NONE. */
	int64_t (*baseline_of)(void *owner, const struct groups *groups, uint32_t group,
			       size_t place);
	void *owner;
	ARRAY(struct assertion) limits; /* by group and assertion */
	struct stats stats;
	ARRAY(struct lengths) lengths;	  /* by group, assertion and certainty */
	ARRAY(struct offender) offenders; /* by group and certainty */
	ARRAY(struct unmeasured) hidden;  /* by trace: the gap that can hide the longest interval */
	struct unmeasured longest_unmeasured; /* with a length of 0 if there is none */
	uint32_t unmeasured_trace;
};

enum result { RESULT_PASS, RESULT_UNDECIDED, RESULT_FAIL };

struct outcome {
	int64_t figure; /* TIME_NONE if there are too few intervals for one */
	bool is_exact;	/* the figure; whether it holds is always exact */
	bool at_least;	/* it counts waits that are still open */
	bool holds;
	bool is_final; /* no further interval could make it hold */
	bool lacks_baseline;
	bool could_turn; /* a wait whose length is not known could change whether it holds */
	const struct offender *offender; /* NULL unless long intervals are at fault */
};

void checks_init(struct checks *checks, const struct selection *selection, unsigned by,
		 const struct assertions *assertions);
void checks_clear(struct checks *checks);
/* The one at `place`, with the group's own limit. */
struct assertion checks_assertion(const struct checks *checks, uint32_t group, size_t place);
/* NO_GROUP stands for one with no interval. */
struct outcome checks_outcome(const struct checks *checks, uint32_t group, size_t place);
/* The gap of that trace whose events could change whether the limit holds; or NULL. */
const struct unmeasured *checks_hiding_gap(const struct checks *checks, uint32_t trace,
					   size_t place, bool holds);
