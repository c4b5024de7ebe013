#include "why/causes/clause.h"

#include "output/units.h"

void clause_verb(const struct clause *clause, const char *verb)
{
	text_add(clause->out, verb);
	if (clause->length_ns != TIME_NONE)
		text_printf(clause->out, " %s%s", strchr(verb, ' ') ? "for " : "",
			    DURATION_TEXT(clause->length_ns));
}

void clause_verb_times(const struct clause *clause, const char *verb)
{
	if (clause->parts < 2)
		clause_verb(clause, verb);
	else
		text_printf(clause->out, "%s %s times, for %s in all", verb,
			    COUNT_TEXT(clause->parts), DURATION_TEXT(clause->length_ns));
}

void clause_cpu(const struct clause *clause, const char *before)
{
	if (clause->on_several_cpus)
		text_printf(clause->out, " %s%s", before,
			    strcmp(before, "for ") == 0 ? "a CPU" : "several CPUs");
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

/* "blocker (194), real-time priority 50," in a sentence, and with "RT 50" in a table. */
static void add_holder(const struct clause *clause, const char *after_prio)
{
	const struct part *part = clause->part;

	if (actor_kind(part->by) != ACTOR_THREAD || part->by_prio == PRIO_NONE ||
	    part->by_prio == PRIO_NICE_0)
		clause_culprit(clause);
	else
		text_printf(clause->out, "%s, %s%s",
			    thread_label(clause->model, actor_id(part->by)),
			    (clause->length_ns == TIME_NONE ? prio_label : prio_words)(
				    clause->model, part->by_prio),
			    after_prio);
}

static const char *name_of_holders(const struct part *part)
{
	if (part->cause->name_holders)
		return part->cause->name_holders(part);
	return actor_kind(part->by) == ACTOR_THREAD ? "threads" : "handlers";
}

void clause_behind_culprit(const struct clause *clause)
{
	const struct part *part = clause->part;

	clause_verb(clause, part->interrupted ? "was interrupted" : "waited");
	if (part->pending)
		text_add(clause->out, " for a softirq that was pending");
	clause_cpu(clause, part->interrupted || part->pending ? "on " : "for ");
	text_add(clause->out, part->interrupted ? " by " : " while ");
	if (clause->other_culprits)
		text_printf(clause->out, "%zu %s%s%s, chiefly ", clause->other_culprits + 1,
			    clause->is_rest ? "more " : "", name_of_holders(part),
			    part->interrupted ? "" : " ran");
	add_holder(clause, clause->other_culprits ? "" : ",");
	text_add(clause->out, part->interrupted || clause->other_culprits ? "" : " ran");
}

void clause_waker(const struct clause *clause)
{
	if (!clause->part->by)
		return;
	text_add(clause->out, ", until woken by ");
	clause_culprit(clause);
}
