/* A signal or the freezer kept the thread from running. The culprit let it go on. */
#include "rounds/signs.h"
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	part->frozen = evidence->segment->kind == KIND_STOPPED &&
		       sleep_sign(evidence->segment) == SIGN_LOCK;
	return evidence->segment->kind == KIND_STOPPED;
}

static void describe(const struct clause *clause)
{
	clause_verb(clause, clause->part->frozen ? "was frozen" : "was stopped");
	clause_waker(clause);
}

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	(void)model;
	return part->frozen ? "Find what freezes its cgroup (cgroup.freeze)." :
			      "Find what sends it SIGSTOP, or which debugger stops it.";
}

const struct cause stopped_cause = {
	.name = "stopped",
	.gist = "stopped",
	.during = IN_SLEEP,
	.matches = matches,
	.describe = describe,
	.choose_remedy = choose_remedy,
	.strikes_many = true,
	.ignores_interrupts = true,
};
