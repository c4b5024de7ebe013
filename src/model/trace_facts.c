/* Decides, after a pass, whether it showed something that the pass itself should have known. */
#include "model/coverage.h"
#include "model/model.h"

/* Fewer than these may be chance. */
#define UNPAIRED_ENTRY_MINIMUM 3
#define FILTER_CONTRADICTION_MINIMUM 3

/* Perf cannot record irq_work_exit, and a user may enable an entry without its exit. */
static bool learn_unpaired_entries(struct model *model)
{
	struct names *types = model->source->info->types;
	name_id limit = MIN(names_limit(types), TYPE_LIMIT);
	SCOPED(text) exit_name = { 0 };
	bool any = false;

	for (name_id type = 1; type < limit; type++) {
		struct span name = span_of(names_text(types, type));

		if (model->survey.type_counts[type] < UNPAIRED_ENTRY_MINIMUM ||
		    !span_ends(name, "_entry") || !catalog_named(name))
			continue;
		exit_name.count = 0;
		text_printf(&exit_name, "%.*sexit", (int)(span_length(name) - strlen("entry")),
			    name.start);
		if (!survey_count_of(&model->survey, model->source->info, exit_name.items)) {
			map_put(&model->facts.unpaired_types, type, 1);
			any = true;
		}
	}
	return any;
}

static bool learn_survey(struct model *model)
{
	struct trace_facts *facts = &model->facts;

	facts->surveyed = true;
	facts->has_wakings = survey_has(&model->survey, EVENT_WAKING);
	foreach (gap, &model->survey.gaps)
		ARRAY_PUSH(&facts->gaps, *gap);
	facts->has_wakeup_tracer =
		survey_count_of(&model->survey, model->source->info, "wakeup") &&
		survey_count_of(&model->survey, model->source->info, "context_switch");
	return learn_unpaired_entries(model) || facts->gaps.count || facts->has_wakeup_tracer;
}

/* The idle task always leaves runnable, which gives the shifted encoding away. */
static bool learn_shifted_states(struct model *model)
{
	if (model->facts.shifted_states || model->idle_sleeps * 2 <= model->idle_switch_outs)
		return false;
	return model->facts.shifted_states = true;
}

static bool is_whole(const struct model *model, int32_t tid)
{
	return tid && !map_get(&model->broken_tids, (uint32_t)tid);
}

/* Under a pid filter, every switch has on one side a thread with no missing sched_switch. */
bool model_fits_pid_filter(const struct model *model, const struct event *events, size_t count)
{
	for (const struct event *event = events; event < events + count; event++)
		if (event->kind == EVENT_SWITCH && !is_whole(model, event->tid) &&
		    !is_whole(model, event->sched_switch.next_tid))
			return false;
	return true;
}

static bool learn_pid_filter(struct model *model, bool (*has_pid_filter)(struct model *))
{
	struct trace_facts *facts = &model->facts;

	if (facts->filter_tested || model->quality.contradictions < FILTER_CONTRADICTION_MINIMUM)
		return false;
	facts->filter_tested = true;
	facts->filtered = has_pid_filter(model);
	if (facts->filtered) {
		facts->partly_traced_tids = model->broken_tids;
		model->broken_tids = (struct map){ 0 };
	}
	return facts->filtered;
}

static bool has_many_contradictions(const struct model *model, uint64_t one_switch_in)
{
	return model->quality.contradictions >= FILTER_CONTRADICTION_MINIMUM &&
	       model->quality.contradictions * one_switch_in >=
		       model->survey.kind_counts[EVENT_SWITCH];
}

/* Perf, told to follow some threads, sees them leave a CPU but not arrive, and never sees idle. */
static bool learn_only_switch_outs(struct model *model)
{
	struct trace_facts *facts = &model->facts;

	if (facts->filtered || model->idle_switch_outs ||
	    !(has_many_contradictions(model, 4) || model->source->info->some_threads_only))
		return false;
	foreach_thread (thread, &model->threads)
		if (!thread->now.has_left)
			map_put(&facts->partly_traced_tids, (uint32_t)thread->tid, 1);
	facts->filtered = facts->only_switch_outs = facts->filter_tested = true;
	return true;
}

/* Copies of the same switches that are on different clocks contradict each other throughout. */
static bool learn_unmergeable_buffers(struct model *model)
{
	if (model->facts.has_unmergeable_buffers || !model->has_merged_switches ||
	    !(model->source->info->has_mixed_clocks || has_many_contradictions(model, 16)))
		return false;
	model->facts.filter_tested = model->facts.filtered;
	return model->facts.has_unmergeable_buffers = true;
}

bool trace_facts_learn(struct model *model, bool (*has_pid_filter)(struct model *))
{
	if (!model->facts.surveyed && learn_survey(model))
		return true;
	return model->outdated || learn_shifted_states(model) || learn_only_switch_outs(model) ||
	       learn_pid_filter(model, has_pid_filter) || learn_unmergeable_buffers(model) ||
	       infer_finish(model);
}

void trace_facts_clear(struct trace_facts *facts)
{
	free(facts->gaps.items);
	free(facts->unrecorded.items);
	map_clear(&facts->unpaired_types);
	map_clear(&facts->partly_traced_tids);
}
