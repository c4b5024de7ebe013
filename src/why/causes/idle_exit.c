/* The CPU was leaving idle. The culprit's id is the idle state plus one, if that is known. */
#include "why/causes/clause.h"

/* Even the shallowest idle states may take this long to leave. */
#define SHALLOW_EXIT_NS (20 * NS_PER_US)

static const char *name_state(const struct model *model, actor by)
{
	return actor_id(by) ? label_printf(model, "state %u", actor_id(by) - 1) : NULL;
}

static bool matches(const struct evidence *evidence, struct part *part)
{
	const struct segment *wait = evidence->segment;
	struct segment state;

	if (actor_kind(part->by) != ACTOR_IDLE || (wait->flags & SEGMENT_ASTRAY))
		return false;
	part->ran_elsewhere = wait_ends_in_migration(evidence->history, part->thread, wait) &&
			      part->end_ns == wait->end_ns;
	if (history_within(evidence->history, TRACK_IDLE_STATES, wait->cpu, wait->start_ns,
			   wait->end_ns, &state))
		part->by = actor_of(ACTOR_IDLE, (uint16_t)state.who + 1U);
	return true;
}

static void describe(const struct clause *clause)
{
	clause_verb(clause, "waited");
	clause_cpu(clause, "for ");
	text_add(clause->out, " to leave idle");
	if (actor_id(clause->part->by))
		text_printf(clause->out, " %s", name_state(clause->model, clause->part->by));
	if (clause->part->ran_elsewhere)
		text_add(clause->out, ", which it never did, and then ran on another CPU");
}

static const char *missing_events(const struct survey *survey, const struct part *part)
{
	(void)part;
	return survey_has(survey, EVENT_IDLE) ? NULL : "cpu_idle, for the idle state";
}

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	(void)model;
	if (part->end_ns - part->start_ns < SHALLOW_EXIT_NS)
		return NULL;
	if (part->ran_elsewhere)
		return "The scheduler queued the thread and did not wake that CPU: if a sched_ext "
		       "scheduler is loaded, check that it kicks idle CPUs.";
	return "No thread is to blame. Limit the idle states (/dev/cpu_dma_latency) or, in a "
	       "virtual machine, check the host.";
}

const struct cause idle_exit_cause = {
	.name = "idle-exit",
	.gist = "while CPUs left idle",
	.during = IN_WAIT,
	.matches = matches,
	.describe = describe,
	.choose_remedy = choose_remedy,
	.missing_events = missing_events,
	.name_culprit = name_state,
	.is_wakeup_cost = true,
};
