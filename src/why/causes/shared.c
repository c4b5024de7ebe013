/* A thread that the scheduler takes as an equal held the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return actor_kind(part->by) == ACTOR_THREAD && !part_has_strict_priorities(part);
}

static void describe(const struct clause *clause)
{
	clause_queueing(clause, " for its turn after ");
}

const struct cause shared_cause = {
	.name = "shared",
	.during = IN_WAIT,
	.matches = matches,
	.describe = describe,
	.remedy = "Give the waiter a higher priority or a CPU of its own, or spread the load.",
	.is_contention = true,
};
