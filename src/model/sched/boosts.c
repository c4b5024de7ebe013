/* Only a thread that is about to sleep on an rt_mutex lends its priority to another. */
#include "model/state.h"

#define BOOST_TO_SLEEP_NS NS_PER_MS

struct booster {
	const struct thread *thread;
	int64_t time_ns;
};

struct boosts {
	ARRAY(struct booster) cpus;
};

static void clear_boosts(void *state)
{
	free(((struct boosts *)state)->cpus.items);
}

static void follow_boost(struct model *model, const struct event *event)
{
	struct boosts *boosts = tracker_state(model, TRACKER_boost);
	const struct thread *thread = model->cpus[event->cpu].current;

	if (!thread || !thread->id || thread->live_tid == event->task.tid ||
	    thread->prio != event->task.prio || class_of_prio(thread->prio) == CLASS_NORMAL ||
	    event->context > CONTEXT_TASK)
		return;
	ARRAY_EXTEND(&boosts->cpus, (size_t)event->cpu + 1);
	boosts->cpus.items[event->cpu] = (struct booster){ thread, model->now_ns };
	tracker_demand_hooks(model, TRACKER_boost);
}

/* Some PREEMPT_RT kernels log that sleep as a preemption, by a thread that does not outrank it. */
static void on_switch(struct model *model, const struct event *event, const struct thread *prev,
		      const struct thread *next)
{
	struct boosts *boosts = tracker_state(model, TRACKER_boost);
	struct activity *now = &threads_at(&model->threads, prev->id)->now;

	if (event->cpu >= boosts->cpus.count)
		return;
	struct booster booster = boosts->cpus.items[event->cpu];
	boosts->cpus.items[event->cpu].thread = NULL;
	if (booster.thread != prev || model->now_ns - booster.time_ns > BOOST_TO_SLEEP_NS ||
	    (now->phase == PHASE_WAITING && next->id && next->prio < prev->prio))
		return;
	now->maybe_asleep |= now->phase == PHASE_WAITING;
	tell_clue(model, &(struct clue){ CLUE_LOCK_CALL, prev->id, model->now_ns, true });
}

static const struct catalog_entry events[] = {
	{ .kind = EVENT_SET_PRIO, .follow = follow_boost },
};

const struct tracker boost_tracker = { events,
				       COUNT_OF(events),
				       .hooks_on_demand = true,
				       .state_size = sizeof(struct boosts),
				       .on_switch = on_switch,
				       .clear = clear_boosts };
