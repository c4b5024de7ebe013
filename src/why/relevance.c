/* Which late rounds are worth telling, and in which order. docs/rounds.md gives the reasons. */
#include "output/actor_text.h"
#include "rounds/roles.h"
#include "why/findings.h"

/* From this priority on, a thread has been told to give way. */
#define PRIO_BATCH (PRIO_NICE_0 + 10)
/* How much less a round counts if it is its own work, or was made late by another's. */
#define SECOND_HAND_WEIGHT 0.25
/* The fair scheduler's usual time slice, and the longest time in which all get a turn. */
#define TIME_SLICE_NS (3 * NS_PER_MS)
#define FAIR_PERIOD_NS (24 * NS_PER_MS)
/* Requests differ, so up to this many times the usual work is no surprise. */
#define SPREAD_OF_WORK 10
#define BACKGROUND_WEIGHT 1e-4
#define COMMAND_WEIGHT 1e9
/* What the trace itself calls late comes before all that we infer. */
#define STATED_WEIGHT 1e15
#define FRONT_WEIGHT 1e3

static int64_t excess_of(const struct baseline *baseline, const struct round *round)
{
	return round_has_clean_baseline(baseline, round) ?
		       round_length(round) - baseline->usual_ns :
		       round->waiting_ns;
}

/* The culprit's own burst is as long as the victim's delay, so time alone cannot rank them. */
static double periods_missed(const struct baseline *baseline, const struct round *round)
{
	double periods = (double)excess_of(baseline, round) / (double)baseline_beat(baseline);

	return baseline_is_known(baseline) || periods < 1 ? periods : 2 - 1 / periods;
}

static double weight_of_prio(int prio)
{
	if (class_of_prio(prio) != CLASS_NORMAL)
		return 4;
	if (prio == PRIO_NONE || prio == PRIO_NICE_0)
		return 1;
	return prio < PRIO_NICE_0 ? 2 : prio < PRIO_BATCH ? 0.75 : BACKGROUND_WEIGHT;
}

/* Launches come first, and then the frames of the app in front. Each sort goes by length. */
static double stated_importance(const struct rounds *rounds, const struct round *round)
{
	double length_ms = (double)round_length(round) / NS_PER_MS;
	double importance = STATED_WEIGHT * (2 - 1 / (1 + length_ms));

	if (round->app && rounds_app(rounds, round)->kind == KIND_STARTUP)
		return importance * FRONT_WEIGHT * FRONT_WEIGHT;
	return importance * (round->thread == rounds->apps.front ? FRONT_WEIGHT : 1);
}

double round_importance(const struct rounds *rounds, const struct round *round, bool is_asked_for)
{
	const struct model *model = rounds->history.model;
	const struct thread *thread = model_thread(model, round->thread);
	const struct baseline *baseline = &rounds->baselines.items[round->thread];
	int64_t deadline_ns = rounds->rule.deadline_ns;
	int16_t prio = rounds_prio(rounds, round);
	double importance = deadline_ns ? (double)round_length(round) / (double)deadline_ns :
					  periods_missed(baseline, round);

	if (round->app || round->sample || apps_is_frozen(&rounds->apps, round))
		return stated_importance(rounds, round);
	if (thread_is_tracer(model, thread) && !is_asked_for)
		return 0;
	if (thread_is_housekeeping(model, thread)) {
		if (!is_asked_for && !deadline_ns &&
		    round->waiting_ns < (!rounds->rule.is_excerpt	     ? NOTICEABLE_NS :
					 class_of_prio(prio) == CLASS_NORMAL ? TIME_SLICE_NS :
									       0))
			return 0;
		return MIN(importance, 1) * BACKGROUND_WEIGHT + (double)round_length(round) * 1e-18;
	}
	/* With few rounds, a lock that it waited for looks like work that came late. */
	bool is_second_hand = (round->flags & ROUND_INHERITED) &&
			      (baseline_is_known(baseline) || class_of_prio(prio) == CLASS_NORMAL);
	if (!is_asked_for && !deadline_ns && (prio >= PRIO_BATCH || is_second_hand))
		return 0;
	importance *= weight_of_prio(prio);
	if (!is_asked_for &&
	    (is_second_hand ||
	     (round->waiting_ns < round_length(round) / 2 &&
	      own_time_of(&rounds->history, round->thread, round->start_ns, round->end_ns)
			      .running_ns > round_length(round) / 2)))
		importance *= SECOND_HAND_WEIGHT;
	return importance * (thread_is_of_traced_command(model, thread) ? COMMAND_WEIGHT : 1);
}

bool thread_may_be_victim(const struct rounds *rounds, const struct round *round)
{
	const struct model *model = rounds->history.model;
	const struct thread *thread = model_thread(model, round->thread);

	return !thread_is_tracer(model, thread) && !thread_is_housekeeping(model, thread) &&
	       rounds_prio(rounds, round) < PRIO_BATCH;
}

/* A process of its own, which has run another program since its fork. */
static bool is_command(const struct thread *thread)
{
	return !thread->sibling && thread->comm != thread->first_comm;
}

/* A command that was started for this round has no usual duration to exceed. */
static bool is_launched_in(const struct rounds *rounds, uint32_t id, const struct round *round)
{
	const struct thread *thread = model_thread(rounds->history.model, id);
	struct segment first;

	return is_command(thread) &&
	       store_find(rounds->history.store, TRACK_STATES, id, 0, &first) &&
	       first.kind == KIND_NEW && first.start_ns >= round->start_ns;
}

/* A launcher, such as make, is meant to give way to the commands that it starts. */
static bool is_launched_by(const struct rounds *rounds, uint32_t id, uint32_t launcher)
{
	const struct threads *threads = model_threads(rounds->history.model);
	const struct thread *thread = threads_at(threads, id);

	return is_command(thread) && thread_descends_from(threads, thread, launcher);
}

static int64_t own_running(const struct finding *finding)
{
	foreach (total, &finding->diagnosis.totals)
		if (total->longest.cause == &running_cause && !total->longest.depth)
			return total->total_ns;
	return 0;
}

/* Normal threads take turns, so only one that gets far less than its share is a victim. */
static bool is_unfair(const struct finding *finding, double periods)
{
	int64_t length_ns = round_length(&finding->round);
	bool has_missed_turn = finding->diagnosis.cause_ns >= FAIR_PERIOD_NS;

	if (!round_has_clean_baseline(&finding->baseline, &finding->round))
		return finding->baseline.is_regular || has_missed_turn;
	return length_ns / 8 >= finding->baseline.usual_ns &&
	       own_running(finding) < length_ns / 4 &&
	       (has_missed_turn ? periods >= 1 : finding->baseline.is_regular && periods >= 1.5);
}

static bool matters_without_baseline(const struct finding *finding, bool is_excerpt)
{
	const struct diagnosis *diagnosis = &finding->diagnosis;
	int64_t waiting_ns = finding->round.waiting_ns;

	if (diagnosis->main->longest.cause != &shared_cause ||
	    class_of_prio(finding->prio) != CLASS_NORMAL)
		return waiting_ns >= NS_PER_MS || diagnosis->wake_cost_ns < waiting_ns / 4 * 3;
	/* Each job of a parallel build waits for all the others. */
	if (!is_excerpt)
		return waiting_ns >= round_length(&finding->round) / 10 * 9 &&
		       !diagnosis_blames_crowd(diagnosis);
	/* A thread that was preempted, or is one of many, waits for its turn. */
	return waiting_ns >=
	       ((finding->round.flags & ROUND_UNSEEN_START) || diagnosis_blames_crowd(diagnosis) ?
			FAIR_PERIOD_NS :
			TIME_SLICE_NS);
}

/* Sleeping is what threads do, so it is to blame only where the round is sure to go on. */
static bool is_sleep_within_job(const struct finding *finding)
{
	const struct part *main = &finding->diagnosis.main->longest;

	return main->on_lock ||
	       (!(finding->round.flags & ROUND_OPEN) &&
		(finding->in_slice || (main->depth && main->by && finding->via != VIA_WAKE)));
}

/* Some drivers' threads idle in state D, so it takes a waker, a place or a missed beat. */
static bool is_block_telling(const struct finding *finding)
{
	const struct part *main = &finding->diagnosis.main->longest;

	return main->by || main->blocked_in || main->depth || finding->diagnosis.insight.detail ||
	       (finding->baseline.is_regular && finding->baseline.period_ns < NOTICEABLE_NS);
}

static bool always_matters(const struct rounds *rounds, const struct round *round)
{
	return rounds->rule.deadline_ns || (round->flags & ROUND_STATED) || round->app ||
	       round->sample || apps_is_frozen(&rounds->apps, round);
}

/* A thread with no beat ran for longer than usual, by more than all else in the round took. */
bool round_is_own_burst(const struct rounds *rounds, const struct round *round)
{
	const struct history *history = &rounds->history;
	const struct baseline *baseline = rounds_baseline(rounds, round);
	int64_t length_ns = round_length(round);

	if (always_matters(rounds, round) || !round_has_clean_baseline(baseline, round) ||
	    baseline->is_regular || round->waiting_ns >= length_ns / 2 ||
	    !path_has_plain_runs(history, round->thread, round->start_ns, round->end_ns))
		return false;
	int64_t running_ns =
		own_time_of(history, round->thread, round->start_ns, round->end_ns).running_ns;
	return running_ns - baseline->usual_ns > length_ns - running_ns;
}

bool finding_matters(const struct finding *finding, const struct rounds *rounds)
{
	const struct diagnosis *diagnosis = &finding->diagnosis;
	const struct part *main = &diagnosis->main->longest;
	const struct cause *cause = main->cause;
	const struct round *round = &finding->round;
	int64_t excess_ns = diagnosis->excess_ns;
	double periods = (double)excess_ns / (double)baseline_beat(&finding->baseline);
	bool is_real_time = class_of_prio(finding->prio) != CLASS_NORMAL;

	if (always_matters(rounds, round))
		return true;
	if (cause == &unknown_cause && !main->waits)
		return false;
	if (cause == &shared_cause && is_launched_by(rounds, actor_id(main->by), round->thread))
		return false;
	if (!baseline_is_known(&finding->baseline))
		return matters_without_baseline(finding, rounds->rule.is_excerpt);
	if ((!main->waits && is_launched_in(rounds, main->thread, round)) ||
	    (cause == &sleeping_cause && !is_sleep_within_job(finding)) ||
	    (cause == &blocked_cause && !is_block_telling(finding)))
		return false;
	if (cause == &running_cause && !main->depth)
		return finding->baseline.is_regular && periods >= 2;
	/* Without a beat there is none to miss, so the delay must hold up several jobs. */
	if (!is_real_time && !finding->baseline.is_regular && excess_ns < FAIR_PERIOD_NS &&
	    (periods < 2 ||
	     (main->waits ? excess_ns < TIME_SLICE_NS :
			    excess_ns / SPREAD_OF_WORK < finding->baseline.usual_ns)))
		return false;
	if (cause == &shared_cause && !is_real_time)
		return is_unfair(finding, periods);
	if (cause == &outranked_cause || cause == &inversion_cause || cause == &throttled_cause ||
	    cause == &stopped_cause || finding->via == VIA_LOCK || main->on_lock)
		return true;
	return periods >= 1 || (is_real_time && main->waits);
}
