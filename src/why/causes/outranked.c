/* A thread of higher priority held the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return part_has_strict_priorities(part) && part->by_prio < part->prio;
}

const struct cause outranked_cause = {
	.name = "outranked",
	.during = IN_WAIT,
	.matches = matches,
	.describe = clause_behind_culprit,
	.remedy = "Raise the waiter above the holder, part their CPUs, or shorten the holder's "
		  "bursts.",
	.is_contention = true,
};
