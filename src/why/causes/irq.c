/* An interrupt handler held the CPU. */
#include "why/causes/clause.h"

static bool matches(const struct evidence *evidence, struct part *part)
{
	(void)evidence;
	return actor_kind(part->by) == ACTOR_IRQ;
}

/* The flags matter only where the thread should have run as soon as the interrupts ended. */
static bool claim(const struct evidence *evidence, const struct part *rest,
		  struct claim_on_time *found)
{
	const struct history *history = evidence->history;
	struct segment holder;

	if (!claim_from_track(evidence, TRACK_IRQ_BURSTS, rest->cpu, rest, found))
		return false;
	int64_t time_ns = MAX(found->start_ns, rest->start_ns);
	int16_t prio = history_prio(history, rest->thread, time_ns);
	history_at(history, TRACK_HOLDERS, rest->cpu, time_ns, &holder);
	found->by = actor_of(ACTOR_IRQ, NAME_NONE);
	found->likely = true;
	return class_of_prio(prio) != CLASS_NORMAL && actor_kind(holder.who) == ACTOR_THREAD &&
	       history_prio(history, actor_id(holder.who), time_ns) > prio;
}

static void describe(const struct clause *clause)
{
	if (!clause->part->likely) {
		clause_behind_culprit(clause);
		return;
	}
	clause_verb(clause, "waited");
	clause_cpu(clause, "for ");
	text_add(clause->out, ", likely while one interrupt after another ran");
}

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	if (thread_is_per_cpu(model, model_thread(model, part->thread)))
		return "Move the interrupt to another CPU, or give the handler less to do.";
	return "Move the interrupt or the thread to another CPU, or give the handler less to do.";
}

const struct cause irq_cause = {
	.name = "irq",
	.gist = "in interrupts",
	.during = IN_WAIT | IN_RUN,
	.matches = matches,
	.claims_during = IN_WAIT,
	.claim = claim,
	.describe = describe,
	.choose_remedy = choose_remedy,
	.is_contention = true,
};
