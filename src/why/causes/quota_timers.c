#include "why/causes/quota_timers.h"

#include "rounds/roles.h"
#include "why/cgroup_limit.h"

/* A released thread does not preempt: it runs after the holder's slice, at one of the next ticks.
 */
#define RELEASE_LIMIT_NS (12 * NS_PER_MS)
/* The fair scheduler gives an equal its turn sooner than this. */
#define LONG_WAIT_NS (10 * NS_PER_MS)
#define LONGEST_PERIOD_NS NS_PER_S
/* How far to each side the timer's other firings are looked at, and at most how many of all. */
#define SURROUNDINGS_NS (2 * LONGEST_PERIOD_NS)
#define FIRING_LIMIT 4096
#define CANDIDATE_LIMIT 8

enum outcome { WAS_NOT_WAITING, WAITED_ON, WAS_RELEASED };

static enum outcome outcome_of(const struct history *history, uint32_t thread, int64_t timer_ns)
{
	struct segment wait;

	if (!history_at(history, TRACK_STATES, thread, timer_ns, &wait) ||
	    !segment_is_wait(&wait) || timer_ns - wait.start_ns < LONG_WAIT_NS)
		return WAS_NOT_WAITING;
	return wait.end_ns - timer_ns <= MIN(RELEASE_LIMIT_NS, (timer_ns - wait.start_ns) / 2) ?
		       WAS_RELEASED :
		       WAITED_ON;
}

bool quota_releases(const struct history *history, uint32_t thread, int64_t timer_ns)
{
	return outcome_of(history, thread, timer_ns) == WAS_RELEASED;
}

/* A crowd also keeps a thread waiting for long, but then no one of it runs for long. */
static bool has_lasting_holder(const struct history *history, const struct segment *wait)
{
	KEYED_ARRAY(int64_t) held_ns = { 0 };
	bool found = false;
	struct segment slice;

	for (int64_t at_ns = wait->start_ns; at_ns < wait->end_ns && !found; at_ns = slice.end_ns) {
		history_at(history, TRACK_HOLDERS, wait->cpu, at_ns, &slice);
		int64_t *own_ns = KEYED_FIND_OR_ADD(&held_ns, slice.who);
		*own_ns += MIN(slice.end_ns, wait->end_ns) - at_ns;
		found = *own_ns >= LONG_WAIT_NS;
	}
	KEYED_CLEAR(&held_ns);
	return found;
}

/* A quota stops all the threads of its group. */
static bool has_released_other(const struct history *history, const struct thread *own,
			       int64_t timer_ns)
{
	foreach_thread (other, model_threads(history->model))
		if (other != own &&
		    (thread_process(other) == thread_process(own) ||
		     (own->cgroup && other->cgroup == own->cgroup)) &&
		    quota_releases(history, other->id, timer_ns))
			return true;
	return false;
}

/*
 * How often the timer ends the thread's long waits. It is 0 if it often does not. `earlier_ns` is
 * moved up to the timer's previous firing.
 */
static unsigned count_releases(const struct history *history, uint32_t thread,
			       const struct segment *timer, int64_t *earlier_ns)
{
	struct segment firing = { .end_ns = timer->start_ns - SURROUNDINGS_NS };
	unsigned counts[WAS_RELEASED + 1] = { 0 };

	for (unsigned i = 0;
	     i < FIRING_LIMIT &&
	     history_within(history, TRACK_THROTTLE_TIMERS, CLASS_NORMAL, firing.end_ns,
			    timer->start_ns + SURROUNDINGS_NS, &firing);
	     i++) {
		if (firing.who != timer->who)
			continue;
		if (firing.start_ns < timer->start_ns)
			*earlier_ns = MAX(*earlier_ns, firing.start_ns);
		counts[outcome_of(history, thread, firing.start_ns)]++;
	}
	return counts[WAS_RELEASED] >= 3 * counts[WAITED_ON] ? counts[WAS_RELEASED] : 0;
}

bool quota_find_release(const struct history *history, uint32_t thread, const struct segment *wait,
			struct quota_release *release)
{
	const struct thread *own = model_thread(history->model, thread);
	struct segment timer = { .end_ns = MAX(wait->end_ns - RELEASE_LIMIT_NS, wait->start_ns) };
	unsigned most = 0;
	struct span limited;

	*release = (struct quota_release){ 0 };
	for (unsigned i = 0;
	     i < CANDIDATE_LIMIT && history_within(history, TRACK_THROTTLE_TIMERS, CLASS_NORMAL,
						   timer.end_ns, wait->end_ns, &timer);
	     i++) {
		int64_t earlier_ns = timer.start_ns - LONGEST_PERIOD_NS;
		unsigned count = quota_releases(history, thread, timer.start_ns) ?
					 count_releases(history, thread, &timer, &earlier_ns) :
					 0;

		if (count >= most)
			*release = (struct quota_release){ timer.start_ns, earlier_ns };
		most = MAX(most, count);
	}
	if (!most || !has_lasting_holder(history, wait))
		return release->time_ns;
	bool has_quota = cgroup_limit(history->model, thread_cgroup(history->model, own), "cpu.max",
				      &limited);
	unsigned signs = most + has_quota;
	if (signs < 3)
		signs += has_released_other(history, own, release->time_ns);
	release->is_telling = signs >= 2;
	release->is_proved = signs >= 3;
	return true;
}
