#include "why/path.h"

#include "rounds/sleeps.h"
#include "why/lock_owners.h"
#include "why/noise_path.h"
#include "why/path_rule.h"
#include "why/spins.h"

/* A thread that is followed up to the end of the sleep of the one before it. */
struct visit {
	uint32_t thread;
	int64_t end_ns;
	bool unsure;
};

struct walk {
	struct part_taker joiner;
	const struct history *history;
	enum path_detail detail;
	struct part_taker *taker;
	struct part held; /* not yet given, if it has a length */
	ARRAY(struct visit) visits;
	bool *visiting; /* by thread */
};

static void join(struct part_taker *joiner, const struct part *part)
{
	struct walk *walk = (struct walk *)joiner;
	struct part *held = &walk->held;

	if (part->thread == held->thread && part->cause == held->cause && part->by == held->by &&
	    part->cpu == held->cpu && part->likely == held->likely && part->waits == held->waits &&
	    part->blocked_in == held->blocked_in && part->depth == held->depth &&
	    part->pending == held->pending && part->disk_name == held->disk_name &&
	    part->reclaims == held->reclaims) {
		held->end_ns = part->end_ns;
		return;
	}
	if (held->end_ns > held->start_ns)
		walk->taker->take(walk->taker, held);
	*held = *part;
}

/* No thread is followed within itself, which ends any loop of wakers. */
static bool follow(struct walk *walk, uint32_t thread, int64_t end_ns, bool unsure)
{
	if (!thread || walk->visiting[thread])
		return false;
	walk->visiting[thread] = true;
	ARRAY_PUSH(&walk->visits, (struct visit){ thread, end_ns, unsure });
	return true;
}

static void take_whole(struct walk *walk, const struct evidence *evidence,
		       enum part_activity activity, struct part *part)
{
	const struct segment *segment = evidence->segment;

	/* The idle task makes no wakes, so that was an interrupt that the trace does not show. */
	part->by = actor_kind(segment->who) == ACTOR_IDLE ? actor_of(ACTOR_IRQ, NAME_NONE) :
							    segment->who;
	part->cpu = activity == IN_RUN ? segment->cpu : CPU_NONE;
	cause_recognise(evidence, activity, part);
	join(&walk->joiner, part);
}

/* A thread that completes a disk's requests is in the way only while it does not sleep. */
static bool awaits_disk(const struct history *history, struct part *part, struct segment *sleep)
{
	uint32_t completer = path_predecessor(part->thread, sleep->kind, sleep->who);
	struct segment found;

	if (!completer || !history_at_wake(history, TRACK_DISK_WAKES, part->thread, sleep, &found))
		return false;
	bool is_known = history_at(history, TRACK_STATES, completer, part->start_ns, &found);
	part->end_ns = MIN(part->end_ns, found.end_ns);
	if (is_known && !segment_is_sleep(&found))
		return false;
	sleep->who = ACTOR_NONE;
	return true;
}

/* False if no other thread's path stands for the part, which may have been made shorter. */
static bool follow_sleep(struct walk *walk, const struct visit *visit, struct part *part,
			 struct segment *sleep)
{
	const struct history *history = walk->history;
	struct lock_owner owner =
		lock_owner_at(history, visit->thread, sleep, part->start_ns, visit->end_ns);

	if (owner.thread &&
	    follow(walk, owner.thread, MIN(part->end_ns, owner.until_ns), visit->unsure))
		return true;
	struct segment call;
	if (sleep->kind == KIND_SLEEPING &&
	    history_at(history, TRACK_BINDER, visit->thread, part->start_ns, &call) &&
	    follow(walk, call.who, part->end_ns, visit->unsure))
		return true;
	if (walk->detail == PATH_OF_ROUND && sleep_has_chance_waker(history, sleep)) {
		sleep->who = ACTOR_NONE;
		return false;
	}
	return !awaits_disk(history, part, sleep) &&
	       follow(walk, path_predecessor(visit->thread, sleep->kind, sleep->who), part->end_ns,
		      visit->unsure || (sleep->flags & SEGMENT_UNSURE_WAKER));
}

/* The same for a run. A thread that spins for a lock waits for its owner, as one that sleeps does.
 */
static bool follow_spin(struct walk *walk, const struct visit *visit, struct part *part,
			const struct segment *run)
{
	const struct history *history = walk->history;
	struct segment wait = { .end_ns = part->start_ns };

	if (store_end(history->store, TRACK_LOCK_WAITS, visit->thread) <= part->start_ns)
		return false;
	while (history_within(history, TRACK_LOCK_WAITS, visit->thread, wait.end_ns, part->end_ns,
			      &wait)) {
		int64_t from_ns = MAX(wait.start_ns, part->start_ns);
		struct lock_owner owner =
			lock_type_spins(wait.kind) ?
				lock_owner_at(history, visit->thread, run, from_ns, visit->end_ns) :
				(struct lock_owner){ 0 };

		if (!owner.thread)
			continue;
		if (from_ns == part->start_ns)
			return follow(walk, owner.thread, MIN(part->end_ns, owner.until_ns),
				      visit->unsure);
		part->end_ns = from_ns;
		break;
	}
	return false;
}

static bool follow_sampled_spin(struct walk *walk, const struct visit *visit, struct part *part,
				const struct segment *run)
{
	struct spin spin =
		spin_find(walk->history, visit->thread, run->cpu, part->start_ns, part->end_ns);

	if (spin.owner && spin.start_ns > part->start_ns)
		part->end_ns = spin.start_ns;
	return spin.start_ns == part->start_ns && follow(walk, spin.owner, spin.end_ns, true);
}

/* Goes on from the time with the latest visit, and gives the time that it has got to. */
static int64_t advance(struct walk *walk, int64_t time_ns)
{
	const struct history *history = walk->history;
	const struct visit visit = walk->visits.items[walk->visits.count - 1];
	struct segment segment;
	bool known = history_at(history, TRACK_STATES, visit.thread, time_ns, &segment);
	struct part part = { time_ns,
			     MIN(segment.end_ns, visit.end_ns),
			     visit.thread,
			     (uint32_t)walk->visits.count - 1,
			     .prio = PRIO_NONE,
			     .by_prio = PRIO_NONE,
			     .cpu = CPU_NONE,
			     .cause = &unknown_cause,
			     .unsure_waker = visit.unsure };
	struct evidence evidence = { history, &segment,
				     history_prio(history, walk->visits.items[0].thread, time_ns) };

	if (!known) {
		/* Before its birth, the path is its parent's. */
		if (history_at(history, TRACK_STATES, visit.thread, segment.end_ns, &segment) &&
		    segment.kind == KIND_NEW &&
		    follow(walk, path_predecessor(visit.thread, segment.kind, segment.who),
			   part.end_ns, visit.unsure))
			return time_ns;
		join(&walk->joiner, &part);
	} else if (segment.kind == SEGMENT_DUE) {
		parts_split(&evidence, (segment.flags & SEGMENT_SOFTIRQ) ? IN_WAIT : IN_LATE_TIMER,
			    &part, &walk->joiner);
	} else if (path_role(segment.kind) == PATH_WAITS) {
		parts_split(&evidence, IN_WAIT, &part, &walk->joiner);
	} else if (path_role(segment.kind) == PATH_RUNS) {
		if (walk->detail == PATH_OF_WAITING)
			take_whole(walk, &evidence, IN_RUN, &part);
		else if (follow_spin(walk, &visit, &part, &segment) ||
			 follow_sampled_spin(walk, &visit, &part, &segment))
			return time_ns;
		else
			parts_split(&evidence, IN_RUN, &part, &walk->joiner);
	} else if (follow_sleep(walk, &visit, &part, &segment)) {
		return time_ns;
	} else {
		take_whole(walk, &evidence, IN_SLEEP, &part);
	}
	return part.end_ns;
}

/* Goes on until the latest visit ends. */
static void walk_visit(struct walk *walk, int64_t time_ns)
{
	for (size_t depth = walk->visits.count; walk->visits.count >= depth;) {
		const struct visit *visit = &walk->visits.items[walk->visits.count - 1];

		if (time_ns < visit->end_ns) {
			time_ns = advance(walk, time_ns);
		} else {
			walk->visiting[visit->thread] = false;
			walk->visits.count--;
		}
	}
}

void path_walk(const struct history *history, const struct delay *stretch, enum path_detail detail,
	       struct part_taker *taker)
{
	bool has_successor = stretch->successor && stretch->successor != stretch->thread;
	struct walk walk = { { join },
			     history,
			     detail,
			     taker,
			     .visiting = alloc_zeroed(model_threads(history->model)->limit,
						      sizeof(bool)) };

	if (stretch->sample)
		noise_path_walk(history, stretch, &walk.joiner);
	else if (follow(&walk, stretch->thread,
			has_successor ? stretch->handover_ns : stretch->end_ns, false))
		walk_visit(&walk, stretch->start_ns);
	if (has_successor && follow(&walk, stretch->thread, stretch->end_ns, false) &&
	    follow(&walk, stretch->successor, stretch->end_ns, false))
		walk_visit(&walk, stretch->handover_ns);
	if (walk.held.end_ns > walk.held.start_ns)
		taker->take(taker, &walk.held);
	free(walk.visits.items);
	free(walk.visiting);
}

/* These are all that follow_spin(), follow_sampled_spin() and the causes of IN_RUN go by. */
bool path_has_plain_runs(const struct history *history, uint32_t thread, int64_t start_ns,
			 int64_t end_ns)
{
	struct segment found;

	return !history->has_handlers && !survey_has(model_survey(history->model), EVENT_SAMPLE) &&
	       !history_within(history, TRACK_LOCK_WAITS, thread, start_ns, end_ns, &found) &&
	       !history_within(history, TRACK_STALLS, thread, start_ns, end_ns, &found) &&
	       !history_within(history, TRACK_PAUSES, 0, start_ns, end_ns, &found);
}

static bool is_off_cpu(const struct history *history, uint32_t thread, int64_t time_ns,
		       struct segment *segment)
{
	return time_ns >= 0 && history_at(history, TRACK_STATES, thread, time_ns, segment) &&
	       segment->kind != KIND_RUNNING;
}

bool path_off_cpu_around(const struct history *history, uint32_t thread, int64_t time_ns,
			 struct delay *stretch)
{
	struct segment segment;

	/* The time of a switch-in stands for the wait that it ends, also as text rounds it. */
	if (history_at(history, TRACK_STATES, thread, time_ns, &segment) &&
	    segment.kind == KIND_RUNNING && time_ns - segment.start_ns < NS_PER_US)
		time_ns = segment.start_ns - 1;
	*stretch = (struct delay){ time_ns, time_ns, .thread = thread };
	while (is_off_cpu(history, thread, stretch->end_ns, &segment))
		stretch->end_ns = segment.end_ns;
	if (stretch->end_ns == time_ns)
		return false;
	while (is_off_cpu(history, thread, stretch->start_ns - 1, &segment))
		stretch->start_ns = segment.start_ns;
	stretch->open = stretch->end_ns == model_survey(history->model)->end_ns &&
			thread_is_off_cpu(threads_at(model_threads(history->model), thread));
	return true;
}
