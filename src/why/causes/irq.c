/* An interrupt handler held the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return actor_kind(part->by) == ACTOR_IRQ;
}

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	if (thread_is_per_cpu(model, model_thread(model, part->thread)))
		return "Move the interrupt to another CPU, or give the handler less to do.";
	return "Move the interrupt or the thread to another CPU, or give the handler less to do.";
}

const struct cause irq_cause = {
	.name = "irq",
	.gist = "in interrupts",
	.during = IN_WAIT | IN_RUN,
	.matches = matches,
	.describe = clause_behind_culprit,
	.choose_remedy = choose_remedy,
	.is_contention = true,
};
