/* Runs passes over the trace, and hands each event to the file that follows its kind. */
#include "model/state.h"

/* A wait may start when its timer was due, and a CPU that is late for one switches little. */
#define SLICES_KEPT_FOR_TIMERS 1024

struct model *model_new(struct event_source *source, const struct model_options *options)
{
	struct model *model = NEW(struct model);

	model->source = source;
	model->options = *options;
	model->names = source->info->names;
	return model;
}

static void end_pass(struct model *model)
{
	holders_free(model->holders);
	handlers_free(model->handlers);
	power_free(model->power);
	calls_free(model->calls);
	for (unsigned cpu = 0; model->survey.buffers > 1 && cpu <= CPU_LIMIT; cpu++)
		free(model->cpus[cpu].recent);
	free(model->cpus);
	free(model->coverage.found.items);
	map_clear(&model->broken_tids);
	map_clear(&model->timer_positions);
	free(model->timer_dues.items);
	map_clear(&model->noted_pids);
	map_clear(&model->noted_names);
	model->holders = NULL;
	model->cpus = NULL;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	foresight_clear(&model->foresight);
	survey_clear(&model->survey);
	threads_clear(&model->threads);
	free(model);
}

static void begin_pass(struct model *model, struct sink *sink)
{
	const struct foresight *foresight = &model->foresight;
	kind_set kinds = sink->kinds | (sink->witness ? sink->witness->other_kinds : 0);

	survey_start(&model->survey);
	threads_restart(&model->threads, model->settled);
	memset(&model->sink, 0, sizeof(*model) - offsetof(struct model, sink));
	model->sink = sink;
	model->witness = sink->witness;
	model->shows_events = sink->witness && sink->witness->event;
	model->calls = (kinds & KINDS_OF_CALLS) ? calls_new() : NULL;
	model->handlers =
		(kinds & (KINDS_OF_IRQS | KINDS_OF_IRQ_DELAYS)) ? handlers_new(model->names) : NULL;
	model->power = (kinds & (KINDS_OF_POWER | KINDS_OF_POWER_DETAILS)) ? power_new() : NULL;
	model->holders = sink->wants_holders ? holders_new() : NULL;
	model->cpus = alloc_zeroed(CPU_LIMIT + 1, sizeof(*model->cpus));
	model->idle = threads_at(&model->threads, 0);
	model->quality.shifted_states = foresight->shifted_states;
	model->quality.filtered = foresight->filtered;
	model->quality.only_switch_outs = foresight->only_switch_outs;
	coverage_begin(model);
}

static void take_note(struct model *model, struct cpu *cpu, const struct event *event)
{
	if (event->kind == EVENT_DETAIL) {
		if (model->detail)
			detail_pool_return(model->source->info->details, model->detail);
		model->detail = event->detail;
	} else if (event->kind == EVENT_THREAD_INFO) {
		follow_thread_info(model, event);
	} else if (event->kind == EVENT_STACK) {
		follow_clue(model, cpu, event);
	} else if (event->kind == EVENT_GRAPH_SWITCH || event->lost.kind == LOSS_USER_SPACE) {
		if (model->calls)
			calls_take_note(model, event);
	} else if (event->lost.kind == LOSS_GAP && event->time_ns == model->now_ns) {
		/* A gap of no length has no time of its own at which to open. */
		forget_cpu(model, cpu, model->now_ns);
	}
}

static void show_to_sink(struct model *model, const struct cpu *cpu, const struct event *event)
{
	const struct thread *thread = cpu->current;
	struct event whole = *event;

	whole.time_ns = model->now_ns;
	if (event->tid != TID_NONE && (!thread || thread->live_tid != event->tid))
		thread = threads_find(&model->threads, event->tid);
	if (thread) {
		whole.tid = thread->live_tid;
		whole.pid = thread->pid != TID_NONE ? thread->pid : event->pid;
		if (!event->comm || (event->kind != EVENT_SWITCH && thread->named))
			whole.comm = thread->comm;
		if (event->kind == EVENT_SWITCH && event->sched_switch.prev_prio == PRIO_NONE)
			whole.sched_switch.prev_prio =
				(int16_t)(thread->id ? thread->prio : PRIO_NICE_0);
	}
	/* Perf's switch records name no thread. */
	if (event->kind == EVENT_SWITCH && !event->name)
		whole.name = name_of_tid(model, event->sched_switch.next_tid);
	if (event->kind == EVENT_SWITCH && !whole.comm)
		whole.comm = name_of_tid(model, whole.tid);
	model->sink->observe(model->sink, &whole, model->detail);
}

/* False if the event is to be passed over. */
static bool admit_unusual(struct model *model, struct cpu *cpu, const struct event *event)
{
	if (!event->type) {
		take_note(model, cpu, event);
		return false;
	}
	if (event->time_ns + DISORDER_TOLERANCE_NS < model->now_ns)
		return false;
	coverage_advance(model, event->time_ns);
	model->now_ns = MAX(model->now_ns, event->time_ns);
	if (model->survey.buffers > 1 && is_duplicate(model, cpu, event))
		return false;
	if (model->sink->observe)
		show_to_sink(model, cpu, event);
	return true;
}

/* All but the scheduler's and threads' own events. */
static void follow_machine(struct model *model, struct cpu *cpu, const struct event *event)
{
	enum event_kind kind = event->kind;

	if (kind <= EVENT_NMI)
		follow_interrupt(model, cpu, event);
	else if (kind <= EVENT_TIMER_EXIT)
		follow_timer(model, cpu, event);
	else if (kind == EVENT_IDLE || kind >= EVENT_BLOCKED_REASON)
		follow_clue(model, cpu, event);
	if (model->handlers && kind <= EVENT_WORK_EXIT && kind != EVENT_TIMER_START)
		follow_handler(model, event);
	if (model->power && kind >= EVENT_IDLE && kind <= EVENT_WAKE_UNLOCK)
		follow_power(model, event);
}

static inline void follow(struct model *model, struct cpu *cpu, const struct event *event)
{
	if (UNLIKELY(model->shows_events) &&
	    (event->kind == EVENT_OTHER || event->kind > EVENT_WAKEUP_NEW))
		model->witness->event(model->witness, event, model->detail);
	if (event->kind >= EVENT_CALL_ENTRY) {
		if (model->calls)
			follow_call(model, event);
	} else if (event->kind >= EVENT_IRQ_ENTRY) {
		follow_machine(model, cpu, event);
	} else if (UNLIKELY(event->kind == EVENT_THREAD_INFO)) {
		follow_thread_info(model, event);
	} else if (UNLIKELY(event->kind == EVENT_NEW_TASK)) {
		if (event->new_task.tid)
			follow_lifecycle(model, cpu, event);
	} else if (event->kind != EVENT_OTHER && event->task.tid) { /* the idle task never waits */
		cpu->scheduler_events++;
		if (event->kind == EVENT_WAKING)
			follow_waking(model, cpu, event);
		else if (event->kind == EVENT_WAKEUP)
			follow_wakeup(model, cpu, event);
		else if (event->kind == EVENT_MIGRATE)
			follow_migrate(model, cpu, event);
		else if (event->kind == EVENT_WAKEUP_NEW)
			follow_wakeup_new(model, cpu, event);
		else
			follow_lifecycle(model, cpu, event);
	}
}

static void follow_batch(struct model *model, const struct event *events, size_t count)
{
	const bool all_unusual = model->survey.buffers > 1 || model->sink->observe;

	for (const struct event *event = events; event < events + count; event++) {
		struct cpu *cpu = &model->cpus[event->cpu];

		if (UNLIKELY(event->time_ns < model->now_ns ||
			     event->time_ns > model->coverage.next_ns || !event->type ||
			     all_unusual)) {
			if (!admit_unusual(model, cpu, event))
				continue;
		} else {
			model->now_ns = event->time_ns;
		}
		if (UNLIKELY(!cpu->coverage.has_logged)) {
			cpu->coverage.has_logged = true;
			cpu->coverage.first_ns = model->now_ns;
		}
		cpu->coverage.last_ns = model->now_ns;
		if (event->kind == EVENT_SWITCH) {
			cpu->scheduler_events++;
			follow_switch(model, cpu, event);
			continue;
		}
		follow(model, cpu, event);
		if (event->kind == EVENT_CALL_ENTRY && model->calls && !all_unusual)
			event = follow_calls_of_thread(model, event + 1, events + count) - 1;
		else if (UNLIKELY(!cpu->current) && event->cpu != CPU_NONE)
			guess_current(model, cpu, event);
		else if (UNLIKELY(event->pid != TID_NONE) && cpu->current &&
			 cpu->current->pid == TID_NONE && cpu->current->live_tid == event->tid)
			cpu->current->pid = event->pid;
	}
}

/* The log must still answer for every open wait, and for each CPU since its last switch. */
static void compact_holders(struct model *model)
{
	ARRAY(int64_t) pins = { 0 };

	if (model->sink->flush)
		model->sink->flush(model->sink);
	ARRAY_PUSH(&pins, model->now_ns);
	for (uint32_t id = 1; id < model->threads.limit; id++) {
		const struct activity *now = &threads_at(&model->threads, id)->now;

		if (now->phase != PHASE_WAITING && !may_be_waiting(now))
			continue;
		ARRAY_PUSH(&pins, now->since_ns);
		for (uint32_t leg = 0; leg < now->leg_count; leg++)
			ARRAY_PUSH(&pins, now->legs[leg].end_ns);
	}
	for (unsigned cpu = 0; cpu < CPU_LIMIT; cpu++)
		if (model->holders->cpus[cpu].count)
			ARRAY_PUSH(&pins, model->cpus[cpu].base_since_ns);
	holders_compact(model->holders, pins.items, pins.count,
			model->options.origin == FROM_TIMER ? SLICES_KEPT_FOR_TIMERS : 0);
	free(pins.items);
}

static bool read_events(struct model *model, struct reader *reader, struct error *err)
{
	struct sink *sink = model->sink;
	const struct event *events;
	bool begun = false;
	size_t count;

	while (!sink->done && (count = reader->next(reader, &events))) {
		survey_add(&model->survey, events, count);
		if (model->options.progress)
			model->options.progress(model->options.owner, reader->progress);
		/* Once a second pass is certain, this one need only finish the survey. */
		model->outdated |= !model->foresight.surveyed && model->survey.gaps.count;
		if (model->outdated)
			continue;
		if (!begun && model->survey.start_ns != TIME_NONE) {
			if (sink->begin && !sink->begin(sink, model->survey.start_ns, err))
				return false;
			begun = true;
		}
		if (model->shows_events)
			model->witness->batch(model->witness, events, count);
		follow_batch(model, events, count);
		if (model->holders && holders_want_compaction(model->holders, model->threads.limit))
			compact_holders(model);
	}
	return true;
}

/* Perf stops one CPU after another, moving to each in turn. That contradicts nothing. */
static void excuse_stopped_cpus(struct model *model)
{
	for (unsigned cpu = 0; cpu < CPU_LIMIT && model->quality.contradictions; cpu++)
		model->quality.contradictions -= model->cpus[cpu].coverage.last_ns <=
							 model->cpus[cpu].coverage.deserted_ns &&
						 model->cpus[cpu].coverage.deserted_ns;
}

static bool run_pass(struct model *model, struct sink *sink, struct error *err)
{
	struct reader *reader;
	bool ok;

	model->source->details_from_ns = sink->details_from_ns - DISORDER_TOLERANCE_NS;
	reader = model->source->read(model->source, sink->wants_details, err);
	if (!reader)
		return false;
	begin_pass(model, sink);
	ok = read_events(model, reader, err);
	reader->close(reader);
	survey_finish(&model->survey, model->source->info);
	excuse_stopped_cpus(model);
	if (ok && !sink->done)
		model->settled = !foresight_learn(model);
	if (ok && model->settled) {
		emit_open_intervals(model);
		coverage_report(model);
		if (model->calls)
			finish_calls(model);
		if (model->power)
			finish_power(model);
		if (sink->flush)
			sink->flush(sink);
	}
	threads_finish(&model->threads);
	end_pass(model);
	return ok;
}

bool model_settle(struct model *model, struct error *err)
{
	struct sink nowhere = { 0 };

	return model->settled || model_run(model, &nowhere, err);
}

bool model_run(struct model *model, struct sink *sink, struct error *err)
{
	if ((sink->wants_processes || sink->observe) && !model_settle(model, err))
		return false;
	do {
		if (!run_pass(model, sink, err))
			return false;
	} while (!model->settled && !sink->done);
	return true;
}

const struct gap *model_gaps(const struct model *model, size_t *count)
{
	*count = model->foresight.gaps.count;
	return model->foresight.gaps.items;
}

bool model_pairs_entries(const struct model *model, uint16_t type)
{
	return !map_get(&model->foresight.unpaired_types, type);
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

int64_t model_now(const struct model *model)
{
	return model->now_ns;
}

const struct holders *model_holders(const struct model *model)
{
	return model->holders;
}
