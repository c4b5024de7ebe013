/* What a Perfetto trace says about the machine that it traced, and about its own buffers. */
#pragma once

#include "formats/format.h"

/* Zeroed but for `names`, it is empty. */
struct metadata {
	struct names *names;
	KEYED_ARRAY(struct event) threads;   /* a note of each, by its tid */
	KEYED_ARRAY(struct event) processes; /* likewise, of their whole names */
	name_id kernel;
	name_id architecture;
	unsigned cpus;
	uint64_t kernel_losses;
	uint64_t earlier_losses;  /* those of them that earlier recordings had */
	uint64_t losses_at_start; /* what the kernel had counted before this recording */
};

/* Each takes the message of that name. */
void metadata_add_cpu_info(struct machine_facts *machine, struct cursor info);
void metadata_add_process_tree(struct metadata *metadata, struct cursor tree);
void metadata_add_system_info(struct metadata *metadata, struct cursor info);
void metadata_add_ftrace_stats(struct metadata *metadata, struct cursor stats);
void metadata_start_recording(struct metadata *metadata);

/* Whether these FtraceStats were written after the kernel's buffers were drained for a flush. */
bool ftrace_stats_follow_flush(struct cursor stats);

/* What happened to the buffers that hold, or may hold, a sequence's packets. */
struct buffer_report {
	bool has_stats;
	bool is_certain; /* the trace tells which buffers they are */
	bool overwritten;
	bool discarded;
	bool unfinished; /* a writer's packets, or its last flush, did not arrive */
};

/* From a TraceConfig and a TraceStats message, either of which may be empty. */
struct buffer_report report_on_buffers(struct cursor config, struct cursor stats,
				       uint32_t sequence_id);
