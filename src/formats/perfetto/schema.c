#include "formats/perfetto/schema.h"

/* Those that no tracker declares. */
static const struct ftrace_message messages[] = {
	{ 12, "cpu_frequency_limits", "min_freq max_freq cpu_id" },
	{ 14, "clock_enable", "name state cpu_id" },
	{ 15, "clock_disable", "name state cpu_id" },
	{ 16, "clock_set_rate", "name state cpu_id" },
	{ 19, "sched_cpu_hotplug", "affected_cpu error status" },
	{ 23, "ipi_raise", "target_cpus reason" },
	{ 35, "lowmemory_kill", "" },
	{ 48, "mm_vmscan_kswapd_wake", "" },
	{ 49, "mm_vmscan_kswapd_sleep", "" },
	{ 50, "binder_transaction", "debug_id target_node to_proc to_thread reply code flags" },
	{ 51, "binder_transaction_received", "debug_id" },
	{ 52, "binder_set_priority", "" },
	{ 56, "workqueue_activate_work", "work" },
	{ 113, "suspend_resume", "action val start" },
	{ 240, "sched_process_free", "comm pid prio" },
	{ 241, "sched_process_hang", "comm pid" },
	{ 242, "sched_process_wait", "comm pid prio" },
	{ 313, "rss_stat", "" },
	{ 320, "clk_enable", "" },
	{ 321, "clk_disable", "" },
	{ 322, "clk_set_rate", "" },
	{ 323, "binder_transaction_alloc_buf", "" },
	{ 324, "signal_deliver", "code sa_flags sig" },
	{ 326, "oom_score_adj_update", "" },
	{ 328, "mm_event_record", "" },
	{ 332, "gpu_frequency", "" },
	{ 334, "mark_victim", "" },
	{ 335, "ion_stat", "" },
	{ 340, "gpu_mem_total", "gpu_id pid size" },
	{ 341, "thermal_temperature", "id temp temp_prev thermal_zone" },
	{ 342, "cdev_update", "target type" },
	{ 343, "cpuhp_exit", "" },
	{ 344, "cpuhp_multi_enter", "" },
	{ 345, "cpuhp_enter", "" },
	{ 351, "dma_heap_stat", "" },
	{ 359, "rss_stat_throttled", "curr member mm_id size" },
	{ 360, "netif_receive_skb", "" },
	{ 361, "net_dev_xmit", "" },
	{ 376, "kvm_entry", "" },
	{ 377, "kvm_exit", "" },
	{ 408, "console", "" },
	{ 409, "drm_vblank_event", "" },
	{ 414, "dma_fence_init", "" },
	{ 415, "dma_fence_emit", "" },
	{ 416, "dma_fence_signaled", "" },
	{ 417, "dma_fence_wait_start", "" },
	{ 418, "dma_fence_wait_end", "" },
	{ 443, "mm_shrink_slab_start", "" },
	{ 444, "mm_shrink_slab_end", "" },
	{ 485, "binder_command", "" },
	{ 486, "binder_return", "" },
	{ 541, "devfreq_frequency", "" },
	{ 542, "kprobe_event", "name type" },
	{ 546, "block_io_start", "" },
	{ 547, "block_io_done", "" },
	{ 552, "hrtimer_cancel", "hrtimer" },
	{ 555, "timer_start", "timer function expires now deferrable flags bucket_expiry" },
	{ 556, "timer_cancel", "timer" },
};

const struct ftrace_message *ftrace_message_find(uint32_t id)
{
	const struct catalog_entry *entry = catalog_of_perfetto_id(id);

	if (entry)
		return &entry->perfetto;
	for (size_t i = 0; i < COUNT_OF(messages); i++)
		if (messages[i].id == id)
			return &messages[i];
	return NULL;
}
