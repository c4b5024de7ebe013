/*
 * Decides where a pass may stop if its analysis needs nothing after some time.
 *
 * Later events can change what is known of earlier ones: a gap shows only with the event after it,
 * and inferred_gaps.c infers spans that reach back to a CPU's last switch or to the start of an
 * open wait. So the pass goes on until every CPU has switched since that time, and every wait from
 * before it has ended. A trace that has shown any sign of missing events is read whole.
 */
#include "model/coverage.h"

/* Reading fewer takes no time worth saving, and the trace as a whole tells more. */
#define LEAST_SWITCHES 50000
#define LEAST_MARGIN_NS (2 * STAGGER_LIMIT_NS)

static bool seems_whole_so_far(const struct model *model)
{
	const struct survey *survey = &model->survey;

	return model->source->info->intact_cpus && survey->buffers == 1 && !survey->lost_events &&
	       !survey->lost_more && !model->quality.contradictions &&
	       !model->quality.unseen_runs && !model->coverage.found.count &&
	       model->coverage.stop_ns == INT64_MAX && survey_has_wakes(survey);
}

/* It may have lost its oldest events, which some files say only at the end. */
static bool starts_late(const struct model *model, const struct cpu *cpu)
{
	return !model->source->info->skipped_from_ns &&
	       cpu->coverage.first_ns > model->survey.start_ns + STAGGER_LIMIT_NS;
}

static bool every_cpu_covers(const struct model *model, int64_t until_ns)
{
	unsigned cpus =
		MAX(model->survey.cpu_limit, MIN(model->source->info->intact_cpus, CPU_LIMIT));

	for (unsigned number = 0; number < cpus; number++) {
		const struct cpu *cpu = &model->cpus[number];

		if ((number < model->source->info->intact_cpus || cpu->coverage.has_logged) &&
		    (cpu->base_since_ns <= until_ns || starts_late(model, cpu)))
			return false;
	}
	return true;
}

static bool has_open_wait_from(const struct model *model, int64_t until_ns)
{
	foreach_thread (thread, &model->threads) {
		const struct activity *now = &thread->now;

		if ((now->phase == PHASE_WAITING || may_be_waiting(now)) &&
		    now->since_ns <= until_ns)
			return true;
	}
	return false;
}

void early_stop_consider(struct model *model)
{
	struct early_stop *stop = &model->early_stop;
	int64_t until_ns =
		model->analysis->needed_until ? model->analysis->needed_until(model->analysis) : 0;

	if (!until_ns || stop->last_ns || model->facts.surveyed ||
	    model->now_ns - LEAST_MARGIN_NS < until_ns || model->now_ns < stop->next_check_ns ||
	    (model->survey.kind_counts[EVENT_SWITCH] < LEAST_SWITCHES &&
	     !model->source->info->skipped_from_ns))
		return;
	/* A check looks at every thread, so the distance from that time doubles between checks. */
	stop->next_check_ns = add_saturating(model->now_ns, model->now_ns - until_ns);
	if (seems_whole_so_far(model) && every_cpu_covers(model, until_ns) &&
	    !has_open_wait_from(model, until_ns))
		stop->last_ns = model->now_ns;
}

size_t early_stop_cut(const struct early_stop *stop, const struct event *events, size_t count)
{
	for (size_t i = 0; stop->last_ns && i < count; i++)
		if (events[i].type && events[i].time_ns > stop->last_ns)
			return i;
	return count;
}
