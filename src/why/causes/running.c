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

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	return label_printf(model, "Profile %s, to see which code took that long.",
			    thread_label(model, part->thread));
}

const struct cause running_cause = {
	.name = "running",
	.gist = "running",
	.during = IN_RUN,
	.matches = matches,
	.describe = describe,
	.choose_remedy = choose_remedy,
};
