#include "formats/perfetto/schema.h"

#include "base/alloc.h"

#define WAKE "comm pid prio success target_cpu"

static const struct ftrace_message messages[] = {
	{ 3, "print", "ip buf" },
	{ 4, "sched_switch",
	  "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio" },
	{ 11, "cpu_frequency", "state cpu_id" },
	{ 12, "cpu_frequency_limits", "min_freq max_freq cpu_id" },
	{ 13, "cpu_idle", "state cpu_id" },
	{ 14, "clock_enable", "name state cpu_id" },
	{ 15, "clock_disable", "name state cpu_id" },
	{ 16, "clock_set_rate", "name state cpu_id" },
	{ 17, "sched_wakeup", WAKE },
	{ 18, "sched_blocked_reason", "pid caller io_wait" },
	{ 19, "sched_cpu_hotplug", "affected_cpu error status" },
	{ 20, "sched_waking", WAKE },
	{ 21, "ipi_entry", "reason" },
	{ 22, "ipi_exit", "reason" },
	{ 23, "ipi_raise", "target_cpus reason" },
	{ 24, "softirq_entry", "vec" },
	{ 25, "softirq_exit", "vec" },
	{ 26, "softirq_raise", "vec" },
	{ 35, "lowmemory_kill", "" },
	{ 36, "irq_handler_entry", "irq name handler" },
	{ 37, "irq_handler_exit", "irq ret" },
	{ 45, "block_rq_issue", "" },
	{ 46, "mm_vmscan_direct_reclaim_begin", "" },
	{ 47, "mm_vmscan_direct_reclaim_end", "" },
	{ 48, "mm_vmscan_kswapd_wake", "" },
	{ 49, "mm_vmscan_kswapd_sleep", "" },
	{ 50, "binder_transaction", "debug_id target_node to_proc to_thread reply code flags" },
	{ 51, "binder_transaction_received", "debug_id" },
	{ 52, "binder_set_priority", "" },
	{ 56, "workqueue_activate_work", "work" },
	{ 57, "workqueue_execute_end", "work function" },
	{ 58, "workqueue_execute_start", "work function" },
	{ 59, "workqueue_queue_work", "work function workqueue req_cpu cpu" },
	{ 113, "suspend_resume", "action val start" },
	{ 114, "sched_wakeup_new", WAKE },
	{ 125, "block_rq_complete", "" },
	{ 235, "task_newtask", "pid comm clone_flags oom_score_adj" },
	{ 236, "task_rename", "pid oldcomm newcomm oom_score_adj" },
	{ 237, "sched_process_exec", "filename pid old_pid" },
	{ 238, "sched_process_exit", "comm pid tgid prio" },
	{ 239, "sched_process_fork", "parent_comm parent_pid child_comm child_pid" },
	{ 240, "sched_process_free", "comm pid prio" },
	{ 241, "sched_process_hang", "comm pid" },
	{ 242, "sched_process_wait", "comm pid prio" },
	{ 489, "rpm_status", "name status" },
	{ 491, "sched_migrate_task", "comm pid prio orig_cpu dest_cpu" },
	{ 551, "hrtimer_start", "hrtimer function expires softexpires mode" },
	{ 552, "hrtimer_cancel", "hrtimer" },
	{ 553, "hrtimer_expire_entry", "hrtimer now function" },
	{ 554, "hrtimer_expire_exit", "hrtimer" },
	{ 559, "local_timer_entry", "vector" },
	{ 560, "local_timer_exit", "vector" },
};

const struct ftrace_message *ftrace_message_find(uint32_t id)
{
	for (size_t i = 0; i < COUNT_OF(messages); i++)
		if (messages[i].id == id)
			return &messages[i];
	return NULL;
}

const struct ftrace_message *ftrace_message_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(messages); i++)
		if (strcmp(messages[i].name, name) == 0)
			return &messages[i];
	return NULL;
}
