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
	if (!clause->part->pending)
		text_add(clause->out, clause->length_ns == TIME_NONE ?
					      " (not preempted)" :
					      ", although it outranks that thread");
}

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	if (part->pending)
		return "The holder had softirqs disabled: find that code in the kernel.";
	if (kernel_is_preempt_rt(model))
		return "The holder had preemption or interrupts disabled: find that code with the "
		       "preemptirqsoff or timerlat tracer.";
	if (kernel_is_before(model, 5, 12))
		return "The holder was in kernel code that cannot be preempted: build the kernel "
		       "with CONFIG_PREEMPT or PREEMPT_RT.";
	return "The holder was in kernel code that cannot be preempted: try preempt=full or "
	       "PREEMPT_RT.";
}

const struct cause not_preempted_cause = {
	.name = "not-preempted",
	.gist = "behind threads that were not preempted",
	.during = IN_WAIT,
	.matches = matches,
	.describe = describe,
	.choose_remedy = choose_remedy,
	.is_contention = true,
};
