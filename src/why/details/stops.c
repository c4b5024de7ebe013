/* What stopped the thread. Without the events that tell, the culprit is whoever let it go on. */
#include "why/details/detail.h"

/* A thread takes a signal once it runs in user space again. */
#define DELIVERY_LIMIT_NS NS_PER_S

static bool examine_freezer(const struct inquiry *inquiry, struct insight *insight)
{
	const struct model *model = inquiry->model;
	struct segment thaw;

	insight->resource = thread_cgroup(model, inquiry->thread);
	if (!history_at_wake(inquiry->history, TRACK_THAWS, inquiry->part->thread, &inquiry->state,
			     &thaw) ||
	    !thaw.who) {
		insight->missing_events = "cgroup_freeze and cgroup_unfreeze, for who freezes it";
		return inquiry->part->frozen;
	}
	insight->resource = model_name(model, (name_id)thaw.amount);
	insight_blame(insight, thaw.who);
	insight->sentence = label_printf(model, "%s had frozen the cgroup %s.",
					 thread_label(model, thaw.who), insight->resource ?: "");
	insight->remedy = label_printf(
		model,
		"Find why %s writes to cgroup.freeze, or move the thread out of that cgroup.",
		thread_label(model, thaw.who));
	return true;
}

/* A signal stops a whole process, and the trace may not tell which threads that has. */
static uint32_t find_sender(const struct inquiry *inquiry)
{
	int64_t stopped_ns = inquiry->state.start_ns;
	struct segment signal = { .end_ns = stopped_ns - DELIVERY_LIMIT_NS };
	uint32_t sender = 0;

	while (history_within(inquiry->history, TRACK_STOP_SIGNALS, 0, signal.end_ns,
			      stopped_ns + 1, &signal)) {
		const struct thread *target = model_thread(inquiry->model, (uint32_t)signal.amount);

		if (thread_process(target) == thread_process(inquiry->thread) ||
		    (actor_of(ACTOR_THREAD, signal.who) == inquiry->part->by &&
		     target->pid == TID_NONE))
			sender = signal.who;
	}
	return sender;
}

static bool examine_signal(const struct inquiry *inquiry, struct insight *insight)
{
	uint32_t sender = find_sender(inquiry);

	if (!survey_has(model_survey(inquiry->model), EVENT_SIGNAL))
		insight->missing_events = "signal_generate, for who stops it";
	if (!sender)
		return true;
	insight_blame(insight, sender);
	insight->sentence = label_printf(inquiry->model, "%s had sent the signal that stopped it.",
					 thread_label(inquiry->model, sender));
	insight->remedy = label_printf(inquiry->model,
				       "Find why %s sends that signal. To limit a program's CPU "
				       "use, prefer cpu.max, which causes shorter pauses.",
				       thread_label(inquiry->model, sender));
	return true;
}

const struct cause_detail freezer_detail = { "freezer", &stopped_cause, examine_freezer };
const struct cause_detail signal_detail = { "signal", &stopped_cause, examine_signal };
