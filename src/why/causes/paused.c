/* No CPU of the machine ran. model/pauses.c finds those times. */
#include "why/causes/clause.h"

/*
 * A shorter silence can also be one CPU that has interrupts off, and another that spins for its
 * lock. So it explains only the time of a CPU that had nothing to do.
 */
#define SURE_PAUSE_NS (20 * NS_PER_MS)

static bool claim(const struct evidence *evidence, const struct part *rest,
		  struct claim_on_time *found)
{
	for (struct part later = *rest; later.start_ns < later.end_ns &&
					claim_from_track(evidence, TRACK_PAUSES, 0, &later, found);
	     later.start_ns = found->end_ns) {
		struct segment holder;

		history_at(evidence->history, TRACK_HOLDERS, rest->cpu,
			   MAX(found->start_ns, rest->start_ns), &holder);
		if (found->end_ns - found->start_ns >= SURE_PAUSE_NS ||
		    actor_kind(holder.who) == ACTOR_IDLE)
			return true;
	}
	return false;
}

static void describe(const struct clause *clause)
{
	clause_verb(clause, "stood still");
	text_add(clause->out, clause->part->likely ?
				      ", likely as firmware or a hypervisor had the CPU" :
				      ", as the whole machine was paused");
}

const struct cause paused_cause = {
	.name = "paused",
	.gist = "while the machine was paused",
	.claims_during = IN_WAIT | IN_LATE_TIMER | IN_RUN,
	.claim = claim,
	.describe = describe,
	.remedy = "Look outside this kernel: at the host of a virtual machine (its load, snapshots "
		  "and migrations), or at the firmware (SMIs, which the hwlat tracer finds).",
	.strikes_many = true,
	.blames_nobody = true,
	.ignores_interrupts = true,
};
