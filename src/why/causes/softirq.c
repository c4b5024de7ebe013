/* A softirq held the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return actor_kind(part->by) == ACTOR_SOFTIRQ;
}

const struct cause softirq_cause = {
	.name = "softirq",
	.during = IN_WAIT | IN_RUN,
	.matches = matches,
	.describe = clause_behind_culprit,
	.remedy =
		"Steer that work to another CPU, or make it preemptible (threadirqs, PREEMPT_RT).",
	.is_contention = true,
};
