/* The thread was doing its own work. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return !part->interrupted;
}

static void describe(const struct clause *clause)
{
	clause_verb(clause, "ran");
	clause_cpu(clause, "on ");
}

const struct cause running_cause = {
	.name = "running",
	.gist = "running",
	.during = IN_RUN,
	.matches = matches,
	.describe = describe,
	.remedy = "The time went on work: profile the thread that ran.",
};
