/* Moves the values of an event's fields into its record, and back. */
#include "event/catalog.h"
#include "event/task_state.h"

static void assemble_task(struct event *event, const struct role_values *values)
{
	/* Some kernels after 6.12 log a rename without a pid. */
	event->task.tid = tid_checked(role_get(values, ROLE_TID, event->tid));
	event->task.old_tid = tid_checked(role_get(values, ROLE_OLD_TID, TID_NONE));
	event->task.pid = tid_checked(role_get(values, ROLE_PID, TID_NONE));
	event->task.prio = prio_checked(role_get(values, ROLE_PRIO, PRIO_NONE));
	event->task.cpu = cpu_checked(role_get(values, ROLE_CPU, CPU_NONE));
	/* Before 4.3, a wake that found its thread running was logged with success=0. */
	if (event->task.tid == TID_NONE || !role_get(values, ROLE_SUCCESS, 1))
		event->kind = EVENT_OTHER;
}

static void assemble_switch(struct event *event, const struct role_values *values)
{
	int32_t prev_tid = tid_checked(role_get(values, ROLE_OLD_TID, TID_NONE));

	event_set_prev(event, prev_tid, (name_id)role_get(values, ROLE_OLD_NAME, NAME_NONE));
	event->sched_switch.prev_prio = prio_checked(role_get(values, ROLE_OLD_PRIO, PRIO_NONE));
	event->sched_switch.prev_state = (uint16_t)role_get(values, ROLE_STATE, STATE_SLEEPING);
	event->sched_switch.stack = STACK_NONE;
	event->sched_switch.next_tid = tid_checked(values->of[ROLE_TID]);
	event->sched_switch.next_prio = prio_checked(role_get(values, ROLE_PRIO, PRIO_NONE));
	if (event->sched_switch.next_tid == TID_NONE && prev_tid == TID_NONE)
		event->kind = EVENT_OTHER;
}

static void assemble_call(struct event *event, const struct role_values *values)
{
	uint64_t duration = (uint64_t)role_get(values, ROLE_DURATION, -1) -
			    (uint64_t)role_get(values, ROLE_SINCE, 0);
	int64_t depth = role_get(values, ROLE_NUMBER, DEPTH_NONE);

	event->call.duration_ns = duration <= TIME_LIMIT ? (int64_t)duration : TIME_NONE;
	event->call.identity = 0;
	event->call.depth = depth >= 0 && depth < INT32_MAX ? (int32_t)depth : DEPTH_NONE;
}

static void assemble_timer_start(struct event *event, const struct role_values *values)
{
	event->timer.id = (uint64_t)role_get(values, ROLE_NUMBER, 0);
	event->timer.clock_ns = role_get(values, ROLE_DURATION, 0);
	wide_int slack_ns = (wide_int)role_get(values, ROLE_SINCE, 0) - event->timer.clock_ns;
	event->slack_us = (uint32_t)MIN(MAX(slack_ns / NS_PER_US, 0), UINT32_MAX);
}

static void assemble_resource(struct event *event, const struct role_values *values)
{
	event->resource.id = (uint64_t)role_get(values, ROLE_NUMBER, 0);
	event->resource.amount = (int32_t)role_get(values, ROLE_DURATION, 0);
	event->resource.code =
		(uint32_t)role_get(values, ROLE_DEVICE, role_get(values, ROLE_CODE, 0)) |
		(uint32_t)role_get(values, ROLE_MAJOR, 0) << DEVICE_MINOR_BITS;
}

static void assemble_syscall(struct event *event, const struct role_values *values)
{
	uint64_t number = (uint64_t)role_get(values, ROLE_SINCE, -1);

	event->syscall.address = (uint64_t)role_get(values, ROLE_NUMBER, 0);
	event->syscall.command = (uint16_t)role_get(values, ROLE_CODE, -1);
	event->syscall.value = (uint32_t)role_get(values, ROLE_DURATION, 0);
	event->syscall.number = (uint16_t)MIN(number, UINT16_MAX);
}

static void assemble_transaction(struct event *event, const struct role_values *values)
{
	event->transaction.id = (int32_t)role_get(values, ROLE_NUMBER, 0);
	event->transaction.to_pid = tid_checked(role_get(values, ROLE_PID, 0));
	event->transaction.to_tid = tid_checked(role_get(values, ROLE_TID, 0));
	event->transaction.is_reply = role_get(values, ROLE_SUCCESS, 0);
	event->transaction.is_one_way = role_get(values, ROLE_CODE, 0) & 1;
}

static uint32_t count_in(const struct role_values *values, enum role role, uint32_t most)
{
	uint64_t count = (uint64_t)role_get(values, role, 0);

	return (uint32_t)MIN(count, most);
}

static const enum role roles_of_noise_sources[NOISE_SOURCE_COUNT] = { ROLE_NUMBER, ROLE_TID,
								      ROLE_CPU, ROLE_PRIO };

static void assemble_noise_period(struct event *event, const struct role_values *values)
{
	event->noise_period.total_us = count_in(values, ROLE_DURATION, UINT32_MAX);
	event->noise_period.longest_us = count_in(values, ROLE_SINCE, UINT32_MAX);
	for (size_t source = 0; source < NOISE_SOURCE_COUNT; source++) {
		uint32_t count =
			count_in(values, roles_of_noise_sources[source], UINT16_MAX) +
			(source == NOISE_OF_IRQS ? count_in(values, ROLE_PID, UINT16_MAX) : 0);

		event->noise_period.counts[source] = (uint16_t)MIN(count, UINT16_MAX);
	}
}

static void assemble_noise(struct event *event, const struct role_values *values)
{
	event->noise.duration_ns = time_clamped(role_get(values, ROLE_DURATION, 0));
	event->noise.number = (int32_t)role_get(values, ROLE_NUMBER, 0);
	event->noise.code =
		(uint32_t)role_get(values, ROLE_OLD_NAME, role_get(values, ROLE_CODE, 0));
}

static void assemble_device(struct event *event, const struct role_values *values)
{
	event->device.number = (int32_t)role_get(values, ROLE_NUMBER, 0);
	event->device.usage = (int32_t)role_get(values, ROLE_DURATION, 0);
	event->device.label = (name_id)role_get(values, ROLE_OLD_NAME, NAME_NONE);
}

/* A thread's own switch, as uftrace has it, names no other thread. */
static inline void assemble_any_switch(struct event *event, const struct role_values *values)
{
	if (!UNLIKELY(values->present & ROLE_BIT(ROLE_NUMBER))) {
		assemble_switch(event, values);
		return;
	}
	event->kind = EVENT_THREAD_SWITCH;
	event->thread_switch.leaves = values->of[ROLE_NUMBER];
	event->thread_switch.is_preempted = role_get(values, ROLE_DURATION, 0);
}

void event_assemble(struct event *event, const struct meaning *meaning,
		    const struct role_values *values)
{
	const struct catalog_entry *entry = meaning->entry;

	event->kind = (uint8_t)meaning->kind;
	event->name = (name_id)role_get(values, ROLE_NAME, meaning->name);
	if (meaning->kind == EVENT_OTHER)
		return;
	switch (entry->payload) {
	case PAYLOAD_SWITCH:
		assemble_any_switch(event, values);
		return;
	case PAYLOAD_TASK:
		assemble_task(event, values);
		break;
	case PAYLOAD_NEW_TASK:
		event->new_task.tid = tid_checked(values->of[ROLE_TID]);
		event->new_task.shares_process = values->of[ROLE_NUMBER] & CLONE_THREAD_FLAG;
		if (event->new_task.tid == TID_NONE)
			event->kind = EVENT_OTHER;
		break;
	case PAYLOAD_NUMBERS:
		event->numbers.first = role_get(values, ROLE_NUMBER, 0);
		event->numbers.second = role_get(values, ROLE_DURATION, 0);
		break;
	case PAYLOAD_HANDLER:
		event->handler.number = (int32_t)role_get(values, ROLE_NUMBER, -1);
		event->handler.duration_ns = time_clamped(role_get(values, ROLE_DURATION, 0));
		break;
	case PAYLOAD_IDLE:
		event->idle.state = (int32_t)role_get(values, ROLE_NUMBER, -1);
		event->idle.detail = (int32_t)role_get(values, ROLE_DURATION, 0);
		event->idle.cpu = cpu_checked(role_get(values, ROLE_CPU, CPU_NONE));
		break;
	case PAYLOAD_DEVICE:
		assemble_device(event, values);
		break;
	case PAYLOAD_CALL:
		assemble_call(event, values);
		break;
	case PAYLOAD_TIMER_START:
		assemble_timer_start(event, values);
		break;
	case PAYLOAD_RESOURCE:
		assemble_resource(event, values);
		break;
	case PAYLOAD_SYSCALL:
		assemble_syscall(event, values);
		break;
	case PAYLOAD_TRANSACTION:
		assemble_transaction(event, values);
		break;
	case PAYLOAD_NOISE:
		assemble_noise(event, values);
		break;
	case PAYLOAD_NOISE_PERIOD:
		assemble_noise_period(event, values);
		break;
	case PAYLOAD_MARKER:
		event->kind = EVENT_OTHER;
		break;
	case PAYLOAD_NAME_ONLY:
		break;
	}
	if (UNLIKELY(entry->accepts) && !entry->accepts(event, values)) {
		event->kind = EVENT_OTHER;
		/* The payload may have used its place. */
		event->name = (name_id)role_get(values, ROLE_NAME, meaning->name);
	}
}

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

static void take_task_apart(const struct event *event, struct role_values *values)
{
	role_set(values, ROLE_TID, event->task.tid);
	role_set(values, ROLE_SUCCESS, 1);
	set_unless(values, ROLE_OLD_TID, event->task.old_tid, TID_NONE);
	set_unless(values, ROLE_PID, event->kind == EVENT_FORK ? TID_NONE : event->task.pid,
		   TID_NONE);
	set_unless(values, ROLE_PRIO, event->task.prio, PRIO_NONE);
	set_unless(values, ROLE_CPU, event->task.cpu, CPU_NONE);
}

static void take_transaction_apart(const struct event *event, struct role_values *values)
{
	role_set(values, ROLE_NUMBER, event->transaction.id);
	role_set(values, ROLE_PID, event->transaction.to_pid);
	role_set(values, ROLE_TID, event->transaction.to_tid);
	role_set(values, ROLE_SUCCESS, event->transaction.is_reply);
	role_set(values, ROLE_CODE, event->transaction.is_one_way);
}

static void take_noise_period_apart(const struct event *event, struct role_values *values)
{
	role_set(values, ROLE_DURATION, event->noise_period.total_us);
	role_set(values, ROLE_SINCE, event->noise_period.longest_us);
	role_set(values, ROLE_PID, 0);
	for (size_t source = 0; source < NOISE_SOURCE_COUNT; source++)
		role_set(values, roles_of_noise_sources[source],
			 event->noise_period.counts[source]);
}

static void take_timer_start_apart(const struct event *event, struct role_values *values)
{
	values->present = 0;
	role_set(values, ROLE_NUMBER, (int64_t)event->timer.id);
	role_set(values, ROLE_DURATION, event->timer.clock_ns);
	role_set(values, ROLE_SINCE,
		 add_saturating(event->timer.clock_ns, event->slack_us * NS_PER_US));
}

void event_take_apart(const struct event *event, struct role_values *values)
{
	values->present = 0;
	set_unless(values, ROLE_NAME, event->name, NAME_NONE);
	switch (catalog_of_kind(event->kind)->payload) {
	case PAYLOAD_SWITCH:
		take_switch_apart(event, values);
		break;
	case PAYLOAD_NEW_TASK:
		role_set(values, ROLE_TID, event->new_task.tid);
		role_set(values, ROLE_NUMBER,
			 event->new_task.shares_process ? CLONE_THREAD_FLAG : 0);
		break;
	case PAYLOAD_TASK:
		take_task_apart(event, values);
		break;
	case PAYLOAD_HANDLER:
		role_set(values, ROLE_NUMBER, event->handler.number);
		role_set(values, ROLE_DURATION, event->handler.duration_ns);
		break;
	case PAYLOAD_TIMER_START:
		take_timer_start_apart(event, values);
		break;
	case PAYLOAD_RESOURCE:
		role_set(values, ROLE_NUMBER, (int64_t)event->resource.id);
		role_set(values, ROLE_DURATION, event->resource.amount);
		role_set(values, ROLE_DEVICE, event->resource.code);
		role_set(values, ROLE_CODE, event->resource.code);
		break;
	case PAYLOAD_SYSCALL:
		role_set(values, ROLE_NUMBER, (int64_t)event->syscall.address);
		role_set(values, ROLE_DURATION, event->syscall.value);
		set_unless(values, ROLE_CODE, event->syscall.command, UINT16_MAX);
		set_unless(values, ROLE_SINCE, event->syscall.number, UINT16_MAX);
		break;
	case PAYLOAD_TRANSACTION:
		take_transaction_apart(event, values);
		break;
	case PAYLOAD_NOISE:
		role_set(values, ROLE_DURATION, event->noise.duration_ns);
		role_set(values, ROLE_NUMBER, event->noise.number);
		role_set(values, ROLE_CODE, event->noise.code);
		set_unless(values, ROLE_OLD_NAME, event->noise.code, NAME_NONE);
		break;
	case PAYLOAD_NOISE_PERIOD:
		take_noise_period_apart(event, values);
		break;
	case PAYLOAD_NUMBERS:
		role_set(values, ROLE_NUMBER, event->numbers.first);
		role_set(values, ROLE_DURATION, event->numbers.second);
		break;
	case PAYLOAD_IDLE:
		role_set(values, ROLE_NUMBER, (uint32_t)event->idle.state);
		role_set(values, ROLE_DURATION, event->idle.detail);
		set_unless(values, ROLE_CPU, event_idle_cpu(event), CPU_NONE);
		break;
	case PAYLOAD_DEVICE:
		role_set(values, ROLE_NUMBER, event->device.number);
		role_set(values, ROLE_DURATION, event->device.usage);
		set_unless(values, ROLE_OLD_NAME, event->device.label, NAME_NONE);
		break;
	default:
		break;
	}
}
