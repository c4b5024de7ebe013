/* The thread had used up its budget: a cgroup's quota, or its real-time or deadline runtime. */
#include "rounds/roles.h"
#include "why/causes/clause.h"
#include "why/causes/quota_timers.h"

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
			    enum sched_class class, struct claim_on_time *found)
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
	/* A period timer fires for every group that has a quota, so alone it proves nothing. */
	if (handed_over || (!found->likely && class != CLASS_NORMAL) ||
	    idle_ns >= IDLE_EXIT_LIMIT_NS)
		return true;
	/* Without migrations on record, it may as well have been in another CPU's queue. */
	found->undecided = found->likely && survey->cpus > 1 && !survey_has(survey, EVENT_MIGRATE);
	return passed_over;
}

/* The kernel's own threads are in the root cgroup, which has no quota. */
static bool has_no_budget(const struct history *history, uint32_t thread, enum sched_class class)
{
	return class == CLASS_NORMAL &&
	       thread_is_housekeeping(history->model, model_thread(history->model, thread));
}

static bool claim(const struct evidence *evidence, const struct part *rest,
		  struct claim_on_time *found)
{
	const struct history *history = evidence->history;
	const struct segment *wait = evidence->segment;
	struct quota_release release;

	if ((wait->flags & SEGMENT_ASTRAY) || wait->end_ns - wait->start_ns < PASSED_OVER_NS)
		return false;
	enum sched_class class = class_of_prio(history_prio(history, rest->thread, wait->start_ns));
	if (has_no_budget(history, rest->thread, class))
		return false;
	*found = (struct claim_on_time){ 0 };
	bool is_passed_over = find_throttling(history, wait, class, found);
	if (class != CLASS_NORMAL)
		return is_passed_over;
	/* The load balancer leaves a throttled thread where it is. */
	if (found->likely && wait_ends_in_migration(history, rest->thread, wait))
		return false;
	if (!quota_find_release(history, rest->thread, wait, &release) || !release.is_telling)
		return is_passed_over;
	*found = (struct claim_on_time){ wait->start_ns + wait->amount,
					 MAX(release.time_ns, is_passed_over ? found->end_ns : 0),
					 !release.is_proved && (!is_passed_over || found->likely) };
	return true;
}

/* A CPU that preempts a thread and then idles has passed it over, however briefly. */
static bool matches(const struct evidence *evidence, struct part *part)
{
	const struct segment *wait = evidence->segment;
	struct segment next;

	if (actor_kind(part->by) != ACTOR_IDLE || wait->kind != KIND_PREEMPTED ||
	    (wait->flags & (SEGMENT_MIGRATED | SEGMENT_RACED | SEGMENT_ASTRAY)) ||
	    !history_at(evidence->history, TRACK_STATES, part->thread, wait->end_ns, &next) ||
	    next.kind != KIND_RUNNING ||
	    (!throttling_is_brief(part) &&
	     has_no_budget(evidence->history, part->thread, class_of_prio(part->prio))))
		return false;
	part->by = ACTOR_NONE;
	part->likely = true;
	return true;
}

static void describe(const struct clause *clause)
{
	if (throttling_is_brief(clause->part)) {
		clause_verb(clause, "was passed over");
		text_add(clause->out, ", preempted and runnable while");
		clause_cpu(clause, "");
		text_add(clause->out, " idled");
		return;
	}
	clause_verb(clause, clause->part->likely ? "was likely throttled" : "was throttled");
	text_add(clause->out, ", runnable but not allowed to run");
	clause_cpu(clause, "on ");
}

static const char *missing_events(const struct survey *survey, const struct part *part)
{
	return part->likely && !throttling_is_brief(part) &&
			       !survey_has(survey, EVENT_TIMER_ENTRY) ?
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
	.claims_during = IN_WAIT,
	.claim = claim,
	/* Each budget has its own, in details/. */
	.remedy = "The scheduler left the CPU idle although the thread could run: look at what "
		  "preempted it each time.",
	.ignores_interrupts = true,
	.strikes_many = true,
};
