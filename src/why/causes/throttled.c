/* The thread had used up its budget: a cgroup's quota, or its real-time or deadline runtime. */
#include "why/causes/clause.h"

/* A CPU may pick another while the waker is still queueing the thread. */
#define QUEUEING_NS (250 * NS_PER_US)
/* A thread that was passed over for less may only have been slow to arrive. */
#define PASSED_OVER_NS NS_PER_MS
/* No CPU takes this long to leave an idle state. */
#define IDLE_EXIT_LIMIT_NS (10 * NS_PER_MS)
/* A timer that lets a thread run comes at most this long before it is picked. */
#define RELEASE_NS (2 * NS_PER_MS)

static inline bool is_of_lower_class(const struct history *history, actor holder, int64_t time_ns,
				     enum sched_class class)
{
	if (actor_kind(holder) != ACTOR_THREAD || class == CLASS_NORMAL)
		return actor_kind(holder) == ACTOR_IDLE;
	return class_of_prio(history_prio(history, actor_id(holder), time_ns)) > class;
}

/* The scheduler never picks a lower class, or idles, while a thread is free to run. */
static bool find_throttling(const struct history *history, const struct segment *wait,
			    enum sched_class class, struct wait_claim *found)
{
	const struct survey *survey = model_survey(history->model);
	const int64_t queued_ns = wait->start_ns + wait->amount;
	bool passed_over = false;
	bool handed_over = false;
	actor picked = ACTOR_NONE;
	int64_t lower_ns = 0;
	int64_t idle_ns = 0;
	struct segment slice;

	for (int64_t at_ns = queued_ns; at_ns < wait->end_ns; at_ns = slice.end_ns) {
		history_at(history, TRACK_HOLDERS, wait->cpu, at_ns, &slice);
		if (is_of_lower_class(history, slice.who, at_ns, class)) {
			found->start_ns = lower_ns ? found->start_ns : at_ns;
			found->end_ns = MIN(slice.end_ns, wait->end_ns);
			lower_ns += found->end_ns - at_ns;
			idle_ns += actor_kind(slice.who) == ACTOR_IDLE ? found->end_ns - at_ns : 0;
			handed_over |= at_ns == wait->start_ns && wait->kind == KIND_PREEMPTED &&
				       !(wait->flags & (SEGMENT_MIGRATED | SEGMENT_RACED));
			passed_over |=
				picked && picked != slice.who && at_ns > queued_ns + QUEUEING_NS;
		}
		picked = actor_is_handler(slice.who) ? picked : slice.who;
	}
	if (lower_ns < PASSED_OVER_NS)
		return false;
	found->likely = !history_within(history, TRACK_THROTTLE_TIMERS, class,
					MAX(found->end_ns - RELEASE_NS, wait->start_ns),
					wait->end_ns, &slice);
	if (handed_over || !found->likely || idle_ns >= IDLE_EXIT_LIMIT_NS)
		return true;
	/* Without migrations on record, it may as well have been in another CPU's queue. */
	found->undecided = survey->cpus > 1 && !survey_has(survey, EVENT_MIGRATE);
	return passed_over;
}

static bool claim(const struct evidence *evidence, uint32_t thread, struct wait_claim *found)
{
	const struct segment *wait = evidence->segment;

	*found = (struct wait_claim){ 0 };
	return !(wait->flags & SEGMENT_ASTRAY) && wait->end_ns - wait->start_ns >= PASSED_OVER_NS &&
	       find_throttling(
		       evidence->history, wait,
		       class_of_prio(history_prio(evidence->history, thread, wait->start_ns)),
		       found);
}

/* A CPU that preempts a thread and then idles has passed it over, however briefly. */
static bool matches(const struct evidence *evidence, struct part *part)
{
	const struct segment *wait = evidence->segment;
	struct segment next;

	if (actor_kind(part->by) != ACTOR_IDLE || wait->kind != KIND_PREEMPTED ||
	    (wait->flags & (SEGMENT_MIGRATED | SEGMENT_RACED | SEGMENT_ASTRAY)) ||
	    !history_at(evidence->history, TRACK_STATES, part->thread, wait->end_ns, &next) ||
	    next.kind != KIND_RUNNING)
		return false;
	part->by = ACTOR_NONE;
	part->likely = true;
	return true;
}

/* No budget runs out and returns within a millisecond. */
static bool is_brief(const struct part *part)
{
	return part->end_ns - part->start_ns < PASSED_OVER_NS;
}

static const char *choose_remedy(const struct model *model, const struct part *part)
{
	static const char *const by_class[] = {
		[CLASS_DEADLINE] = "Raise its deadline runtime, or have it do less in each period.",
		[CLASS_REAL_TIME] =
			"Let it sleep now and then, or raise kernel.sched_rt_runtime_us.",
		[CLASS_NORMAL] = "Check nr_throttled in its cgroup's cpu.stat, and raise cpu.max.",
	};

	(void)model;
	if (is_brief(part))
		return "The scheduler left the CPU idle although the thread could run: look at "
		       "what "
		       "preempted it each time.";
	return by_class[class_of_prio(part->prio)];
}

static void describe(const struct clause *clause)
{
	if (is_brief(clause->part)) {
		clause_verb(clause, "was passed over");
		text_add(clause->out, ", preempted and runnable while");
		clause_cpu(clause, "");
		text_add(clause->out, " idled");
		return;
	}
	clause_verb(clause, clause->part->likely ? "was likely throttled" : "was throttled");
	text_add(clause->out, ", runnable while");
	clause_cpu(clause, "");
	text_add(clause->out,
		 class_of_prio(clause->part->prio) == CLASS_NORMAL ? " idled" : " passed it over");
}

static const char *missing_events(const struct survey *survey, const struct part *part)
{
	return part->likely && !is_brief(part) && !survey_has(survey, EVENT_TIMER_ENTRY) ?
		       "hrtimer_expire_entry, which can prove throttling" :
		       NULL;
}

const struct cause throttled_cause = {
	.name = "throttled",
	.gist = "throttled",
	.during = IN_WAIT,
	.matches = matches,
	.describe = describe,
	.missing_events = missing_events,
	.claim = claim,
	.choose_remedy = choose_remedy,
	.ignores_interrupts = true,
	.strikes_many = true,
};
