/* A softirq held the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return actor_kind(part->by) == ACTOR_SOFTIRQ;
}

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	if (part->pending || kernel_is_preempt_rt(model))
		return "Steer that work to another CPU.";
	return "Steer that work to another CPU, or make it preemptible (threadirqs, PREEMPT_RT).";
}

const struct cause softirq_cause = {
	.name = "softirq",
	.gist = "in softirqs",
	.during = IN_WAIT | IN_RUN,
	.matches = matches,
	.describe = clause_behind_culprit,
	.choose_remedy = choose_remedy,
	.is_contention = true,
};
