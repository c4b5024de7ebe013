#include "why/diagnosis.h"

#include "output/actor_text.h"

#define ROUTINE_LIMIT_NS NS_PER_MS

static void add_part(struct part_taker *taker, const struct part *part)
{
	struct diagnosis *diagnosis = (struct diagnosis *)taker;
	int64_t length_ns = part->end_ns - part->start_ns;
	uint64_t key = (part->thread * CAUSE_COUNT + cause_index(part->cause)) * 3 + part->waits +
		       part->pending + part->reclaims;
	struct part_total *total = KEYED_FIND_OR_ADD(&diagnosis->totals, key << 32 | part->by);

	if (diagnosis->observer)
		diagnosis->observer->take(diagnosis->observer, part);
	if (!total->parts)
		*total = (struct part_total){ *part, part->start_ns };
	total->on_several_cpus |= part->cpu != total->longest.cpu;
	if (length_ns > total->longest.end_ns - total->longest.start_ns)
		total->longest = *part;
	cpu_vote_add(&total->mostly_on, part->cpu, length_ns);
	total->last_ns = part->end_ns;
	total->total_ns += length_ns;
	total->parts++;
	diagnosis->delay.waiting_ns += part->waits ? length_ns : 0;
	diagnosis->wake_cost_ns += part->by_waker || part->cause->is_wakeup_cost ? length_ns : 0;
}

static void add_up_main_thread(struct diagnosis *diagnosis)
{
	const struct part *main = &diagnosis->main->longest;

	diagnosis->thread_ns = 0;
	diagnosis->culprits = 0;
	diagnosis->on_several_cpus = false;
	foreach (total, &diagnosis->totals) {
		const struct part *part = &total->longest;

		if (part->cause != main->cause || part->thread != main->thread ||
		    part->waits != main->waits || part->pending != main->pending)
			continue;
		diagnosis->thread_ns += total->total_ns;
		diagnosis->culprits++;
		diagnosis->on_several_cpus |= total->on_several_cpus || part->cpu != main->cpu;
	}
}

static void choose_main(struct diagnosis *diagnosis, const struct cause *cause, bool only_waits)
{
	diagnosis->main = NULL;
	diagnosis->cause_ns = diagnosis->excess_ns = 0;
	foreach (total, &diagnosis->totals) {
		if (total->longest.cause != cause || (only_waits && !total->longest.waits))
			continue;
		if (!diagnosis->main ||
		    part_total_excess(total) > part_total_excess(diagnosis->main))
			diagnosis->main = total;
		diagnosis->cause_ns += total->total_ns;
		diagnosis->excess_ns += MAX(part_total_excess(total), 1);
	}
	if (diagnosis->main)
		add_up_main_thread(diagnosis);
}

static void find_main(struct diagnosis *diagnosis, bool only_waits)
{
	int64_t excesses_ns[CAUSE_COUNT] = { 0 };

	/* The 1 makes the largest a cause that has a part, even if none has any excess. */
	foreach (total, &diagnosis->totals)
		if (total->longest.waits || !only_waits)
			excesses_ns[cause_index(total->longest.cause)] +=
				MAX(part_total_excess(total), 1);
	choose_main(diagnosis, causes[cause_largest(excesses_ns)], only_waits);
}

void diagnosis_prefer(struct diagnosis *diagnosis, const struct cause *cause)
{
	choose_main(diagnosis, cause, false);
}

void diagnosis_extend(struct diagnosis *diagnosis, const struct history *history, int64_t start_ns,
		      int64_t end_ns)
{
	path_walk(history, &(struct delay){ start_ns, end_ns, .thread = diagnosis->delay.thread },
		  diagnosis->detail, &diagnosis->taker);
	find_main(diagnosis, false);
}

bool diagnosis_is_likely(const struct diagnosis *diagnosis)
{
	const struct part *main = &diagnosis->main->longest;

	return main->unsure_waker || diagnosis->insight.is_likely ||
	       (main->likely && !diagnosis->insight.is_proved);
}

struct job {
	int64_t usual_ns;
	int64_t now_ns;
};

/* Threads of one name do the same job, and who holds a CPU differs from round to round. */
static uint64_t job_of(const struct model *model, const struct part *part)
{
	name_id comm = model_thread(model, part->thread)->comm;

	return ((uint64_t)comm * CAUSE_COUNT + cause_index(part->cause)) * 2 + (part->depth > 0);
}

void diagnosis_compare(struct diagnosis *diagnosis, const struct model *model,
		       const struct diagnosis *usual)
{
	KEYED_ARRAY(struct job) jobs = { 0 };

	foreach (total, &usual->totals)
		KEYED_FIND_OR_ADD(&jobs, job_of(model, &total->longest))->usual_ns +=
			total->total_ns;
	foreach (total, &diagnosis->totals)
		KEYED_FIND_OR_ADD(&jobs, job_of(model, &total->longest))->now_ns += total->total_ns;
	foreach (total, &diagnosis->totals) {
		const struct job *job = KEYED_FIND(&jobs, job_of(model, &total->longest));

		total->usual_ns =
			(int64_t)((wide_int)job->usual_ns * total->total_ns / job->now_ns);
	}
	KEYED_CLEAR(&jobs);
	diagnosis->usual = usual->delay;
	diagnosis->usual_ns = usual->delay.end_ns - usual->delay.start_ns;
	find_main(diagnosis, false);
}

void diagnosis_prefer_waits(struct diagnosis *diagnosis)
{
	find_main(diagnosis, diagnosis->delay.waiting_ns);
}

actor diagnosis_culprit(const struct diagnosis *diagnosis)
{
	const struct part *part = &diagnosis->main->longest;
	bool is_by_other = actor_kind(part->by) == ACTOR_THREAD || actor_is_handler(part->by);

	if (diagnosis->insight.names_culprit)
		return diagnosis->insight.culprit;
	if (part->waits || part->interrupted || actor_kind(part->by) == ACTOR_THREAD)
		return is_by_other ? part->by : ACTOR_NONE;
	return part->cause->blames_nobody ? ACTOR_NONE : actor_of(ACTOR_THREAD, part->thread);
}

void diagnosis_make(struct diagnosis *diagnosis, const struct history *history,
		    const struct delay *delay, enum path_detail detail)
{
	diagnosis_make_with(diagnosis, history, delay, detail, NULL);
}

void diagnosis_make_with(struct diagnosis *diagnosis, const struct history *history,
			 const struct delay *delay, enum path_detail detail,
			 struct part_taker *observer)
{
	*diagnosis = (struct diagnosis){ { add_part }, observer, *delay, .detail = detail };
	diagnosis->delay.waiting_ns = 0;
	path_walk(history, delay, detail, &diagnosis->taker);
	diagnosis->observer = NULL;
	if (diagnosis->totals.count)
		find_main(diagnosis, detail == PATH_OF_WAITING && diagnosis->delay.waiting_ns);
	diagnosis->routine = detail == PATH_OF_WAITING &&
			     diagnosis->delay.waiting_ns < ROUTINE_LIMIT_NS &&
			     diagnosis->wake_cost_ns > diagnosis->delay.waiting_ns / 4 * 3;
}

static bool was_mostly_idle(const struct history *history, unsigned cpu, int64_t start_ns,
			    int64_t end_ns)
{
	int64_t half_ns = (end_ns - start_ns) / 2;
	int64_t busy_ns = 0;
	struct segment slice;

	for (int64_t at_ns = start_ns; at_ns < end_ns && busy_ns <= half_ns; at_ns = slice.end_ns) {
		history_at(history, TRACK_HOLDERS, cpu, at_ns, &slice);
		if (actor_kind(slice.who) != ACTOR_IDLE)
			busy_ns += MIN(slice.end_ns, end_ns) - at_ns;
	}
	return busy_ns <= half_ns;
}

static void look_at_cpus(struct diagnosis *diagnosis, const struct history *history)
{
	const struct part_total *main = diagnosis->main;
	const struct part *part = &main->longest;
	bool is_dense = part_total_is_dense(main);
	int64_t middle_ns = part_middle(part);
	struct segment segment;

	for (unsigned cpu = 0; cpu < MIN(model_survey(history->model)->cpus, CPU_LIMIT); cpu++)
		if (cpu != part->cpu &&
		    was_mostly_idle(history, cpu, is_dense ? main->first_ns : part->start_ns,
				    is_dense ? main->last_ns : part->end_ns))
			ARRAY_PUSH(&diagnosis->idle_cpus, (int16_t)cpu);
	for (uint32_t id = 1; id < model_threads(history->model)->limit; id++)
		diagnosis->queued += history_at(history, TRACK_STATES, id, middle_ns, &segment) &&
				     segment_is_wait(&segment) && segment.cpu == part->cpu;
}

void diagnosis_look_around(struct diagnosis *diagnosis, const struct history *history)
{
	if (diagnosis->main && !diagnosis->routine && diagnosis->main->longest.waits &&
	    diagnosis->main->longest.cause->is_contention)
		look_at_cpus(diagnosis, history);
	foreach (total, &diagnosis->totals) {
		uint32_t thread = total->longest.thread;
		int64_t since_ns = diagnosis->delay.start_ns;
		struct segment segment;

		/* A thread boosts a lock's owner before it leaves its CPU to sleep on the lock. */
		if (history_at(history, TRACK_STATES, diagnosis->delay.thread, since_ns - 1,
			       &segment) &&
		    segment.kind == KIND_RUNNING)
			since_ns = segment.start_ns;
		for (; history_within(history, TRACK_BOOSTS, thread, since_ns, total->last_ns,
				      &segment);
		     since_ns = segment.end_ns) {
			if (history_prio(history, thread,
					 MAX(segment.start_ns, diagnosis->delay.start_ns)) ==
			    (int16_t)segment.who) {
				diagnosis->boosted = thread;
				diagnosis->boosted_prio = (int16_t)segment.who;
				return;
			}
		}
	}
}

void diagnosis_clear(struct diagnosis *diagnosis)
{
	KEYED_CLEAR(&diagnosis->totals);
	free(diagnosis->idle_cpus.items);
}

static struct judged_delay judgement_of(const struct diagnosis *diagnosis, int64_t waiting_ns)
{
	const struct part *part = diagnosis->main ? &diagnosis->main->longest : NULL;

	return (struct judged_delay){ waiting_ns, part ? part->by : ACTOR_NONE,
				      part ? part->cause : &unknown_cause };
}

static void judge_down_to(struct judged_delays *judged, const struct history *history,
			  const struct diagnosis *known, int64_t floor_ns)
{
	uint32_t thread = known->delay.thread;

	for (struct segment segment = { 0 };
	     store_find(history->store, TRACK_CHOSEN, thread, segment.end_ns, &segment);) {
		bool is_known = segment.end_ns == known->delay.end_ns;
		SCOPED(diagnosis) other = { 0 };

		if (segment.amount < floor_ns ||
		    (judged->floor_ns && segment.amount >= judged->floor_ns))
			continue;
		if (!is_known)
			diagnosis_make(
				&other, history,
				&(struct delay){ segment.start_ns, segment.end_ns, 0, thread },
				PATH_OF_WAITING);
		ARRAY_PUSH(&judged->list, judgement_of(is_known ? known : &other, segment.amount));
	}
	judged->floor_ns = floor_ns;
}

struct recurrence diagnosis_cache_count(struct diagnosis_cache *cache,
					const struct history *history,
					const struct diagnosis *diagnosis)
{
	struct recurrence recurrence = { MAX(diagnosis->delay.waiting_ns / RECURRENCE_RATIO, 1) };
	struct judged_delay own = judgement_of(diagnosis, 0);

	ARRAY_EXTEND(&cache->threads, (size_t)diagnosis->delay.thread + 1);
	struct judged_delays *judged = &cache->threads.items[diagnosis->delay.thread];
	if (!judged->floor_ns || recurrence.floor_ns < judged->floor_ns)
		judge_down_to(judged, history, diagnosis, recurrence.floor_ns);
	foreach (other, &judged->list) {
		if (other->waiting_ns < recurrence.floor_ns)
			continue;
		recurrence.delays++;
		if (other->cause == own.cause && other->by == own.by) {
			recurrence.alike++;
			recurrence.alike_ns += other->waiting_ns;
		}
	}
	return recurrence;
}

void diagnosis_cache_clear(struct diagnosis_cache *cache)
{
	foreach (judged, &cache->threads)
		free(judged->list.items);
	free(cache->threads.items);
}
