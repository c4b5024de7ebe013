/* The thread slept, and no thread woke it. */
#include "why/causes/clause.h"

static void describe(const struct clause *clause)
{
	clause_verb(clause, "slept");
	clause_waker(clause);
}

const struct cause sleeping_cause = {
	.name = "sleeping",
	.gist = "asleep",
	.during = IN_SLEEP,
	.describe = describe,
	.remedy = "It slept as it asked to: look at what it was waiting for.",
};
