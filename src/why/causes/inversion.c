/* The victim's waker waited behind a thread whose priority lies between the two. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	return part->depth && part->prio != PRIO_NONE && part->by_prio != PRIO_NONE &&
	       evidence->victim_prio != PRIO_NONE && evidence->victim_prio < part->by_prio &&
	       part->by_prio < part->prio;
}

static void describe(const struct clause *clause)
{
	clause_behind_culprit(clause);
	text_add(clause->out, clause->length_ns == TIME_NONE ? " (inversion)" :
							       ", which is a priority inversion");
}

const struct cause inversion_cause = {
	.name = "inversion",
	.gist = "in priority inversions",
	.during = IN_WAIT,
	.matches = matches,
	.describe = describe,
	.remedy = "Raise the waker's priority or, if it holds a lock, use one with priority "
		  "inheritance (PTHREAD_PRIO_INHERIT).",
	.if_not_boosted = "It did not inherit the victim's priority.",
	.is_contention = true,
};
