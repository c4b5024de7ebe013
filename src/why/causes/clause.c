#include "why/causes/clause.h"

#include "output/units.h"

void clause_verb(const struct clause *clause, const char *verb)
{
	text_add(clause->out, verb);
	if (clause->length_ns != TIME_NONE)
		text_printf(clause->out, " %s%s", strchr(verb, ' ') ? "for " : "",
			    DURATION_TEXT(clause->length_ns));
}

void clause_cpu(const struct clause *clause, const char *before)
{
	if (clause->on_several_cpus)
		text_printf(clause->out, " %sseveral CPUs", before);
	else if (clause->part->cpu != CPU_NONE)
		text_printf(clause->out, " %sCPU %u", before, clause->part->cpu);
}

void clause_culprit(const struct clause *clause)
{
	const struct part *part = clause->part;

	if (!actor_is_handler(part->by) || actor_id(part->by))
		text_add(clause->out, holder_label(clause->model, part->by, part->by_prio));
	else
		text_add(clause->out,
			 actor_kind(part->by) == ACTOR_IRQ ? "an interrupt" : "a softirq");
}

void clause_queueing(const struct clause *clause, const char *link)
{
	clause_verb(clause, clause->part->interrupted ? "was interrupted" : "waited");
	clause_cpu(clause, "on ");
	text_add(clause->out, link);
	if (clause->other_culprits)
		text_printf(clause->out, "%zu %s, chiefly ", clause->other_culprits + 1,
			    actor_kind(clause->part->by) == ACTOR_THREAD ? "threads" : "handlers");
	clause_culprit(clause);
}

void clause_behind_culprit(const struct clause *clause)
{
	if (actor_kind(clause->part->by) == ACTOR_THREAD)
		clause_queueing(clause, " behind ");
	else
		clause_queueing(clause, clause->part->interrupted ? " by " : " during ");
}

void clause_waker(const struct clause *clause)
{
	if (!clause->part->by)
		return;
	text_add(clause->out, ", until woken by ");
	clause_culprit(clause);
}
