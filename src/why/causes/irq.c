/* An interrupt handler held the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return actor_kind(part->by) == ACTOR_IRQ;
}

const struct cause irq_cause = {
	.name = "irq",
	.during = IN_WAIT | IN_RUN,
	.matches = matches,
	.describe = clause_behind_culprit,
	.remedy =
		"Move the interrupt or the thread to another CPU, or give the handler less to do.",
	.is_contention = true,
};
