/* A thread that the scheduler takes as an equal held the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return actor_kind(part->by) == ACTOR_THREAD && !part_has_strict_priorities(part);
}

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	if (part->pending || thread_is_per_cpu(model, model_thread(model, part->thread)))
		return "Move other work off that CPU, or lower its priority.";
	if (class_of_prio(part->prio) == CLASS_DEADLINE)
		return "The earlier deadline runs first: shorten the holder's runtime, or pin the "
		       "two threads to different CPUs.";
	if (class_of_prio(part->prio) == CLASS_REAL_TIME)
		return "Real-time threads of equal priority do not preempt each other: lower the "
		       "holder's, or pin them to different CPUs.";
	return "Give the waiter a higher priority or a CPU of its own, or spread the load.";
}

static const char *name_holders(const struct part *part)
{
	return class_of_prio(part->prio) == CLASS_NORMAL ? "normal threads" :
							   "threads of equal priority";
}

const struct cause shared_cause = {
	.name = "shared",
	.gist = "behind threads of the same class",
	.during = IN_WAIT,
	.matches = matches,
	.describe = clause_behind_culprit,
	.choose_remedy = choose_remedy,
	.name_holders = name_holders,
	.is_contention = true,
};
