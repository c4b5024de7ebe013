/* The thread was in uninterruptible sleep (state D), and no thread woke it; or it had to make
 * memory free. */
#include "why/causes/clause.h"

/* A stack is logged as the sleep starts, and sched_blocked_reason during the wait after it. */
static name_id place_of_block(const struct history *history, uint32_t thread,
			      const struct segment *sleep)
{
	int64_t end_ns = sleep->end_ns;
	name_id function = history_sleep_function(history, history_stack(history, thread, sleep));
	struct segment segment;

	if (function)
		return function;
	while (history_at(history, TRACK_STATES, thread, end_ns, &segment) &&
	       (segment_is_wait(&segment) || segment.kind == SEGMENT_DUE))
		end_ns = segment.end_ns;
	return history_within(history, TRACK_BLOCKED_IN, thread, sleep->start_ns, end_ns + 1,
			      &segment) ?
		       segment.who :
		       NAME_NONE;
}

/* A worker that finishes requests for others sleeps as if it were idle. */
static bool matches(const struct evidence *evidence, struct part *part)
{
	struct segment wake;

	if (history_at_wake(evidence->history, TRACK_DISK_WAKES, part->thread, evidence->segment,
			    &wake) &&
	    (evidence->segment->kind == KIND_BLOCKED || part->depth)) {
		part->disk_name = wake.who;
		part->disk = (uint32_t)wake.amount;
	} else if (evidence->segment->kind != KIND_BLOCKED) {
		return false;
	}
	part->blocked_in = place_of_block(evidence->history, part->thread, evidence->segment);
	return true;
}

static bool claim(const struct evidence *evidence, const struct part *rest,
		  struct claim_on_time *found)
{
	return claim_from_track(evidence, TRACK_STALLS, rest->thread, rest, found);
}

static void describe(const struct clause *clause)
{
	const struct part *part = clause->part;

	if (part->reclaims) {
		clause_verb(clause, "ran");
		text_add(clause->out, " to make memory free");
		return;
	}
	clause_verb_times(clause, "was blocked");
	if (part->blocked_in)
		text_printf(clause->out, "%s in %s", clause->parts > 1 ? "," : "",
			    model_name(clause->model, part->blocked_in));
	if (part->disk_name)
		text_printf(clause->out, ", on disk %s",
			    model_name(clause->model, part->disk_name));
	else
		clause_waker(clause);
}

static const char *missing_events(const struct survey *survey, const struct part *part)
{
	(void)survey;
	return part->blocked_in || part->reclaims ?
		       NULL :
		       "stacks on sched_switch, to see where it was blocked";
}

const struct cause blocked_cause = {
	.name = "blocked",
	.gist = "blocked",
	.during = IN_SLEEP,
	.matches = matches,
	.claims_during = IN_RUN,
	.claim = claim,
	.describe = describe,
	.remedy = "Take the I/O or the kernel lock off this path, or speed up what it waits for.",
	.missing_events = missing_events,
	.strikes_many = true,
};
