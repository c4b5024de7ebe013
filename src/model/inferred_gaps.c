/*
 * Infers when a CPU was not recorded, from events that cannot follow the ones before them.
 *
 * A CPU that has missed a switch is at first taken to have stopped, as that is how every perf
 * recording ends. If it logs again, the span was in the middle, and the trace is read once more.
 */
#include "model/coverage.h"

/* Past this many, a CPU's spans are joined. */
#define SPAN_LIMIT 65536
#define CONVINCING_PAIRS 32
/* Twice the usual period of a CPU quota. */
#define THROTTLE_PERIOD_NS (200 * NS_PER_MS)

/* Under a filter, switches are missing on purpose. */
static bool is_inferring(const struct model *model)
{
	return !model->facts.knows_coverage && !model->facts.filtered;
}

static struct gap *add_span(struct model *model, struct cpu *cpu, enum span_place place,
			    int64_t start_ns, int64_t end_ns)
{
	struct gap_list *found = &model->coverage.found;

	if (place == SPAN_IN_MIDDLE && cpu->coverage.latest_span) {
		struct gap *latest = &found->items[cpu->coverage.latest_span - 1];

		if ((start_ns <= latest->end_ns && end_ns >= latest->start_ns) ||
		    found->count >= SPAN_LIMIT) {
			latest->start_ns = MIN(latest->start_ns, start_ns);
			latest->end_ns = MAX(latest->end_ns, end_ns);
			return latest;
		}
	}
	ARRAY_PUSH(found, (struct gap){ start_ns, end_ns, cpu_number(model, cpu),
					.place = (uint8_t)place });
	if (place == SPAN_IN_MIDDLE)
		cpu->coverage.latest_span = (uint32_t)found->count;
	model->coverage.came_too_late |= place == SPAN_IN_MIDDLE || place == SPAN_THROUGHOUT ||
					 end_ns - start_ns > STAGGER_LIMIT_NS ||
					 cpu->coverage.departure_ns > start_ns;
	return &found->items[found->count - 1];
}

static void infer_late_start(struct model *model, struct cpu *cpu, int64_t end_ns)
{
	/* A reader skips the start only if all CPUs were recorded by then. */
	if (end_ns <= cpu->coverage.gap_end_ns || model->source->info->skipped_from_ns)
		return;
	model->coverage.came_too_late |= cpu->coverage.has_switched;
	coverage_open_span(model,
			   add_span(model, cpu, SPAN_AT_START, model->survey.start_ns - 1, end_ns));
}

/* If the CPU logs again, events were missing between those times, or until its next switch. */
static void infer_stop(struct model *model, struct cpu *cpu, int64_t suspect_since_ns,
		       int64_t suspect_until_ns)
{
	struct cpu_coverage *coverage = &cpu->coverage;

	coverage->suspect_until_ns = MAX(coverage->suspect_until_ns, suspect_until_ns);
	if (coverage->has_stopped) {
		coverage->suspect_since_ns = MIN(coverage->suspect_since_ns, suspect_since_ns);
		return;
	}
	coverage->suspect_since_ns = suspect_since_ns;
	coverage->stop_seen_ns = model->now_ns;
	coverage_open_span(model, &(struct gap){ coverage->last_ns, coverage->last_ns,
						 cpu_number(model, cpu), .place = SPAN_AT_END });
}

NOINLINE void infer_from_resumption(struct model *model, struct cpu *cpu)
{
	struct cpu_coverage *coverage = &cpu->coverage;

	if (!is_inferring(model) || !coverage->stop_seen_ns)
		return;
	if (coverage->suspect_since_ns != INT64_MAX)
		add_span(model, cpu, SPAN_IN_MIDDLE, coverage->suspect_since_ns,
			 MIN(coverage->suspect_until_ns, model->now_ns));
	model->coverage.came_too_late = true;
	coverage->has_stopped = false;
	coverage->stop_seen_ns = coverage->suspect_until_ns = 0;
}

void infer_from_run_elsewhere(struct model *model, const struct thread *thread)
{
	struct cpu *cpu = &model->cpus[thread->now.cpu];

	if (is_inferring(model) && thread->now.cpu != CPU_NONE)
		infer_stop(model, cpu, cpu->base_since_ns, INT64_MAX);
}

void infer_from_switch_out(struct model *model, struct cpu *cpu, const struct thread *prev)
{
	const struct cpu_coverage *coverage = &cpu->coverage;
	const struct activity *now = &prev->now;
	bool ran_elsewhere = prev->id && now->phase == PHASE_RUNNING;

	if (!is_inferring(model) || cpu_number(model, cpu) == CPU_NONE)
		return;
	if (ran_elsewhere)
		infer_from_run_elsewhere(model, prev);
	if (cpu->current)
		add_span(model, cpu, SPAN_IN_MIDDLE, cpu->base_since_ns, model->now_ns);
	else if (coverage->has_switched || coverage->gap_end_ns)
		return;
	else if (ran_elsewhere || was_seen_off_cpu(now))
		infer_late_start(model, cpu,
				 now->since_ns < coverage->first_ns ? coverage->first_ns :
								      model->now_ns);
	else if (coverage->ran_unseen || (coverage->woken_twice && coverage->woken_twice != prev))
		infer_late_start(model, cpu, coverage->first_ns);
}

bool infer_from_unseen_run(struct model *model, struct thread *thread, uint16_t number,
			   bool is_sure)
{
	const struct activity *now = &thread->now;
	struct cpu *cpu = &model->cpus[number];
	struct cpu_coverage *coverage = &cpu->coverage;

	if (number == CPU_NONE || model->cpus[CPU_NONE].coverage.has_switched)
		return now->has_run;
	if (!coverage->has_switched) {
		coverage->ran_unseen |= was_seen_off_cpu(now) ||
					(coverage->woken_twice && coverage->woken_twice != thread);
		coverage->woken_twice = thread;
		model->coverage.cpu_limit = MAX(model->coverage.cpu_limit, number + 1U);
		return was_seen_off_cpu(now) || coverage->unrecorded_until_ns;
	}
	/* After a gap, the thread may be the one that runs there. */
	if (!cpu->current && !coverage->has_stopped)
		return false;
	if (!is_inferring(model) || now->since_ns < coverage->gap_end_ns)
		return true;
	if (now->queued_ns < coverage->first_ns) {
		infer_late_start(model, cpu, coverage->first_ns);
		return true;
	}
	if (!is_sure && now->has_run) {
		model->coverage.unplaced_ns[0] = model->coverage.unplaced_ns[1];
		model->coverage.unplaced_ns[1] = model->now_ns;
	}
	/* A filter may have kept out the switches of a thread that was never seen in one. */
	is_sure &= now->has_run;
	if (coverage->last_ns < model->now_ns)
		infer_stop(model, cpu, is_sure ? now->since_ns : INT64_MAX, model->now_ns);
	else if (is_sure)
		add_span(model, cpu, SPAN_IN_MIDDLE, now->since_ns, model->now_ns);
	return true;
}

bool has_long_awaited_wakeup(const struct model *model, const struct activity *now)
{
	return now->phase == PHASE_WAITING && now->awaits_wakeup &&
	       model->now_ns - now->queued_ns > STAGGER_LIMIT_NS &&
	       now->since_ns >= model->coverage.gap_end_ns;
}

bool misses_its_wakeup(const struct model *model, const struct activity *now)
{
	const struct coverage *coverage = &model->coverage;

	return has_long_awaited_wakeup(model, now) &&
	       coverage->paired_wakes >= MAX(CONVINCING_PAIRS, coverage->wakings / 2);
}

static void infer_from_open_wait(struct model *model, struct thread *thread)
{
	const struct activity *now = &thread->now;
	struct cpu *cpu = &model->cpus[now->cpu];

	if (now->phase != PHASE_WAITING || now->cpu == CPU_NONE || !is_inferring(model) ||
	    now->since_ns < model->coverage.gap_end_ns || !cpu->coverage.has_switched)
		return;
	/* A CPU is idle with a thread in its queue only while that is throttled. */
	if (now->queued_ns < cpu->coverage.first_ns &&
	    (misses_its_wakeup(model, now) ||
	     cpu->coverage.idle_ns > now->queued_ns + THROTTLE_PERIOD_NS))
		infer_late_start(model, cpu, cpu->coverage.first_ns);
}

/* Events went missing more than once while this CPU was silent, and it never logged again. */
static bool has_likely_stopped(const struct model *model, const struct cpu_coverage *coverage)
{
	return !coverage->has_stopped &&
	       coverage->last_ns + STAGGER_LIMIT_NS < model->coverage.unplaced_ns[0];
}

static void finish_cpu(struct model *model, struct cpu *cpu, bool *some_untraced)
{
	const struct cpu_coverage *coverage = &cpu->coverage;
	const struct survey *survey = &model->survey;
	int64_t stop_ns =
		coverage->has_switched ? survey_cpu_stop(survey, cpu_number(model, cpu)) : 0;

	if (!coverage->has_logged) {
		*some_untraced |= coverage->woken_twice && !coverage->has_stopped;
	} else if (!coverage->has_switched) {
		if (coverage->ran_unseen)
			infer_late_start(model, cpu, coverage->first_ns);
	} else if (coverage->stop_seen_ns && coverage->last_ns > coverage->stop_seen_ns) {
		infer_from_resumption(model, cpu);
	} else if (coverage->stop_seen_ns || has_likely_stopped(model, coverage)) {
		add_span(model, cpu, SPAN_AT_END, coverage->last_ns, survey->end_ns);
	} else if (stop_ns && !coverage->has_stopped) {
		add_span(model, cpu, SPAN_AT_END, stop_ns, survey->end_ns)->is_stated = true;
	}
}

/* Once one CPU is known not to be traced, no other that is silent is taken to be. */
static void add_untraced_cpus(struct model *model)
{
	unsigned cpus = model->survey.cpus;

	for (unsigned number = 0; number < model->coverage.cpu_limit; number++)
		if (model->cpus[number].coverage.woken_twice)
			cpus = MAX(cpus, number + 1);
	foreach_thread (thread, &model->threads) {
		const struct activity *now = &thread->now;

		if (now->phase == PHASE_WAITING && now->cpu != CPU_NONE)
			cpus = MAX(cpus, now->cpu + 1U);
	}
	for (struct cpu *cpu = model->cpus; cpu < model->cpus + cpus; cpu++)
		if (!cpu->coverage.has_logged)
			add_span(model, cpu, SPAN_THROUGHOUT, model->survey.start_ns - 1,
				 model->survey.end_ns);
}

bool infer_finish(struct model *model)
{
	struct trace_facts *facts = &model->facts;
	unsigned cpus = MAX(model->survey.cpu_limit, model->coverage.cpu_limit);
	bool some_untraced = false;

	if (facts->knows_coverage || facts->only_switch_outs)
		return false;
	foreach_thread (thread, &model->threads)
		infer_from_open_wait(model, thread);
	for (struct cpu *cpu = model->cpus; cpu < model->cpus + cpus; cpu++)
		finish_cpu(model, cpu, &some_untraced);
	if (some_untraced)
		add_untraced_cpus(model);
	if (!model->coverage.came_too_late)
		return false;
	gaps_sort(&model->coverage.found);
	facts->unrecorded = model->coverage.found;
	model->coverage.found = (struct gap_list){ 0 };
	return facts->knows_coverage = true;
}
