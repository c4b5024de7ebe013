/* The time that a thread spends on making memory free before it can have any. */
#include "model/state.h"

struct open_stall {
	int64_t since_ns;
	uint8_t type;
	bool is_open;
};

struct stalls {
	ARRAY(struct open_stall) threads;
};

static void clear_stalls(void *state)
{
	free(((struct stalls *)state)->threads.items);
}

static void follow_edge(struct model *model, const struct event *event, enum stall_type type,
			bool begins)
{
	struct stalls *stalls = tracker_state(model, TRACKER_memory);
	const struct thread *thread = logging_thread(model, event);

	if (!thread || !thread->id)
		return;
	ARRAY_EXTEND(&stalls->threads, (size_t)thread->id + 1);
	struct open_stall *stall = &stalls->threads.items[thread->id];
	if (!begins && stall->is_open && stall->type == type &&
	    !tracker_has_gap_since(model, stall->since_ns))
		tell_clue(model, &(struct clue){ CLUE_STALL, thread->id, model->now_ns,
						 .type = stall->type,
						 .length_ns = model->now_ns - stall->since_ns });
	*stall = (struct open_stall){ model->now_ns, (uint8_t)type, begins };
}

#define DEFINE_EDGES(name, type)                                                 \
	static void begin_##name(struct model *model, const struct event *event) \
	{                                                                        \
		follow_edge(model, event, type, true);                           \
	}                                                                        \
	static void end_##name(struct model *model, const struct event *event)   \
	{                                                                        \
		follow_edge(model, event, type, false);                          \
	}

DEFINE_EDGES(reclaim, STALL_RECLAIM)
DEFINE_EDGES(cgroup_reclaim, STALL_CGROUP_RECLAIM)
DEFINE_EDGES(compaction, STALL_COMPACTION)

#define STALL_EVENT(system, handler)                                                      \
	.payload = PAYLOAD_NAME_ONLY, .has_more_fields = true, .recorded_from = (system), \
	.is_not_light = true, .follow = (handler)

static const struct catalog_entry events[] = {
	{ "mm_vmscan_direct_reclaim_begin", STALL_EVENT("vmscan", begin_reclaim),
	  .perfetto = { 46, .fields = "order may_writepage gfp_flags" } },
	{ "mm_vmscan_direct_reclaim_end", STALL_EVENT("vmscan", end_reclaim),
	  .perfetto = { 47, .fields = "nr_reclaimed" } },
	{ "mm_vmscan_memcg_reclaim_begin", STALL_EVENT("vmscan", begin_cgroup_reclaim) },
	{ "mm_vmscan_memcg_reclaim_end", STALL_EVENT("vmscan", end_cgroup_reclaim) },
	{ "mm_compaction_begin", STALL_EVENT("compaction", begin_compaction),
	  .perfetto = { 99, .fields = "" } },
	{ "mm_compaction_end", STALL_EVENT("compaction", end_compaction),
	  .perfetto = { 103, .fields = "" } },
};

const struct tracker memory_tracker = { events, COUNT_OF(events), .gives_clues = true,
					.state_size = sizeof(struct stalls),
					.clear = clear_stalls };
