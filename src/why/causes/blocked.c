/* The thread was in uninterruptible sleep (state D), and no thread woke it. */
#include "why/causes/clause.h"

/* A stack is logged as the sleep starts, and sched_blocked_reason during the wait after it. */
static name_id place_of_block(const struct history *history, uint32_t thread,
			      const struct segment *sleep)
{
	int64_t end_ns = sleep->end_ns;
	struct segment segment;

	while (history_at(history, TRACK_STATES, thread, end_ns, &segment) &&
	       (segment_is_wait(&segment) || segment.kind == SEGMENT_DUE))
		end_ns = segment.end_ns;
	return history_within(history, TRACK_BLOCKED_IN, thread, sleep->start_ns, end_ns + 1,
			      &segment) ?
		       segment.who :
		       NAME_NONE;
}

static bool matches(const struct evidence *evidence, struct part *part)
{
	if (evidence->segment->kind != KIND_BLOCKED)
		return false;
	part->blocked_in = place_of_block(evidence->history, part->thread, evidence->segment);
	return true;
}

static void describe(const struct clause *clause)
{
	clause_verb_times(clause, "was blocked");
	if (clause->part->blocked_in)
		text_printf(clause->out, " in %s",
			    model_name(clause->model, clause->part->blocked_in));
	clause_waker(clause);
}

static const char *missing_events(const struct survey *survey, const struct part *part)
{
	(void)survey;
	return part->blocked_in ? NULL : "stacks on sched_switch, to see where it was blocked";
}

const struct cause blocked_cause = {
	.name = "blocked",
	.gist = "blocked",
	.during = IN_SLEEP,
	.matches = matches,
	.describe = describe,
	.remedy = "Take the I/O or the kernel lock off this path, or speed up what it waits for.",
	.missing_events = missing_events,
	.strikes_many = true,
};
