/* Starts, feeds and ends a pass over the trace. */
#include "model/model.h"

#include "model/coverage.h"

/* A wait may start when its timer was due, and a CPU that is late for one switches little. */
#define SLICES_KEPT_FOR_TIMERS 1024
#define CPUS_SIZE ((CPU_LIMIT + 1) * sizeof(struct cpu))

struct model *model_new(struct event_source *source, const struct model_options *options)
{
	struct model *model = NEW(struct model);

	model->source = source;
	model->options = *options;
	model->names = source->info->names;
	return model;
}

static void free_pass(struct model *model)
{
	holders_free(model->holders);
	trackers_free(model);
	for (unsigned cpu = 0; model->survey.buffers > 1 && cpu <= CPU_LIMIT; cpu++)
		free(model->cpus[cpu].recent);
	free_sparse(model->cpus, CPUS_SIZE);
	free(model->coverage.found.items);
	map_clear(&model->broken_tids);
	model->holders = NULL;
	model->cpus = NULL;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	trace_facts_clear(&model->facts);
	survey_clear(&model->survey);
	threads_clear(&model->threads);
	free(model);
}

void model_begin_pass(struct model *model, struct analysis *analysis)
{
	const struct trace_facts *facts = &model->facts;
	kind_set kinds =
		analysis->kinds | (analysis->observer ? analysis->observer->other_kinds : 0);

	if (analysis_only_lists(analysis)) {
		model->whole_quality = model->quality;
		model->whole_survey = model->survey;
		model->survey = (struct survey){ 0 };
	}
	survey_start(&model->survey);
	threads_restart(&model->threads, model->settled);
	memset(&model->analysis, 0, sizeof(*model) - offsetof(struct model, analysis));
	model->analysis = analysis;
	model->observer = analysis->observer;
	model->followed_states = analysis->observer ? KINDS_OF_STATES : analysis->kinds;
	model->shows_events = analysis->observer && analysis->observer->on_event;
	trackers_begin_pass(model, kinds);
	model->holders = analysis->wants_holders ? NEW(struct holders) : NULL;
	model->cpus = alloc_sparse(CPUS_SIZE);
	model->idle = threads_at(&model->threads, 0);
	model->quality.shifted_states = facts->shifted_states;
	model->quality.filtered = facts->filtered;
	model->quality.only_switch_outs = facts->only_switch_outs;
	coverage_begin(model);
}

/* The log must still answer for every open wait, and for each CPU since its last switch. */
static void compact_holders(struct model *model)
{
	AUTO_FREE ARRAY(int64_t) pins = { 0 };

	ARRAY_PUSH(&pins, model->now_ns);
	foreach_thread (thread, &model->threads) {
		const struct activity *now = &thread->now;

		if (now->phase != PHASE_WAITING && !may_be_waiting(now))
			continue;
		ARRAY_PUSH(&pins, now->since_ns);
		foreach (leg, &now->legs)
			ARRAY_PUSH(&pins, leg->end_ns);
	}
	if (model->analysis->wants_few_flushes &&
	    holders_postpone_compaction(model->holders, pins.count))
		return;
	if (model->analysis->flush)
		model->analysis->flush(model->analysis);
	for (unsigned cpu = 0; cpu < CPU_LIMIT; cpu++)
		if (model->holders->cpus[cpu].count)
			ARRAY_PUSH(&pins, model->cpus[cpu].base_since_ns);
	holders_compact(model->holders, pins.items, pins.count,
			model->options.origin == FROM_TIMER ? SLICES_KEPT_FOR_TIMERS : 0);
}

/* False if the analysis refuses the trace. */
static bool take_events(struct model *model, const struct event *events, size_t count,
			const struct census *census, struct error *err)
{
	struct analysis *analysis = model->analysis;
	bool had_begun = model->survey.start_ns != TIME_NONE;

	survey_add(&model->survey, events, count, census);
	/* Once a second pass is certain, this one need only finish the survey. */
	model->outdated |= (!model->facts.surveyed && model->survey.gaps.count) ||
			   trace_info_only_surveys(model->source->info);
	if (model->outdated)
		return true;
	if (!had_begun && model->survey.start_ns != TIME_NONE) {
		if (analysis->begin &&
		    !analysis->begin(analysis,
				     model->source->info->skipped_from_ns ?: model->survey.start_ns,
				     err))
			return false;
		if (analysis->reset)
			analysis->reset(analysis);
		model->has_begun = true;
	}
	if (model->observer)
		pauses_find_silences(model, events, count);
	if (model->observer && model->shows_events)
		model->observer->on_events(model->observer, events, count);
	follow_batch(model, events, count);
	if (model->holders && holders_want_compaction(model->holders, model->threads.limit))
		compact_holders(model);
	early_stop_consider(model);
	return true;
}

enum feed_result model_feed(struct model *model, const struct feed *feed, struct error *err)
{
	size_t wanted = early_stop_cut(&model->early_stop, feed->events, feed->count);

	model->batch = feed->batch;
	bool ok = take_events(model, feed->events, wanted, feed->census, err);
	model->batch = NULL;
	if (model->options.progress)
		model->options.progress(model->options.owner, feed->progress);
	if (!ok)
		return FEED_FAILED;
	return wanted < feed->count || model->analysis->done ? FEED_ENOUGH : FEED_MORE;
}

/* Perf stops one CPU after another, moving to each in turn. That contradicts nothing. */
static void excuse_stopped_cpus(struct model *model)
{
	for (unsigned number = 0; number < model->survey.cpu_limit; number++) {
		const struct cpu_coverage *cpu = &model->cpus[number].coverage;

		if (model->quality.contradictions && cpu->elsewhere_ns &&
		    cpu->last_ns <= cpu->elsewhere_ns)
			model->quality.contradictions--;
	}
}

void model_end_pass(struct model *model, bool was_read, bool (*has_pid_filter)(struct model *))
{
	struct analysis *analysis = model->analysis;

	survey_finish(&model->survey, model->source->info);
	excuse_stopped_cpus(model);
	if (was_read && !analysis->done)
		model->settled = !trace_facts_learn(model, has_pid_filter);
	if (was_read && model->settled) {
		emit_open_intervals(model);
		coverage_report(model);
		trackers_finish(model);
		model->is_ending = true;
		if (analysis->flush)
			analysis->flush(analysis);
	}
	if (analysis_only_lists(analysis)) {
		survey_clear(&model->survey);
		model->survey = model->whole_survey;
		model->quality = model->whole_quality;
	}
	threads_finish(&model->threads);
	free_pass(model);
}

bool model_has_begun(const struct model *model)
{
	return model->has_begun;
}

bool model_is_ending(const struct model *model)
{
	return model->is_ending;
}

bool model_is_surveyed(const struct model *model)
{
	return model->facts.surveyed;
}

bool model_is_settled(const struct model *model)
{
	return model->settled;
}

unsigned model_jobs(const struct model *model)
{
	return model->options.jobs;
}

struct event_source *model_source(const struct model *model)
{
	return model->source;
}

const struct gap *model_gaps(const struct model *model, size_t *count)
{
	*count = model->facts.gaps.count;
	return model->facts.gaps.items;
}

bool model_pairs_entries(const struct model *model, uint16_t type)
{
	return !map_get(&model->facts.unpaired_types, type);
}

const struct threads *model_threads(const struct model *model)
{
	return &model->threads;
}

const struct survey *model_survey(const struct model *model)
{
	return &model->survey;
}

const struct quality *model_quality(const struct model *model)
{
	return &model->quality;
}

const struct trace_info *model_info(const struct model *model)
{
	return model->source->info;
}

bool model_preempts_softirqs(const struct model *model)
{
	return model->facts.preemptible_softirqs;
}

bool model_has_wakeup_tracer(const struct model *model)
{
	return model->facts.has_wakeup_tracer;
}

int64_t model_now(const struct model *model)
{
	return model->now_ns;
}

const struct holders *model_holders(const struct model *model)
{
	return model->holders;
}
