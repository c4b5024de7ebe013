#include "why/parts.h"

#include "rounds/roles.h"

static bool made_the_wake(const struct history *history, const struct segment *wait,
			  const struct part *part)
{
	struct segment sleep;

	return part->start_ns == wait->start_ns && wait->kind == KIND_WOKEN &&
	       history_at(history, TRACK_STATES, part->thread, wait->start_ns - 1, &sleep) &&
	       (sleep.kind == SEGMENT_DUE ? sleep.cpu == wait->cpu : sleep.who == part->by);
}

/* Makes the part the stretch of one holder, from its start up to `end_ns` at most. */
static inline void take_holder(const struct evidence *evidence, enum part_activity activity,
			       struct part *part, int64_t end_ns)
{
	const struct history *history = evidence->history;
	struct segment slice = { .end_ns = end_ns };

	/* Only a handler takes time from a running thread. */
	if (activity != IN_RUN || history->has_handlers)
		history_at(history, TRACK_HOLDERS, part->cpu, part->start_ns, &slice);
	bool is_handler = actor_is_handler(slice.who);
	part->end_ns = MIN(slice.end_ns, end_ns);
	part->by = activity != IN_RUN || is_handler ? slice.who : ACTOR_NONE;
	part->by_prio = PRIO_NONE;
	if (actor_kind(part->by) == ACTOR_THREAD)
		part->by_prio = history_prio(history, actor_id(part->by), part->start_ns);
	if (UNLIKELY(!part->by_prio) &&
	    thread_is_stopper(history->model, model_thread(history->model, actor_id(part->by))))
		part->by_prio = PRIO_STOP_CLASS;
	part->interrupted = is_handler && activity == IN_RUN;
	part->by_waker = is_handler && activity == IN_WAIT &&
			 made_the_wake(history, evidence->segment, part);
}

/*
 * ksoftirqd is a normal thread. Any other softirq runs ahead of all threads, unless one has
 * disabled it.
 */
static void take_pending(const struct evidence *evidence, struct part *part)
{
	const struct model *model = evidence->history->model;

	part->prio = (evidence->segment->flags & SEGMENT_DEFERRED) ? PRIO_NICE_0 : PRIO_NONE + 1;
	if (actor_kind(part->by) == ACTOR_THREAD &&
	    thread_runs_softirqs(model, model_thread(model, actor_id(part->by)))) {
		part->by = actor_of(ACTOR_SOFTIRQ, NAME_NONE);
		part->by_prio = PRIO_NONE;
	}
}

void parts_split(const struct evidence *evidence, enum part_activity activity,
		 const struct part *whole, struct part_taker *taker)
{
	const struct history *history = evidence->history;
	const bool pending = activity == IN_WAIT && evidence->segment->kind == SEGMENT_DUE;
	const struct cause *claimant = NULL;
	struct claim_on_time claim = { 0 };

	for (int64_t time_ns = whole->start_ns; time_ns < whole->end_ns;) {
		/* Member by member: a copy of what was just written in pieces stalls the CPU. */
		struct part part = { time_ns,
				     whole->end_ns,
				     whole->thread,
				     whole->depth,
				     .prio = whole->prio,
				     .by_prio = whole->by_prio,
				     .cpu = evidence->segment->cpu,
				     .waits = activity != IN_RUN,
				     .unsure_waker = whole->unsure_waker,
				     .pending = pending };

		if (time_ns >= claim.end_ns)
			claimant = cause_find_claim(evidence, pending ? IN_LATE_TIMER : activity,
						    &part, &claim);
		if (activity == IN_WAIT)
			part.prio = history_prio(history, part.thread, part.start_ns);
		if (part.start_ns >= claim.start_ns) {
			part.end_ns = MIN(claim.end_ns, whole->end_ns);
			part.cause = claimant;
			part.by = claim.by;
			part.likely = claim.likely && !claim.undecided;
			part.reclaims = claimant == &blocked_cause;
		} else {
			take_holder(evidence, activity, &part, MIN(claim.start_ns, whole->end_ns));
			if (pending)
				take_pending(evidence, &part);
			cause_recognise(evidence, activity, &part);
		}
		time_ns = part.end_ns;
		taker->take(taker, &part);
	}
}
