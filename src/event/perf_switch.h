/* The records of perf record --switch-events, which stand in for sched_switch if it is absent. */
#pragma once

#include "event/event.h"
#include "event/task_state.h"

struct perf_switch {
	bool is_cpu_wide; /* it names the other thread, and both threads get a record */
	bool leaves;
	bool is_preempted; /* Linux says so since 4.17 */
	int32_t other_tid;
};

/* Completes an event whose header is filled in. False if the other thread's record tells all. */
static inline bool perf_switch_assemble(struct event *event, struct perf_switch record)
{
	if (record.is_cpu_wide && !record.leaves)
		return false;
	event->kind = EVENT_SWITCH;
	event->sched_switch.stack = STACK_NONE;
	event->sched_switch.prev_prio = event->sched_switch.next_prio = PRIO_NONE;
	if (record.leaves) {
		event->sched_switch.next_tid = record.is_cpu_wide ? record.other_tid : TID_NONE;
		event->sched_switch.prev_state =
			record.is_preempted || !event->tid ? 0 : STATE_SLEEPING;
	} else {
		event->sched_switch.next_tid = event->tid;
		event->sched_switch.prev_state = STATE_SLEEPING;
		event->name = event->comm;
		event_set_prev(event, TID_NONE, NAME_NONE);
	}
	return event->tid != TID_NONE || event->sched_switch.next_tid != TID_NONE;
}
