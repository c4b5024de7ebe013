#include "why/cause.h"

/* A CPU may pick another while the waker is still queueing the thread. */
#define QUEUEING_NS (250 * NS_PER_US)
/* A thread that was passed over for less may only have been slow to arrive. */
#define PASSED_OVER_NS NS_PER_MS
/* No CPU takes this long to leave an idle state. */
#define IDLE_EXIT_LIMIT_NS (10 * NS_PER_MS)
/* A timer that lets a thread run comes at most this long before it is picked. */
#define RELEASE_NS (2 * NS_PER_MS)

const char *cause_name(enum cause cause)
{
	static const char *const names[CAUSE_COUNT] = {
		"outranked", "shared",	  "not-preempted", "inversion",	 "irq",
		"softirq",   "idle-exit", "throttled",	   "timer-late", "running",
		"sleeping",  "blocked",	  "unknown",
	};

	return names[cause];
}

struct throttling {
	int64_t start_ns;
	int64_t end_ns; /* equal if there was none */
	bool proved;
	bool maybe_elsewhere; /* it may as well have been in another queue */
};

static inline bool is_handler(actor holder)
{
	return actor_kind(holder) >= ACTOR_IRQ;
}

static inline bool is_of_lower_class(const struct history *history, actor holder, int64_t time_ns,
				     enum sched_class class)
{
	if (actor_kind(holder) != ACTOR_THREAD || class == CLASS_NORMAL)
		return actor_kind(holder) == ACTOR_IDLE;
	return class_of_prio(history_prio(history, actor_id(holder), time_ns)) > class;
}

/* The scheduler never picks a lower class, or idles, while a thread is free to run. */
static struct throttling find_throttling(const struct history *history, const struct stay *wait,
					 enum sched_class class)
{
	const struct survey *survey = model_survey(history->model);
	const int64_t queued_ns = wait->start_ns + wait->amount;
	struct throttling found = { 0 };
	bool passed_over = false;
	bool handed_over = false;
	actor picked = ACTOR_NONE;
	int64_t lower_ns = 0;
	int64_t idle_ns = 0;
	struct stay slice;

	for (int64_t at_ns = queued_ns; at_ns < wait->end_ns; at_ns = slice.end_ns) {
		history_at(history, TRACK_HOLDERS, wait->cpu, at_ns, &slice);
		if (is_of_lower_class(history, slice.who, at_ns, class)) {
			found.start_ns = lower_ns ? found.start_ns : at_ns;
			found.end_ns = MIN(slice.end_ns, wait->end_ns);
			lower_ns += found.end_ns - at_ns;
			idle_ns += actor_kind(slice.who) == ACTOR_IDLE ? found.end_ns - at_ns : 0;
			handed_over |= at_ns == wait->start_ns && wait->kind == KIND_PREEMPTED &&
				       !(wait->flags & (STAY_MIGRATED | STAY_RACED));
			passed_over |=
				picked && picked != slice.who && at_ns > queued_ns + QUEUEING_NS;
		}
		picked = is_handler(slice.who) ? picked : slice.who;
	}
	if (lower_ns < PASSED_OVER_NS)
		return (struct throttling){ 0 };
	found.proved = history_within(history, TRACK_THROTTLE_TIMERS, class,
				      MAX(found.end_ns - RELEASE_NS, wait->start_ns), wait->end_ns,
				      &slice);
	if (handed_over || found.proved || idle_ns >= IDLE_EXIT_LIMIT_NS)
		return found;
	found.maybe_elsewhere = survey->cpus > 1 && !survey_has(survey, EVENT_MIGRATE);
	return passed_over ? found : (struct throttling){ 0 };
}

static inline enum cause cause_behind_thread(const struct part *part, int16_t victim_prio)
{
	if (part->prio == PRIO_NONE || part->by_prio == PRIO_NONE)
		return CAUSE_SHARED;
	if (part->depth && victim_prio != PRIO_NONE && victim_prio < part->by_prio &&
	    part->by_prio < part->prio)
		return CAUSE_INVERSION;
	if (part->prio == part->by_prio || MIN(part->prio, part->by_prio) > PRIO_REAL_TIME_TOP)
		return CAUSE_SHARED;
	return part->by_prio < part->prio ? CAUSE_OUTRANKED : CAUSE_NOT_PREEMPTED;
}

/* Makes the part the stretch of one holder, from its start up to `end_ns` at most. */
static inline void take_holder(const struct history *history, struct part *part, int64_t end_ns)
{
	struct stay slice;

	history_at(history, TRACK_HOLDERS, part->cpu, part->start_ns, &slice);
	part->end_ns = MIN(slice.end_ns, end_ns);
	part->by = slice.who;
	part->by_prio = PRIO_NONE;
	if (actor_kind(slice.who) == ACTOR_THREAD)
		part->by_prio = history_prio(history, actor_id(slice.who), part->start_ns);
}

static inline enum cause cause_of_handler(actor handler)
{
	return actor_kind(handler) == ACTOR_IRQ ? CAUSE_IRQ : CAUSE_SOFTIRQ;
}

/* The first state that the CPU was in during the wait. */
static actor idle_state_of(const struct history *history, const struct stay *wait)
{
	struct stay state;
	bool known = history_within(history, TRACK_IDLE_STATES, wait->cpu, wait->start_ns,
				    wait->end_ns, &state);

	return actor_of(ACTOR_IDLE, known ? (uint16_t)state.who + 1U : 0);
}

static bool made_the_wake(const struct history *history, const struct stay *wait,
			  const struct part *part)
{
	struct stay sleep;

	return part->start_ns == wait->start_ns && wait->kind == KIND_WOKEN &&
	       history_at(history, TRACK_STATES, part->thread, wait->start_ns - 1, &sleep) &&
	       (sleep.kind == STAY_TIMER_LATE ? sleep.cpu == wait->cpu : sleep.who == part->by);
}

static inline void judge(const struct history *history, const struct stay *wait, struct part *part,
			 int16_t victim_prio)
{
	if (actor_kind(part->by) == ACTOR_THREAD) {
		part->cause = (uint8_t)cause_behind_thread(part, victim_prio);
	} else if (is_handler(part->by)) {
		part->cause = (uint8_t)cause_of_handler(part->by);
		part->by_waker = made_the_wake(history, wait, part);
	} else if (part->by && !(wait->flags & STAY_ASTRAY)) {
		part->cause = CAUSE_IDLE_EXIT;
		part->by = idle_state_of(history, wait);
	} else {
		part->cause = CAUSE_UNKNOWN;
		part->by = ACTOR_NONE;
	}
}

void causes_of_wait(const struct history *history, const struct stay *wait, struct part whole,
		    int16_t victim_prio, struct part_taker *taker)
{
	struct throttling throttling = { 0 };
	struct part part = whole;

	if (!(wait->flags & STAY_ASTRAY) && wait->end_ns - wait->start_ns >= PASSED_OVER_NS)
		throttling = find_throttling(
			history, wait,
			class_of_prio(history_prio(history, whole.thread, wait->start_ns)));
	part.cpu = wait->cpu;
	part.waits = true;
	for (; part.start_ns < whole.end_ns; part.start_ns = part.end_ns) {
		bool throttled =
			part.start_ns >= throttling.start_ns && part.start_ns < throttling.end_ns;

		part.prio = history_prio(history, part.thread, part.start_ns);
		part.by_waker = false;
		part.likely = throttled && !throttling.proved && !throttling.maybe_elsewhere;
		if (throttled) {
			part.end_ns = MIN(throttling.end_ns, whole.end_ns);
			part.cause = throttling.maybe_elsewhere ? CAUSE_UNKNOWN : CAUSE_THROTTLED;
			part.by = ACTOR_NONE;
			part.by_prio = PRIO_NONE;
		} else {
			take_holder(history, &part,
				    part.start_ns < throttling.start_ns ?
					    MIN(throttling.start_ns, whole.end_ns) :
					    whole.end_ns);
			judge(history, wait, &part, victim_prio);
		}
		taker->take(taker, &part);
	}
}

void causes_of_late_timer(const struct history *history, const struct stay *late, struct part whole,
			  struct part_taker *taker)
{
	struct part part = whole;

	part.cpu = late->cpu;
	part.cause = CAUSE_TIMER_LATE;
	part.waits = true;
	for (; part.start_ns < whole.end_ns; part.start_ns = part.end_ns) {
		take_holder(history, &part, whole.end_ns);
		taker->take(taker, &part);
	}
}

void causes_of_running(const struct history *history, const struct stay *running, struct part whole,
		       struct part_taker *taker)
{
	struct part part = whole;

	part.cpu = running->cpu;
	for (; part.start_ns < whole.end_ns; part.start_ns = part.end_ns) {
		take_holder(history, &part, whole.end_ns);
		part.interrupted = is_handler(part.by);
		part.cause =
			(uint8_t)(part.interrupted ? cause_of_handler(part.by) : CAUSE_RUNNING);
		part.by = part.interrupted ? part.by : ACTOR_NONE;
		part.by_prio = PRIO_NONE;
		taker->take(taker, &part);
	}
}
