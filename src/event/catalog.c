#include "event/catalog.h"

#include "event/task_state.h"

#define THREAD                    \
	{ ROLE_TID, "tid pid" },  \
	{                         \
		ROLE_NAME, "comm" \
	}
#define WAKE                                                                 \
	THREAD, { ROLE_PRIO, "prio" }, { ROLE_CPU, "target_cpu cpu", true }, \
	{                                                                    \
		ROLE_SUCCESS, "success", true                                \
	}

#define ATTEMPT                                          \
	{ ROLE_NAME, "name" }, { ROLE_NUMBER, "flags" }, \
	{                                                \
		ROLE_DURATION, "usage_count"             \
	}
#define CPU_STATE                        \
	{ ROLE_NUMBER, "state" },        \
	{                                \
		ROLE_CPU, "cpu_id", true \
	}

static const struct catalog_entry entries[] = {
	{ "sched_switch",
	  EVENT_SWITCH,
	  { { ROLE_OLD_TID, "prev_pid prev_tid" },
	    { ROLE_OLD_NAME, "prev_comm" },
	    { ROLE_OLD_PRIO, "prev_prio" },
	    { ROLE_STATE, "prev_state" },
	    { ROLE_TID, "next_pid next_tid" },
	    { ROLE_NAME, "next_comm" },
	    { ROLE_PRIO, "next_prio" } } },
	{ "sched_waking", EVENT_WAKING, { WAKE } },
	{ "sched_wakeup", EVENT_WAKEUP, { WAKE } },
	{ "sched_wakeup_new", EVENT_WAKEUP_NEW, { WAKE } },
	{ "sched_migrate_task",
	  EVENT_MIGRATE,
	  { THREAD, { ROLE_PRIO, "prio", true }, { ROLE_CPU, "dest_cpu" } } },
	{ "sched_pi_setprio", EVENT_SET_PRIO, { THREAD, { ROLE_PRIO, "newprio" } } },
	{ "sched_process_fork",
	  EVENT_FORK,
	  { { ROLE_TID, "child_tid child_pid" },
	    { ROLE_NAME, "child_comm" },
	    /* LTTng's is a process id; the kernel's is the tid, and is taken above. */
	    { ROLE_PID, "child_pid", true } } },
	{ "task_newtask", EVENT_NEW_TASK, { THREAD, { ROLE_NUMBER, "clone_flags" } } },
	{ "task_rename",
	  EVENT_RENAME,
	  { { ROLE_TID, "tid pid", true }, { ROLE_NAME, "newcomm" } } },
	{ "sched_process_exec",
	  EVENT_EXEC,
	  { { ROLE_TID, "tid pid" }, { ROLE_OLD_TID, "old_tid old_pid" } } },
	{ "sched_process_exit", EVENT_EXIT, { THREAD, { ROLE_PRIO, "prio", true } } },
	{ "lttng_statedump_process_state",
	  EVENT_THREAD_INFO,
	  { { ROLE_TID, "tid" }, { ROLE_PID, "pid" }, { ROLE_NAME, "name" } } },
	{ "irq_handler_entry", EVENT_IRQ_ENTRY, { { ROLE_NUMBER, "irq" }, { ROLE_NAME, "name" } } },
	{ "irq_handler_exit", EVENT_IRQ_EXIT, { { ROLE_NUMBER, "irq" } } },
	{ "ipi_entry", EVENT_VECTOR_ENTRY, { { ROLE_NAME, "reason" } } },
	{ "ipi_exit", EVENT_VECTOR_EXIT, { { ROLE_NAME, "reason" } } },
	{ "softirq_entry", EVENT_SOFTIRQ_ENTRY, { { ROLE_NUMBER, "vec" } } },
	{ "softirq_exit", EVENT_SOFTIRQ_EXIT, { { ROLE_NUMBER, "vec" } } },
	{ "nmi_handler", EVENT_NMI, { { ROLE_NAME, "handler" }, { ROLE_DURATION, "delta_ns" } } },
	{ "hrtimer_start",
	  EVENT_TIMER_START,
	  { { ROLE_NUMBER, "hrtimer" }, { ROLE_DURATION, "softexpires" } } },
	{ "hrtimer_expire_entry",
	  EVENT_TIMER_ENTRY,
	  { { ROLE_NUMBER, "hrtimer" },
	    { ROLE_DURATION, "now" },
	    { ROLE_NAME, "function", true } } },
	{ "hrtimer_expire_exit", EVENT_TIMER_EXIT, { { ROLE_NONE } } },
	{ "timer_expire_entry", EVENT_WHEEL_ENTRY, { { ROLE_NAME, "function", true } } },
	{ "timer_expire_exit", EVENT_WHEEL_EXIT, { { ROLE_NONE } } },
	{ "softirq_raise", EVENT_SOFTIRQ_RAISE, { { ROLE_NUMBER, "vec" } } },
	{ "tasklet_entry", EVENT_TASKLET_ENTRY, { { ROLE_NAME, "func function", true } } },
	{ "tasklet_exit", EVENT_TASKLET_EXIT, { { ROLE_NONE } } },
	{ "workqueue_queue_work", EVENT_WORK_QUEUE, { { ROLE_NUMBER, "work" } } },
	{ "workqueue_execute_start",
	  EVENT_WORK_ENTRY,
	  { { ROLE_NUMBER, "work" }, { ROLE_NAME, "function" } } },
	{ "workqueue_execute_end", EVENT_WORK_EXIT, { { ROLE_NONE } } },
	{ "cpu_idle", EVENT_IDLE, { CPU_STATE } },
	{ "power_start", EVENT_OLD_IDLE_ENTRY, { CPU_STATE, { ROLE_DURATION, "type" } } },
	{ "power_end", EVENT_OLD_IDLE_EXIT, { { ROLE_CPU, "cpu_id", true } } },
	{ "cpu_idle_miss", EVENT_IDLE_MISS, { CPU_STATE, { ROLE_DURATION, "below" } } },
	{ "menu_select",
	  EVENT_IDLE_FORECAST,
	  { { ROLE_NUMBER, "expected" }, { ROLE_DURATION, "predicted" } } },
	{ "cpu_frequency", EVENT_FREQUENCY, { CPU_STATE } },
	{ "power_frequency", EVENT_FREQUENCY, { CPU_STATE } },
	{ "rpm_status", EVENT_DEVICE_STATUS, { { ROLE_NAME, "name" }, { ROLE_NUMBER, "status" } } },
	{ "runtime_pm_status",
	  EVENT_DEVICE_STATUS,
	  { { ROLE_NAME, "dev devname" }, { ROLE_NUMBER, "status" } } },
	{ "runtime_pm_usage",
	  EVENT_DEVICE_USAGE,
	  { { ROLE_NAME, "dev devname" }, { ROLE_DURATION, "usage" } } },
	{ "rpm_usage", EVENT_DEVICE_USAGE, { ATTEMPT } },
	{ "rpm_suspend", EVENT_RPM_SUSPEND, { ATTEMPT } },
	{ "rpm_resume", EVENT_RPM_RESUME, { ATTEMPT } },
	{ "rpm_idle", EVENT_RPM_IDLE, { ATTEMPT } },
	{ "rpm_return_int", EVENT_RPM_RETURN, { { ROLE_NAME, "name" }, { ROLE_NUMBER, "ret" } } },
	{ "wakelock_lock", EVENT_WAKE_LOCK, { { ROLE_NAME, "name" } } },
	{ "wakelock_unlock", EVENT_WAKE_UNLOCK, { { ROLE_NAME, "name" } } },
	{ "wakeup_source_activate", EVENT_WAKE_LOCK, { { ROLE_NAME, "name" } } },
	{ "wakeup_source_deactivate", EVENT_WAKE_UNLOCK, { { ROLE_NAME, "name" } } },
	{ "func_entry", EVENT_CALL_ENTRY, { { ROLE_NAME, "addr" } } },
	{ "func_exit", EVENT_CALL_EXIT, { { ROLE_NAME, "addr", true } } },
	{ "funcgraph_entry",
	  EVENT_GRAPH_ENTRY,
	  { { ROLE_NAME, "func" }, { ROLE_NUMBER, "depth" } } },
	{ "funcgraph_exit",
	  EVENT_GRAPH_EXIT,
	  { { ROLE_NAME, "func" },
	    { ROLE_NUMBER, "depth" },
	    { ROLE_DURATION, "rettime", true },
	    { ROLE_SINCE, "calltime", true } } },
	{ "print", EVENT_MARKER, { { ROLE_NAME, "buf" } } },
	{ "tracing_mark_write", EVENT_MARKER, { { ROLE_NAME, "buf" } } },
	{ "sched_blocked_reason",
	  EVENT_BLOCKED_REASON,
	  { { ROLE_TID, "tid pid" }, { ROLE_NAME, "caller" } } },
};

static const struct catalog_entry vector_entry = { "", EVENT_VECTOR_ENTRY, { { ROLE_NONE } } };
static const struct catalog_entry vector_exit = { "", EVENT_VECTOR_EXIT, { { ROLE_NONE } } };

static const char *const x86_vectors[] = {
	"local_timer", "reschedule",	"call_function",       "call_function_single",
	"irq_work",    "thermal_apic",	"x86_platform_ipi",    "threshold_apic",
	"error_apic",  "spurious_apic", "deferred_error_apic",
};

struct meaning catalog_find(struct span bare_name, struct names *names)
{
	for (size_t i = 0; i < COUNT_OF(entries); i++)
		if (span_equals(bare_name, entries[i].event))
			return (struct meaning){ &entries[i], entries[i].kind, NAME_NONE };
	for (size_t i = 0; i < COUNT_OF(x86_vectors); i++) {
		const struct catalog_entry *entry;
		struct span rest = bare_name;

		if (!span_take(&rest, x86_vectors[i]))
			continue;
		if (span_equals(rest, "_entry"))
			entry = &vector_entry;
		else if (span_equals(rest, "_exit"))
			entry = &vector_exit;
		else
			continue;
		return (struct meaning){ entry, entry->kind,
					 names_intern(names, span_of(x86_vectors[i])) };
	}
	return (struct meaning){ NULL, EVENT_OTHER, NAME_NONE };
}

struct span catalog_bare_name(struct span name)
{
	static const char *const lttng_prefixes[][2] = {
		{ "irq_", "softirq_" },		{ "irq_", "tasklet_" },	  { "power_", "cpu_" },
		{ "power_", "wakeup_source_" }, { "timer_", "hrtimer_" }, { "timer_", "itimer_" },
		{ "x86_irq_vectors_", "" },
	};
	struct span system = span_split(&name, ':');
	struct span event = span_split(&name, ':');

	/* Perf's "cycles:ppp" has modifiers where "sched:sched_switch" has the event. */
	for (const char *at = event.start; at < event.end; at++)
		if (!strchr("ukhIGHpPSDWeb", *at))
			return event;
	for (size_t i = 0; i < COUNT_OF(lttng_prefixes); i++) {
		struct span rest = system;

		if (span_take(&rest, lttng_prefixes[i][0]) &&
		    span_starts(rest, lttng_prefixes[i][1]))
			return rest;
	}
	return system;
}

bool catalog_bind(const struct catalog_entry *entry,
		  int (*find)(void *owner, struct span name, enum role role), void *owner,
		  int places[ROLE_COUNT])
{
	for (int role = 0; role < ROLE_COUNT; role++)
		places[role] = -1;
	for (const struct catalog_field *wanted = entry->fields; wanted->role; wanted++) {
		int place = -1;

		for (struct span names = span_of(wanted->names);
		     place < 0 && !span_is_empty(names);)
			place = find(owner, span_split(&names, ' '), wanted->role);
		for (int role = 0; role < ROLE_COUNT; role++)
			if (places[role] == place)
				place = -1;
		if (place < 0 && !wanted->optional)
			return false;
		places[wanted->role] = place;
	}
	return true;
}

const char *catalog_softirq_name(int32_t vector)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	return vector >= 0 && (size_t)vector < COUNT_OF(names) ? names[vector] : "softirq";
}

bool catalog_is_telling_frame(struct span function)
{
	static const char *const generic[] = { "schedule",   "sched_switch", "trace_",
					       "traceiter",  "wait_for_com", "bit_wait",
					       "wait_on_bit" };

	for (size_t i = 0; i < COUNT_OF(generic); i++)
		if (span_find(function, generic[i]))
			return false;
	return !span_is_empty(function) && !strchr("0<[", *function.start);
}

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

	event_set_leaver(event, prev_tid, (name_id)role_get(values, ROLE_OLD_NAME, NAME_NONE));
	event->sched_switch.prev_prio = prio_checked(role_get(values, ROLE_OLD_PRIO, PRIO_NONE));
	event->sched_switch.prev_state = (uint16_t)role_get(values, ROLE_STATE, STATE_SLEEPING);
	event->sched_switch.next_tid = tid_checked(values->of[ROLE_TID]);
	event->sched_switch.next_prio = prio_checked(role_get(values, ROLE_PRIO, PRIO_NONE));
	if (event->sched_switch.next_tid == TID_NONE && prev_tid == TID_NONE)
		event->kind = EVENT_OTHER;
}

static void assemble_timer(struct event *event, const struct role_values *values)
{
	event->timer.id = (uint64_t)role_get(values, ROLE_NUMBER, 0);
	event->timer.clock_ns = role_get(values, ROLE_DURATION, 0);
	if (!event->timer.id && event->kind == EVENT_TIMER_START)
		event->kind = EVENT_OTHER;
}

static void assemble_cpu_power(struct event *event, const struct role_values *values)
{
	enum { POWER_C_STATE = 1 };

	event->idle.state = (int32_t)role_get(values, ROLE_NUMBER, -1);
	event->idle.detail = (int32_t)role_get(values, ROLE_DURATION, 0);
	event->idle.cpu = cpu_checked(role_get(values, ROLE_CPU, CPU_NONE));
	if (event->kind == EVENT_OLD_IDLE_ENTRY ?
		    event->idle.detail != POWER_C_STATE :
		    event->kind != EVENT_OLD_IDLE_EXIT &&
			    !(values->present & ROLE_BIT(ROLE_NUMBER)))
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

void event_assemble(struct event *event, const struct meaning *meaning,
		    const struct role_values *values)
{
	enum event_kind kind = meaning->kind;

	event->kind = (uint8_t)kind;
	event->name = (name_id)role_get(values, ROLE_NAME, meaning->name);
	if (kind == EVENT_SWITCH) {
		assemble_switch(event, values);
	} else if (kind == EVENT_NEW_TASK) {
		event->new_task.tid = tid_checked(values->of[ROLE_TID]);
		event->new_task.shares_process = values->of[ROLE_NUMBER] & CLONE_THREAD_FLAG;
		if (event->new_task.tid == TID_NONE)
			event->kind = EVENT_OTHER;
	} else if ((kind >= EVENT_WAKING && kind <= EVENT_THREAD_INFO) ||
		   kind == EVENT_BLOCKED_REASON) {
		assemble_task(event, values);
	} else if ((kind >= EVENT_IRQ_ENTRY && kind <= EVENT_NMI) || kind == EVENT_SOFTIRQ_RAISE) {
		event->handler.number = (int32_t)role_get(values, ROLE_NUMBER, -1);
		event->handler.duration_ns = time_clamped(role_get(values, ROLE_DURATION, 0));
	} else if (kind >= EVENT_TIMER_START && kind <= EVENT_WORK_EXIT) {
		assemble_timer(event, values);
	} else if (kind >= EVENT_IDLE && kind <= EVENT_FREQUENCY) {
		assemble_cpu_power(event, values);
	} else if (kind >= EVENT_CALL_ENTRY && kind <= EVENT_GRAPH_EXIT) {
		assemble_call(event, values);
	} else if (kind == EVENT_MARKER) {
		event->kind = EVENT_OTHER;
	} else if (kind >= EVENT_DEVICE_STATUS && kind <= EVENT_WAKE_UNLOCK) {
		event->device.number = (int32_t)role_get(values, ROLE_NUMBER, 0);
		event->device.usage = (int32_t)role_get(values, ROLE_DURATION, 0);
		event->device.label = (name_id)role_get(values, ROLE_OLD_NAME, NAME_NONE);
	}
}
