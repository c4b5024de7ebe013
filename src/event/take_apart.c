#include "event/catalog.h"
#include "event/task_state.h"

static void set_unless(struct role_values *values, enum role role, int64_t value, int64_t none)
{
	if (value != none)
		role_set(values, role, value);
}

/* The inverse of task_state_of_number(). */
static int64_t number_of_state(unsigned state)
{
	if (state & STATE_PREEMPTED)
		return (state & STATE_UNSURE) ? STATE_UNSURE : STATE_PREEMPTED;
	return state & ~(unsigned)STATE_UNSURE;
}

static void take_switch_apart(const struct event *event, struct role_values *values)
{
	set_unless(values, ROLE_OLD_TID, event->tid, TID_NONE);
	set_unless(values, ROLE_OLD_NAME, event->comm, NAME_NONE);
	set_unless(values, ROLE_OLD_PRIO, event->sched_switch.prev_prio, PRIO_NONE);
	role_set(values, ROLE_STATE, number_of_state(event->sched_switch.prev_state));
	role_set(values, ROLE_TID, event->sched_switch.next_tid);
	set_unless(values, ROLE_PRIO, event->sched_switch.next_prio, PRIO_NONE);
}

void event_take_apart(const struct event *event, struct role_values *values)
{
	enum event_kind kind = event->kind;

	values->present = 0;
	set_unless(values, ROLE_NAME, event->name, NAME_NONE);
	if (kind == EVENT_SWITCH) {
		take_switch_apart(event, values);
	} else if (kind == EVENT_NEW_TASK) {
		role_set(values, ROLE_TID, event->new_task.tid);
		role_set(values, ROLE_NUMBER,
			 event->new_task.shares_process ? CLONE_THREAD_FLAG : 0);
	} else if (kind <= EVENT_THREAD_INFO || kind == EVENT_BLOCKED_REASON) {
		role_set(values, ROLE_TID, event->task.tid);
		role_set(values, ROLE_SUCCESS, 1);
		set_unless(values, ROLE_OLD_TID, event->task.old_tid, TID_NONE);
		set_unless(values, ROLE_PID, kind == EVENT_FORK ? TID_NONE : event->task.pid,
			   TID_NONE);
		set_unless(values, ROLE_PRIO, event->task.prio, PRIO_NONE);
		set_unless(values, ROLE_CPU, event->task.cpu, CPU_NONE);
	} else if (kind <= EVENT_NMI || kind == EVENT_SOFTIRQ_RAISE) {
		role_set(values, ROLE_NUMBER, event->handler.number);
		role_set(values, ROLE_DURATION, event->handler.duration_ns);
	} else if (kind <= EVENT_WORK_EXIT) {
		role_set(values, ROLE_NUMBER, (int64_t)event->timer.id);
		role_set(values, ROLE_DURATION, event->timer.clock_ns);
	} else if (kind <= EVENT_FREQUENCY) {
		role_set(values, ROLE_NUMBER, (uint32_t)event->idle.state);
		role_set(values, ROLE_DURATION, event->idle.detail);
		set_unless(values, ROLE_CPU,
			   event->idle.cpu != CPU_NONE ? event->idle.cpu : event->cpu, CPU_NONE);
	} else if (kind <= EVENT_WAKE_UNLOCK) {
		role_set(values, ROLE_NUMBER, event->device.number);
		role_set(values, ROLE_DURATION, event->device.usage);
		set_unless(values, ROLE_OLD_NAME, event->device.label, NAME_NONE);
	}
}
