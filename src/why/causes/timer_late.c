/* The thread slept on after its timer was due. */
#include "why/causes/clause.h"

static void describe(const struct clause *clause)
{
	bool idled = actor_kind(clause->part->by) == ACTOR_IDLE;

	clause_verb(clause, "slept");
	text_add(clause->out, " past its timer");
	if (!clause->part->by)
		return;
	text_add(clause->out, ", while");
	clause_cpu(clause, "");
	text_add(clause->out, idled ? " idled" : " ran ");
	if (!idled)
		clause_culprit(clause);
}

const struct cause timer_late_cause = {
	.name = "timer-late",
	.gist = "past timers",
	.during = IN_LATE_TIMER,
	.describe = describe,
	.remedy = "Look for code that disables interrupts, timer slack, deep idle states, firmware "
		  "or a stalled virtual CPU.",
	.strikes_many = true,
};
