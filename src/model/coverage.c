#include "model/coverage.h"

/* Too short, in practice, to move to another CPU, run there and come back. */
#define ROUND_TRIP_NS (10 * NS_PER_US)

static int64_t start_at(const struct gap_list *gaps, size_t place)
{
	return place < gaps->count ? gaps->items[place].start_ns : INT64_MAX;
}

static void schedule_next(struct model *model)
{
	model->coverage.next_ns =
		MIN(start_at(&model->facts.gaps, model->coverage.next_gap),
		    start_at(&model->facts.unrecorded, model->coverage.next_span));
}

void coverage_begin(struct model *model)
{
	model->coverage.stop_ns = INT64_MAX;
	schedule_next(model);
}

static void stop_cpu(struct model *model, uint16_t cpu, int64_t time_ns)
{
	model->cpus[cpu].coverage.has_stopped = true;
	model->coverage.stop_ns = MIN(model->coverage.stop_ns, time_ns);
	model->coverage.doubt_until_ns = INT64_MAX;
}

static void open_gap(struct model *model, const struct gap *gap)
{
	struct coverage *coverage = &model->coverage;
	struct cpu *cpu = &model->cpus[gap->cpu];

	if (gap->kind == LOSS_USER_SPACE)
		return;
	forget_cpu(model, cpu, MAX(gap->start_ns, model->now_ns));
	cpu->coverage.gap_end_ns = MAX(cpu->coverage.gap_end_ns, gap->end_ns);
	if (gap->kind == LOSS_CUT) {
		stop_cpu(model, gap->cpu, gap->start_ns);
		coverage->is_cut = true;
	} else {
		coverage->gap_end_ns = MAX(coverage->gap_end_ns, gap->end_ns);
	}
}

static bool is_long(const struct gap *span)
{
	return span->end_ns - span->start_ns > STAGGER_LIMIT_NS;
}

void coverage_open_span(struct model *model, const struct gap *span)
{
	struct cpu_coverage *cpu = &model->cpus[span->cpu].coverage;
	struct coverage *coverage = &model->coverage;
	int64_t end_ns = span->place == SPAN_THROUGHOUT ? INT64_MAX : span->end_ns;

	if (span->place == SPAN_AT_END) {
		stop_cpu(model, span->cpu, span->start_ns);
		coverage->is_cut |= is_long(span) && !span->is_stated;
		return;
	}
	model->quality.untraced_cpus += span->place == SPAN_THROUGHOUT;
	cpu->doubt = span->place == SPAN_AT_START ? DOUBT_NOT_STARTED : DOUBT_MISSING;
	cpu->unrecorded_until_ns = MAX(cpu->unrecorded_until_ns, end_ns);
	cpu->gap_end_ns = MAX(cpu->gap_end_ns, end_ns);
	coverage->doubt_until_ns = MAX(coverage->doubt_until_ns, end_ns);
	if (!is_long(span) && span->place != SPAN_THROUGHOUT)
		return;
	if (end_ns > coverage->blind_until_ns)
		coverage->blind_doubt = cpu->doubt;
	coverage->blind_until_ns = MAX(coverage->blind_until_ns, end_ns);
	/* A CPU that was left out on purpose is seldom one that a traced thread uses. */
	if (span->place == SPAN_AT_START)
		coverage->strict_until_ns = MAX(coverage->strict_until_ns, end_ns);
}

void coverage_advance(struct model *model, int64_t time_ns)
{
	const struct trace_facts *facts = &model->facts;
	struct coverage *coverage = &model->coverage;

	for (; coverage->next_ns < time_ns; schedule_next(model)) {
		if (start_at(&facts->gaps, coverage->next_gap) == coverage->next_ns)
			open_gap(model, &facts->gaps.items[coverage->next_gap++]);
		else
			coverage_open_span(model, &facts->unrecorded.items[coverage->next_span++]);
	}
}

static enum doubt doubt_of_cpu(const struct model *model, uint16_t cpu, int64_t since_ns)
{
	const struct cpu_coverage *coverage = &model->cpus[cpu].coverage;

	if (since_ns < coverage->unrecorded_until_ns)
		return coverage->doubt;
	return coverage->has_stopped ? DOUBT_STOPPED : DOUBT_NONE;
}

void doubt_queue(const struct model *model, struct activity *now, uint16_t cpu)
{
	now->doubt = (uint8_t)MAX(now->doubt, doubt_of_cpu(model, cpu, now->since_ns));
}

void note_unseen_run(const struct model *model, struct activity *now, uint16_t cpu)
{
	doubt_queue(model, now, cpu);
	if (doubt_of_cpu(model, cpu, now->since_ns) == DOUBT_NOT_STARTED)
		now->over_by_ns = MIN(model->cpus[cpu].coverage.unrecorded_until_ns, model->now_ns);
}

void doubt_other_cpus(const struct model *model, struct activity *now)
{
	if (now->since_ns < model->coverage.blind_until_ns)
		now->doubt = MAX(now->doubt, model->coverage.blind_doubt);
	else if (model->coverage.is_cut)
		now->doubt = MAX(now->doubt, DOUBT_STOPPED);
}

/* Its first migration may be the one that pinned it. */
static bool seems_pinned(const struct activity *now)
{
	return now->moves <= 1 && now->runs_here >= RUNS_OF_A_PINNED_THREAD;
}

static bool is_strict(const struct model *model, const struct activity *now)
{
	return model->coverage.is_cut || now->since_ns < model->coverage.strict_until_ns;
}

/* A CPU that was not recorded may have pulled the thread away, run it and put it back. */
void doubt_switch_in(const struct model *model, struct activity *now, uint16_t cpu)
{
	doubt_queue(model, now, now->cpu);
	doubt_queue(model, now, cpu);
	if (now->cpu != cpu || (now->moves > 1 && now->since_ns < model->cpus[cpu].base_since_ns) ||
	    (is_strict(model, now) && model->now_ns - now->since_ns >= ROUND_TRIP_NS &&
	     !seems_pinned(now)))
		doubt_other_cpus(model, now);
}

void doubt_open_wait(const struct model *model, struct activity *now)
{
	doubt_queue(model, now, now->cpu);
	if (!seems_pinned(now))
		doubt_other_cpus(model, now);
	/* Its CPU has since been idle, so it was over before that CPU's recording began. */
	if (model->cpus[now->cpu].coverage.idle_ns >
	    model->cpus[now->cpu].coverage.unrecorded_until_ns)
		note_unseen_run(model, now, now->cpu);
}

static bool was_never_queued(const struct model *model, const struct activity *now)
{
	return model->source->info->may_stop_silently && misses_its_wakeup(model, now);
}

void stop_unanswering_cpus(struct model *model)
{
	foreach_thread (thread, &model->threads) {
		const struct activity *now = &thread->now;
		const struct cpu_coverage *cpu = &model->cpus[now->cpu].coverage;

		if (was_never_queued(model, now) && cpu->has_logged &&
		    cpu->last_ns <= now->queued_ns)
			stop_cpu(model, now->cpu, cpu->last_ns);
	}
}

bool has_run_before_idle(const struct model *model, const struct activity *now)
{
	return was_never_queued(model, now) &&
	       model->cpus[now->cpu].coverage.idle_ns > now->queued_ns + STAGGER_LIMIT_NS;
}

int64_t coverage_known_until(const struct model *model, int64_t since_ns)
{
	const struct gap_list *lists[] = { &model->facts.gaps, &model->facts.unrecorded,
					   &model->coverage.found };
	int64_t until_ns = model->coverage.stop_ns;

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		foreach (gap, lists[i])
			if (gap->end_ns > since_ns && gap->kind != LOSS_USER_SPACE)
				until_ns = MIN(until_ns, gap->start_ns);
	return until_ns;
}

bool sleep_is_in_doubt(const struct model *model, const struct activity *now)
{
	return now->since_ns < model->coverage.gap_end_ns ||
	       (UNLIKELY(now->since_ns < model->coverage.doubt_until_ns) &&
		(is_strict(model, now) || doubt_of_cpu(model, now->cpu, now->since_ns)));
}

static void end_range(struct model *model, struct unmeasured *range)
{
	if (range->is_many)
		model->analysis->add_unmeasured(model->analysis, range);
	range->is_many = false;
}

/* Gaps that overlap can together hide an interval that is longer than any one of them. */
static void add_to_range(struct model *model, struct unmeasured *range, int64_t start_ns,
			 int64_t end_ns, bool is_unbounded)
{
	struct interval *within = &range->within;

	if (start_ns > within->end_ns)
		end_range(model, range);
	if (!range->is_many)
		*range = (struct unmeasured){ interval_of_nobody(KIND_COUNT, NAME_NONE, CPU_NONE,
								 start_ns, end_ns),
					      0, true };
	within->end_ns = MAX(within->end_ns, end_ns);
	range->longest_ns =
		is_unbounded ? TIME_LIMIT : MAX(range->longest_ns, interval_length(within));
}

void coverage_report(struct model *model)
{
	struct unmeasured range = { 0 };

	if (!model->analysis->add_unmeasured)
		return;
	/* Events that were lost at either end of the trace may reach any distance beyond it. */
	foreach (gap, &model->survey.gaps)
		if (gap->kind != LOSS_USER_SPACE || (model->analysis->kinds & KINDS_OF_CALLS))
			add_to_range(model, &range, gap->start_ns - gap->is_at_start, gap->end_ns,
				     gap->is_at_start || gap->end_ns >= model->survey.end_ns);
	end_range(model, &range);
	/* A short span at either end is taken to lie outside the recording. */
	foreach (span, &model->facts.unrecorded)
		if (span->place == SPAN_IN_MIDDLE ||
		    (span->place != SPAN_THROUGHOUT && is_long(span) && !span->is_stated))
			add_to_range(model, &range, span->start_ns, span->end_ns, false);
	end_range(model, &range);
}
