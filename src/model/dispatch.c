/* Hands each event to the trackers that follow its kind. */
#include "model/sched/sched.h"

static inline void call_handlers(struct model *model, const struct event *event)
{
	for (event_handler **handler = model->handlers[event->kind]; *handler; handler++)
		(*handler)(model, event);
}

/* A record that a reader adds, which is not an event of the trace. */
static void take_note(struct model *model, struct cpu *cpu, const struct event *event)
{
	if (event->kind == EVENT_DETAIL) {
		if (model->detail)
			detail_pool_return(model->source->info->details, model->detail);
		model->detail = event->detail;
	} else if (event->kind == EVENT_LOST && event->lost.kind == LOSS_GAP &&
		   event->time_ns == model->now_ns) {
		/* A gap of no length has no time of its own at which to open. */
		forget_cpu(model, cpu, model->now_ns);
	}
	call_handlers(model, event);
}

static void show_event(struct model *model, const struct cpu *cpu, const struct event *event)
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
			whole.comm = thread->logged_comm ?: thread->comm;
		if (event->kind == EVENT_SWITCH && event->sched_switch.prev_prio == PRIO_NONE)
			whole.sched_switch.prev_prio =
				(int16_t)(thread->id ? thread->prio : PRIO_NICE_0);
	}
	/* If no tracker is on that would make the thread, only a note has its name. */
	if (!thread && !whole.comm)
		whole.comm = name_of_process(model, whole.tid);
	/* Perf's switch records name no thread. */
	if (event->kind == EVENT_SWITCH && !event->name)
		whole.name = name_of_tid(model, event->sched_switch.next_tid);
	if (event->kind == EVENT_SWITCH && !whole.comm)
		whole.comm = name_of_tid(model, whole.tid);
	model->analysis->add_event(
		model->analysis,
		&(struct described_event){ model->source->info, &whole,
					   event_is_whole(event) &&
							   !model->analysis->wants_all_details ?
						   NULL :
						   model->detail });
}

/* False if the event is to be passed over. */
NOINLINE static bool admit_unusual(struct model *model, struct cpu *cpu, const struct event *event)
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
	if (model->analysis->add_event)
		show_event(model, cpu, event);
	return !model->facts.has_wakeup_tracer || wakeup_tracer_admits(model, cpu, event);
}

/* Most events are switches and wakes, so those are not called through the table. */
static inline void follow(struct model *model, struct cpu *cpu, const struct event *event)
{
	if (event->kind == EVENT_WAKING) {
		if (count_scheduler_event(cpu, event))
			follow_waking(model, cpu, event);
	} else if (event->kind == EVENT_WAKEUP) {
		if (count_scheduler_event(cpu, event))
			follow_wakeup(model, cpu, event);
	} else {
		if (UNLIKELY(model->shows_events) && event->kind != EVENT_WAKEUP_NEW)
			model->observer->on_event(model->observer, event, model->detail);
		call_handlers(model, event);
	}
}

/* An event up to this time, if it is in order, needs nothing but to be followed. */
static int64_t plain_until(const struct model *model)
{
	return model->survey.buffers > 1 || model->analysis->add_event ||
			       model->facts.has_wakeup_tracer ?
		       -1 :
		       model->coverage.next_ns;
}

NOINLINE void follow_batch(struct model *model, const struct event *events, size_t count)
{
	int64_t plain_until_ns = plain_until(model);

	for (const struct event *event = events; event < events + count; event++) {
		struct cpu *cpu = &model->cpus[event->cpu];

		if (UNLIKELY(event->time_ns < model->now_ns) ||
		    UNLIKELY(event->time_ns > plain_until_ns) || UNLIKELY(!event->type)) {
			bool is_admitted = admit_unusual(model, cpu, event);

			plain_until_ns = plain_until(model);
			if (!is_admitted)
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
			struct thread *prev = follow_switch(model, cpu, event);
			if (UNLIKELY(event->sched_switch.stack))
				follow_stack_of_switch(model, event, prev);
			continue;
		}
		follow(model, cpu, event);
		if (event->kind == EVENT_CALL_ENTRY && model->tracker_states[TRACKER_call] &&
		    plain_until_ns >= 0)
			event = follow_calls_of_thread(model, event + 1, events + count) - 1;
		else if (UNLIKELY(!cpu->current) && event->cpu != CPU_NONE)
			guess_current(model, cpu, event);
		else if (UNLIKELY(event->pid != TID_NONE) && cpu->current &&
			 cpu->current->pid == TID_NONE && cpu->current->live_tid == event->tid)
			cpu->current->pid = event->pid;
	}
}
