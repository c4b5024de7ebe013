#include "formats/perfetto/schema.h"

#include <stdio.h>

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

const char *packet_data_name(uint32_t id, char number[static 32])
{
	static const char *const names[] = {
		[4] = "inode_file_map",
		[5] = "chrome_events",
		[7] = "sys_stats",
		[9] = "process_stats",
		[37] = "profile_packet",
		[38] = "battery",
		[39] = "android_log",
		[40] = "power_rails",
		[46] = "trigger",
		[47] = "packages_list",
		[48] = "chrome_benchmark_metadata",
		[49] = "perfetto_metatrace",
		[51] = "chrome_metadata",
		[52] = "gpu_counter_event",
		[53] = "gpu_render_stage_event",
		[54] = "streaming_profile_packet",
		[56] = "heap_graph",
		[57] = "graphics_frame_event",
		[61] = "module_symbols",
		[62] = "vulkan_memory_event",
		[63] = "gpu_log",
		[64] = "deobfuscation_mapping",
		[65] = "vulkan_api_event",
		[68] = "smaps_packet",
		[70] = "initial_display_state",
		[71] = "gpu_mem_total_event",
		[73] = "memory_tracker_snapshot",
		[77] = "android_energy_estimation_breakdown",
		[78] = "ui_state",
		[80] = "android_camera_frame_event",
		[81] = "android_camera_session_stats",
		[83] = "android_game_intervention_list",
		[84] = "statsd_atom",
		[86] = "android_system_property",
		[88] = "network_packet",
		[91] = "entity_state_residency",
		[92] = "network_packet_bundle",
		[93] = "surfaceflinger_layers_snapshot",
		[94] = "surfaceflinger_transactions",
		[PACKET_TRACK_EVENT] = "track_event",
	};
	enum { SYNCHRONISATION = 36, SERVICE_EVENT = 69, EXTENSION = 72 };

	if (id == SYNCHRONISATION || id == SERVICE_EVENT || id == EXTENSION)
		return NULL;
	snprintf(number, 32, "packet field %u", id);
	return id < COUNT_OF(names) && names[id] ? names[id] : number;
}
