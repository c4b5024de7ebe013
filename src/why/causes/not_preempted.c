/* A thread of lower priority kept the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return part_has_strict_priorities(part) && part->by_prio > part->prio;
}

static void describe(const struct clause *clause)
{
	clause_behind_culprit(clause);
	text_add(clause->out, ", which it outranks");
}

const struct cause not_preempted_cause = {
	.name = "not-preempted",
	.during = IN_WAIT,
	.matches = matches,
	.describe = describe,
	.remedy = "The holder was in kernel code that cannot be preempted: try preempt=full or "
		  "PREEMPT_RT.",
	.is_contention = true,
};
