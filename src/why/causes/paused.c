/* No CPU of the machine ran. model/pauses.c finds those times. */
#include "why/causes/clause.h"

static bool claim(const struct evidence *evidence, const struct part *rest,
		  struct claim_on_time *found)
{
	return claim_from_track(evidence, TRACK_PAUSES, 0, rest, found);
}

static void describe(const struct clause *clause)
{
	clause_verb(clause, "stood still");
	text_add(clause->out, ", as the whole machine was paused");
}

const struct cause paused_cause = {
	.name = "paused",
	.gist = "while the machine was paused",
	.claims_during = IN_WAIT | IN_LATE_TIMER | IN_RUN,
	.claim = claim,
	.describe = describe,
	.remedy = "Look outside this kernel: at the host of a virtual machine (its load, snapshots "
		  "and "
		  "migrations), or at the firmware (SMIs, which the hwlat tracer finds).",
	.strikes_many = true,
	.blames_nobody = true,
	.ignores_interrupts = true,
};
