#include "why/parts.h"

static inline bool is_handler(actor holder)
{
	return actor_kind(holder) >= ACTOR_IRQ;
}

/* Makes the part the stretch of one holder, from its start up to `end_ns` at most. */
static inline void take_holder(const struct history *history, struct part *part, int64_t end_ns)
{
	struct segment slice;

	history_at(history, TRACK_HOLDERS, part->cpu, part->start_ns, &slice);
	part->end_ns = MIN(slice.end_ns, end_ns);
	part->by = slice.who;
	part->by_prio = PRIO_NONE;
	if (actor_kind(slice.who) == ACTOR_THREAD)
		part->by_prio = history_prio(history, actor_id(slice.who), part->start_ns);
}

static bool made_the_wake(const struct history *history, const struct segment *wait,
			  const struct part *part)
{
	struct segment sleep;

	return part->start_ns == wait->start_ns && wait->kind == KIND_WOKEN &&
	       history_at(history, TRACK_STATES, part->thread, wait->start_ns - 1, &sleep) &&
	       (sleep.kind == SEGMENT_TIMER_LATE ? sleep.cpu == wait->cpu : sleep.who == part->by);
}

void parts_of_wait(const struct evidence *evidence, struct part whole, struct part_taker *taker)
{
	const struct history *history = evidence->history;
	struct wait_claim claim;
	const struct cause *claimant = cause_find_claim(evidence, whole.thread, &claim);

	whole.cpu = evidence->segment->cpu;
	whole.waits = true;
	for (struct part part; whole.start_ns < whole.end_ns; whole.start_ns = part.end_ns) {
		part = whole;
		part.prio = history_prio(history, part.thread, part.start_ns);
		if (part.start_ns >= claim.start_ns && part.start_ns < claim.end_ns) {
			part.end_ns = MIN(claim.end_ns, whole.end_ns);
			part.cause = claimant;
			part.likely = claim.likely && !claim.undecided;
		} else {
			take_holder(history, &part,
				    part.start_ns < claim.start_ns ?
					    MIN(claim.start_ns, whole.end_ns) :
					    whole.end_ns);
			part.by_waker = is_handler(part.by) &&
					made_the_wake(history, evidence->segment, &part);
			cause_recognise(evidence, IN_WAIT, &part);
		}
		taker->take(taker, &part);
	}
}

void parts_of_late_timer(const struct evidence *evidence, struct part whole,
			 struct part_taker *taker)
{
	whole.cpu = evidence->segment->cpu;
	whole.waits = true;
	for (struct part part; whole.start_ns < whole.end_ns; whole.start_ns = part.end_ns) {
		part = whole;
		take_holder(evidence->history, &part, whole.end_ns);
		cause_recognise(evidence, IN_LATE_TIMER, &part);
		taker->take(taker, &part);
	}
}

void parts_of_run(const struct evidence *evidence, struct part whole, struct part_taker *taker)
{
	whole.cpu = evidence->segment->cpu;
	for (struct part part; whole.start_ns < whole.end_ns; whole.start_ns = part.end_ns) {
		part = whole;
		take_holder(evidence->history, &part, whole.end_ns);
		part.interrupted = is_handler(part.by);
		part.by = part.interrupted ? part.by : ACTOR_NONE;
		part.by_prio = PRIO_NONE;
		cause_recognise(evidence, IN_RUN, &part);
		taker->take(taker, &part);
	}
}
