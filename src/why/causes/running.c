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
	/* A lead of this much proves that the CPU had more than half. */
	if (clause->on_several_cpus && clause->length_ns != TIME_NONE &&
	    clause->mostly_on.lead_ns > clause->length_ns / 2)
		text_printf(clause->out, ", mostly on CPU %u", clause->mostly_on.cpu);
	else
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
