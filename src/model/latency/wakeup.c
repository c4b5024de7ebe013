/*
 * The wakeup, wakeup_rt and wakeup_dl tracers log their worst wait in a "+" line and a "==>" line,
 * which are read as a wake and a switch. The scheduler's own events may tell of the same two.
 */
#include "model/sched/sched.h"

struct wakeup {
	uint16_t wake_type;
	uint16_t switch_type;
	int32_t awaited_tid; /* between the two lines */
	int64_t woken_ns;
};

bool wakeup_tracer_admits(struct model *model, const struct cpu *cpu, const struct event *event)
{
	struct wakeup *own = tracker_state(model, TRACKER_wakeup);

	if (!own->switch_type) {
		own->wake_type = trace_info_type(model->source->info, span_of("wakeup"));
		own->switch_type = trace_info_type(model->source->info, span_of("context_switch"));
	}
	if (event->kind == EVENT_WAKEUP && event->type == own->wake_type) {
		const struct thread *thread = threads_find(&model->threads, event->task.tid);

		own->awaited_tid = event->task.tid;
		own->woken_ns = model->now_ns;
		return !thread || thread->now.phase != PHASE_WAITING || thread->now.awaits_wakeup;
	}
	if (event->kind == EVENT_WAKEUP)
		return event->task.tid != own->awaited_tid;
	if (event->kind != EVENT_SWITCH)
		return true;
	if (event->type == own->switch_type) {
		const struct thread *thread = threads_find(&model->threads, own->awaited_tid);

		if (thread && thread->id && own->awaited_tid == event->sched_switch.next_tid &&
		    model->now_ns > own->woken_ns)
			tell_clue(model,
				  &(struct clue){ CLUE_TRACER_SAMPLE, thread->id, model->now_ns,
						  event->cpu, SAMPLE_OF_WAKEUP,
						  .length_ns = model->now_ns - own->woken_ns });
		own->awaited_tid = 0;
		return true;
	}
	int32_t next_tid = event->sched_switch.next_tid;
	if (next_tid <= 0 ||
	    (next_tid != own->awaited_tid && (!cpu->current || cpu->current->live_tid != next_tid)))
		return true;
	/* It has whole names, which the tracer's line lacks. */
	if (event->tid > 0)
		named_thread(model, event->tid, event->comm);
	named_thread(model, next_tid, event->name);
	return false;
}

/* Each line has the priority and state of the thread that logs it, and then those of the other. */
#define FIRST_THREAD "{old_tid}:{old_prio}:"

static const struct catalog_entry events[] = {
	{ "wakeup", EVENT_WAKEUP, PAYLOAD_TASK,
	  .fields = { { ROLE_TID, "next_pid" },
		      { ROLE_PRIO, "next_prio" },
		      { ROLE_CPU, "next_cpu" } },
	  .wordings = { "{text} + [{cpu}] {tid}:{prio}:{text} {name}$",
			"{text} ==+ {tid}:{prio}:{text} [{cpu}]",
			"comm={name} pid={tid} prio={prio} {text}target_cpu={cpu}",
			"{text}next_pid={tid} next_cpu={cpu} {text}next_prio={prio}" } },
	{ "context_switch", EVENT_SWITCH, PAYLOAD_SWITCH,
	  .fields = { { ROLE_OLD_TID, "prev_pid" },
		      { ROLE_OLD_PRIO, "prev_prio" },
		      { ROLE_STATE, "prev_state" },
		      { ROLE_TID, "next_pid" },
		      { ROLE_PRIO, "next_prio" } },
	  .wordings = { FIRST_THREAD "{state} ==> [{int}] {tid}:{prio}:{text} {name}$",
			FIRST_THREAD "{state} {text}==> {tid}:{prio}:{text}",
			"prev_comm={old_name} prev_pid={old_tid} prev_prio={old_prio} "
			"prev_state={state} ==> next_comm={name} next_pid={tid} next_prio={prio}",
			"prev_pid={old_tid} next_pid={tid} {text}prev_prio={old_prio} "
			"prev_state={state} next_prio={prio}",
			/* What `events` prints for a thread's own switch, as uftrace has them. */
			"out={number} preempted={duration}$" } },
};

const struct tracker wakeup_tracker = { events, COUNT_OF(events),
					.state_size = sizeof(struct wakeup) };
