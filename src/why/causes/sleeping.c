/* The thread slept, and no thread woke it. */
#include "rounds/signs.h"
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	part->on_lock = evidence->segment->kind == KIND_SLEEPING &&
			sleep_sign(evidence->segment) == SIGN_LOCK;
	return true;
}

static void describe(const struct clause *clause)
{
	clause_verb_times(clause, clause->part->on_lock ? "slept on a lock" : "slept");
	clause_waker(clause);
}

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	if (part->on_lock)
		return "No thread released the lock in that time: look for a deadlock, or for what "
		       "its owner was doing.";
	return label_printf(model,
			    "Find why %s slept there: a delay, a polling loop, or a wait for a "
			    "device or the network.",
			    thread_label(model, part->thread));
}

const struct cause sleeping_cause = {
	.name = "sleeping",
	.gist = "asleep",
	.during = IN_SLEEP,
	.matches = matches,
	.describe = describe,
	.choose_remedy = choose_remedy,
};
