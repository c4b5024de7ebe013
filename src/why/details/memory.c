/* The thread had to make memory free, or the kernel held it back for having too much. */
#include "why/cgroup_limit.h"
#include "why/details/detail.h"

/* The kernel's penalty for memory.high follows the reclaim that failed within this time. */
#define PENALTY_AFTER_NS NS_PER_MS

static void describe_high(const struct inquiry *inquiry, struct insight *insight)
{
	struct span cgroup;
	const char *limit = cgroup_limit(inquiry->model, insight->resource, "memory.high", &cgroup);

	if (limit)
		insight->resource = label_printf(inquiry->model, "%.*s", SPAN_ARGS(cgroup));
	insight->activity =
		label_printf(inquiry->model, "%sheld back because %s%s was above memory.high",
			     insight->is_likely ? "likely " : "",
			     insight->resource ? "cgroup " : "its cgroup", insight->resource ?: "");
	insight->remedy = label_printf(
		inquiry->model, "Raise the cgroup's memory.high%s%s%s, or have it use less memory.",
		limit ? " (now " : "", limit ?: "", limit ? " bytes)" : "");
	if (insight->is_likely)
		insight->missing_events = "stacks on sched_switch, which can prove memory.high";
}

static void describe_stall(const struct inquiry *inquiry, enum stall_type type,
			   struct insight *insight)
{
	if (type == STALL_CGROUP_RECLAIM) {
		insight->activity = "reclaiming memory, as its cgroup was at its limit";
		insight->remedy = "Raise the cgroup's memory.max and memory.high, or have it use "
				  "less memory.";
		return;
	}
	insight->resource = NULL;
	if (type == STALL_COMPACTION) {
		insight->activity = "compacting memory";
		insight->remedy = kernel_is_before(inquiry->model, 4, 6) ?
					  "Set transparent_hugepage/defrag to never, or allocate "
					  "the memory beforehand." :
					  "Set transparent_hugepage/defrag to defer, or allocate "
					  "the memory beforehand.";
		return;
	}
	insight->activity = "in direct reclaim, as the machine was short of free memory";
	insight->remedy = kernel_is_before(inquiry->model, 4, 6) ?
				  "Allocate and lock the memory beforehand (mlockall), or raise "
				  "vm.min_free_kbytes." :
				  "Allocate and lock the memory beforehand (mlockall), or raise "
				  "vm.watermark_scale_factor.";
}

static bool examine(const struct inquiry *inquiry, struct insight *insight)
{
	const struct part *part = inquiry->part;
	struct segment stall;

	insight->activity_ns = inquiry->diagnosis->thread_ns;
	insight->resource = thread_cgroup(inquiry->model, inquiry->thread);
	insight_blame(insight, part->thread);
	if (inquiry_stack_has(inquiry,
			      (const char *const[]){ "*mem_cgroup_handle_over_high*", NULL }) &&
	    !inquiry_stack_has(inquiry, (const char *const[]){ "try_to_free_*", NULL })) {
		describe_high(inquiry, insight);
	} else if (history_at(inquiry->history, TRACK_STALLS, part->thread, part->start_ns,
			      &stall)) {
		describe_stall(inquiry, stall.kind, insight);
	} else if (inquiry_stack_has(inquiry,
				     (const char *const[]){ "try_to_free_mem_cgroup*", NULL })) {
		describe_stall(inquiry, STALL_CGROUP_RECLAIM, insight);
	} else if (inquiry_stack_has(inquiry,
				     (const char *const[]){ "try_to_compact_pages", NULL })) {
		describe_stall(inquiry, STALL_COMPACTION, insight);
	} else if (inquiry_stack_has(inquiry,
				     (const char *const[]){ "try_to_free_pages", "reclaim_throttle",
							    "throttle_direct_reclaim", NULL })) {
		describe_stall(inquiry, STALL_RECLAIM, insight);
	} else {
		insight->is_likely = true;
		describe_high(inquiry, insight);
		return !part->blocked_in && !part->disk_name && actor_is_handler(part->by) &&
		       history_within(inquiry->history, TRACK_STALLS, part->thread,
				      part->start_ns - PENALTY_AFTER_NS, part->end_ns, &stall) &&
		       stall.kind == STALL_CGROUP_RECLAIM;
	}
	return true;
}

const struct cause_detail memory_detail = { "memory", &blocked_cause, examine };
