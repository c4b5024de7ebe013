#include "why/findings.h"

#include "output/actor_text.h"
#include "rounds/roles.h"
#include "rounds/sleeps.h"
#include "why/details/detail.h"
#include "why/lock_owners.h"
#include "why/main_slices.h"
#include "why/noise_path.h"
#include "why/path_rule.h"

struct delay delay_of_round(const struct rounds *rounds, const struct round *round)
{
	const struct app_round *app = rounds_app(rounds, round);

	return (struct delay){ round->start_ns,
			       round->end_ns,
			       .thread = round->thread,
			       .open = round->flags & ROUND_OPEN,
			       .successor = app ? app->render_thread : 0,
			       .handover_ns = app ? app->handover_ns : 0,
			       .sample = round->sample == SAMPLE_OF_WAKEUP ? SAMPLE_NONE :
									     round->sample,
			       .cpu = round->cpu };
}

static void diagnose(struct diagnosis *diagnosis, const struct rounds *rounds,
		     const struct round *round)
{
	struct delay delay = delay_of_round(rounds, round);

	diagnosis_make(diagnosis, &rounds->history, &delay, PATH_OF_ROUND);
}

struct round finding_usual_round(const struct rounds *rounds, const struct round *round)
{
	const struct baseline *baseline = rounds_baseline(rounds, round);

	if (round->app)
		return rounds->apps.rounds
			.items[apps_series(&rounds->apps, rounds_app(rounds, round))->usual]
			.round;
	return (struct round){ baseline->usual_end_ns - baseline->usual_ns, baseline->usual_end_ns,
			       .thread = round->thread, .cpu = round->cpu,
			       .sample = round->sample };
}

static void find_noise_counts(struct finding *finding, const struct history *history)
{
	struct segment clue;

	if (finding->round.sample != SAMPLE_OF_OSNOISE_PERIOD ||
	    !noise_clue_of(history, &finding->diagnosis.delay, NOISE_COUNTS, &clue))
		return;
	for (size_t source = 0; source < NOISE_SOURCE_COUNT; source++)
		finding->noise_counts[source] =
			(uint32_t)(clue.amount >> source * NOISE_COUNT_BITS) %
			(1U << NOISE_COUNT_BITS);
}

/* From the handover on, it is the RenderThread that depends on others. */
static void find_android_link(struct finding *finding, const struct history *history)
{
	const struct delay *delay = &finding->diagnosis.delay;
	int64_t time_ns = finding->diagnosis.main->longest.start_ns;
	struct segment call;

	if (delay->successor && time_ns >= delay->handover_ns) {
		finding->via = VIA_HANDOVER;
		finding->via_thread = delay->successor;
		finding->lock = (struct awaited_lock){ 0 };
	} else if (history_at(history, TRACK_BINDER, delay->thread, time_ns, &call)) {
		finding->via = VIA_BINDER;
		finding->via_thread = call.who;
		finding->server = (name_id)(call.amount >> 32);
		finding->interface = (name_id)call.amount;
	}
}

static enum via via_of(const struct rounds *rounds, const struct round *round,
		       const struct segment *sleep)
{
	struct rhythm rhythm =
		rhythm_of(&rounds->history, &rounds->habits.threads.items[round->thread]);

	if (sleep_sign(sleep) == SIGN_LOCK)
		return VIA_LOCK;
	if (sleep_sign(sleep) == SIGN_PIPE)
		return VIA_PIPE;
	return sleep->kind == KIND_SLEEPING && sleep_awaits_reply(&rhythm, sleep) ? VIA_REPLY :
										    VIA_WAKE;
}

static bool awaits(const struct history *history, uint32_t thread, const struct part_total *total,
		   name_id lock)
{
	struct segment wait;

	return history_at(history, TRACK_LOCK_WAITS, thread, total->longest.start_ns, &wait) &&
	       wait.who == lock;
}

/* Without process ids, the path goes from each owner to the one that it had waited for. */
static void find_lock(struct finding *finding, const struct history *history,
		      const struct segment *sleep)
{
	const struct diagnosis *diagnosis = &finding->diagnosis;
	const struct round *round = &finding->round;
	int64_t time_ns = diagnosis->main->longest.start_ns;
	struct map owners = { 0 };
	struct segment wait;

	if (!history_at(history, TRACK_LOCK_WAITS, round->thread, time_ns, &wait))
		return;
	uint32_t owner =
		lock_owner_at(history, round->thread, sleep, time_ns, round->end_ns).thread;
	if (wait.kind == LOCK_CONDITION && !owner)
		return;
	finding->via = VIA_LOCK;
	if (wait.kind == LOCK_MONITOR && wait.amount)
		owner = (uint32_t)wait.amount;
	finding->via_thread = owner ?: finding->via_thread;
	finding->lock = (struct awaited_lock){ wait.who, wait.kind };
	foreach (total, &diagnosis->totals)
		if (total->longest.cause == &running_cause && total->longest.depth &&
		    awaits(history, round->thread, total, wait.who) &&
		    (total->longest.depth == 1 ||
		     awaits(history, finding->via_thread, total, wait.who)))
			map_put(&owners, total->longest.thread, 1);
	if (map_get(&owners, diagnosis->main->longest.thread))
		finding->lock.owners = (uint32_t)owners.count;
	map_clear(&owners);
}

void finding_init(struct finding *finding, const struct rounds *rounds, const struct round *round)
{
	const struct baseline *baseline = rounds_baseline(rounds, round);
	struct diagnosis *diagnosis = &finding->diagnosis;
	struct segment sleep;

	*finding = (struct finding){ *round, *baseline, .deadline_ns = rounds->rule.deadline_ns,
				     .prio = rounds_prio(rounds, round) };
	if (round->app)
		finding->app = *rounds_app(rounds, round);
	finding->is_frozen = apps_is_frozen(&rounds->apps, round);
	diagnose(diagnosis, rounds, round);
	/* A round that is not much longer than usual is explained by all of its time. */
	if (sample_is_noise(round->sample)) {
		find_noise_counts(finding, &rounds->history);
	} else if (round_has_clean_baseline(baseline, round) &&
		   round_length(round) - baseline->usual_ns > baseline->usual_ns / 4) {
		struct round median = finding_usual_round(rounds, round);
		SCOPED(diagnosis) usual;

		diagnose(&usual, rounds, &median);
		diagnosis_compare(diagnosis, rounds->history.model, &usual);
	} else if (!round_has_clean_baseline(baseline, round) && !finding->deadline_ns &&
		   !round->app && !finding->is_frozen && rounds_is_late(rounds, round) &&
		   diagnosis->delay.waiting_ns >= round->waiting_ns / 2) {
		diagnosis_prefer_waits(diagnosis);
	} else if (!baseline_is_known(baseline) && !round->app && !round->sample &&
		   !finding->is_frozen) {
		finding_find_main_call(finding, &rounds->history);
	}
	if (!diagnosis->delay.sample)
		details_examine(diagnosis, &rounds->history);
	slices_find(diagnosis, &rounds->history);
	const struct part *main = &diagnosis->main->longest;
	history_at(&rounds->history, TRACK_STATES, round->thread, main->start_ns, &sleep);
	finding->in_slice = segment_is_sleep(&sleep) && (sleep.flags & SLEEP_IN_SLICE);
	if (main->depth) {
		finding->via = via_of(rounds, round, &sleep);
		finding->via_thread = path_predecessor(round->thread, sleep.kind, sleep.who);
		/* The path leaves a running thread only where that spins for a lock. */
		if (sleep.kind == KIND_RUNNING) {
			finding->via = VIA_LOCK;
			finding->via_thread = 0;
		}
		find_lock(finding, &rounds->history, &sleep);
		find_android_link(finding, &rounds->history);
	}
}

/* A program that is started for each job is the same culprit each time. */
static bool is_same_program(const struct model *model, actor a, actor b)
{
	if (actor_kind(a) != ACTOR_THREAD || actor_kind(b) != ACTOR_THREAD)
		return false;
	const struct thread *left = model_thread(model, actor_id(a));
	const struct thread *right = model_thread(model, actor_id(b));
	return left->comm == right->comm && (thread_is_exiting(left) || thread_is_exiting(right));
}

static const char *name_of(const struct model *model, uint32_t thread)
{
	return model_name(model, model_thread(model, thread)->comm) ?: "";
}

/* The workers of a pool have one name but for a number, and any of them may hold its lock. */
static bool is_same_pool(const struct model *model, const struct part *a, const struct part *b)
{
	const char *left = name_of(model, a->thread);
	const char *right = name_of(model, b->thread);
	size_t length = strcspn(left, "0123456789");

	return a->depth && b->depth && !a->waits && length &&
	       strcspn(right, "0123456789") == length && strncmp(left, right, length) == 0;
}

static bool overlap(const struct round *a, const struct round *b)
{
	return a->start_ns < b->end_ns && b->start_ns < a->end_ns;
}

bool finding_is_like(const struct finding *finding, const struct model *model,
		     const struct finding *other)
{
	const struct cause *cause = finding->diagnosis.main->longest.cause;
	actor culprit = diagnosis_culprit(&finding->diagnosis);
	actor other_culprit = diagnosis_culprit(&other->diagnosis);
	bool is_same_victim = finding->round.thread == other->round.thread;

	if (cause != other->diagnosis.main->longest.cause || finding->app.kind != other->app.kind)
		return false;
	/* An app's developer goes to the slice, unless the time went on waiting for a CPU. */
	if (finding->round.app)
		return is_same_victim &&
		       (cause->is_contention ||
			(finding->diagnosis.slices.name == other->diagnosis.slices.name &&
			 finding->diagnosis.main->longest.thread ==
				 other->diagnosis.main->longest.thread));
	if (finding->diagnosis.insight.detail != other->diagnosis.insight.detail &&
	    !cause->is_contention)
		return false;
	if (diagnosis_blames_crowd(&finding->diagnosis) &&
	    diagnosis_blames_crowd(&other->diagnosis) &&
	    (is_same_victim || overlap(&finding->round, &other->round)))
		return true;
	if (is_same_victim && finding->via == VIA_LOCK && other->via == VIA_LOCK &&
	    is_same_pool(model, &finding->diagnosis.main->longest, &other->diagnosis.main->longest))
		return true;
	foreach (incident, &finding->incidents)
		if (cause->strikes_many && !is_same_victim &&
		    overlap(&incident->round, &other->round) &&
		    finding->diagnosis.main->longest.by == other->diagnosis.main->longest.by)
			return true;
	return (culprit == other_culprit && (culprit || is_same_victim)) ||
	       is_same_program(model, culprit, other_culprit);
}

/* The culprit is a victim too only where the two take turns on a CPU, about evenly. */
void finding_add_victim(struct finding *finding, uint32_t thread)
{
	const struct diagnosis *diagnosis = &finding->diagnosis;
	bool take_turns = diagnosis->main->longest.cause->is_contention &&
			  diagnosis->cause_ns < round_length(&finding->round) / 3 * 2;

	if (thread != finding->round.thread && thread != finding->app.render_thread &&
	    (take_turns || actor_of(ACTOR_THREAD, thread) != diagnosis_culprit(diagnosis)))
		ARRAY_PUSH(&finding->also_late, thread);
}

struct victim {
	int rank;
	int32_t tid;
	uint32_t id;
};

static int compare_victims(const void *a, const void *b)
{
	const struct victim *left = a;
	const struct victim *right = b;

	return COMPARE(left->rank, right->rank)	      ?:
		       COMPARE(left->tid, right->tid) ?:
							COMPARE(left->id, right->id);
}

void finding_sort_victims(struct finding *finding, const struct history *history)
{
	AUTO_FREE ARRAY(struct victim) victims = { 0 };

	foreach (id, &finding->also_late) {
		const struct thread *thread = model_thread(history->model, *id);
		int prio = history_prio(history, *id, finding->round.end_ns);

		prio = prio == PRIO_NONE ? PRIO_NICE_0 : prio;
		ARRAY_PUSH(&victims,
			   (struct victim){ thread_is_housekeeping(history->model, thread) ?
						    INT16_MAX :
						    prio,
					    thread->tid, *id });
	}
	ARRAY_SORT(&victims, compare_victims);
	finding->also_late.count = 0;
	foreach (victim, &victims)
		if (victim == victims.items || victim->id != victim[-1].id)
			ARRAY_PUSH(&finding->also_late, victim->id);
}

void finding_clear(struct finding *finding)
{
	diagnosis_clear(&finding->diagnosis);
	free(finding->incidents.items);
	free(finding->also_late.items);
}
