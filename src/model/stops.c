/* Who stops a thread, with a signal or with the freezer of its cgroup. */
#include "model/state.h"

/* SIGSTOP, SIGTSTP, SIGTTIN and SIGTTOU, as all but a few old architectures number them. */
#define FIRST_STOP_SIGNAL 19
#define LAST_STOP_SIGNAL 22
/* A thaw wakes one thread after another, with no more than this between two. */
#define THAW_STEP_NS NS_PER_MS

struct freeze {
	int64_t since_ns;
	uint32_t by;
};

struct stops {
	KEYED_ARRAY(struct freeze) freezes; /* the latest of each cgroup, by its name */
	/* The latest thaw: */
	name_id cgroup;
	actor thawer;
	int64_t thawing_ns;
};

static void clear_stops(void *state)
{
	KEYED_CLEAR(&((struct stops *)state)->freezes);
}

/* A terminal's signals are sent from whatever its driver runs in. */
static void follow_signal(struct model *model, const struct event *event)
{
	if (event->numbers.first < FIRST_STOP_SIGNAL || event->numbers.first > LAST_STOP_SIGNAL ||
	    event->context > CONTEXT_TASK)
		return;
	const struct thread *sender = logging_thread(model, event);
	const struct thread *target =
		threads_find(&model->threads, tid_checked(event->numbers.second));
	if (sender && sender->id)
		tell_clue(model,
			  &(struct clue){ CLUE_STOP_SIGNAL, 0, model->now_ns, (int32_t)sender->id,
					  .amount = target ? target->id : 0 });
}

static void follow_freeze(struct model *model, const struct event *event)
{
	struct stops *stops = tracker_state(model, TRACKER_stop);
	const struct thread *thread = logging_thread(model, event);

	*KEYED_FIND_OR_ADD(&stops->freezes, event->name) =
		(struct freeze){ model->now_ns, thread ? thread->id : 0 };
}

static void follow_unfreeze(struct model *model, const struct event *event)
{
	struct stops *stops = tracker_state(model, TRACKER_stop);
	const struct thread *thread = logging_thread(model, event);

	stops->cgroup = event->name;
	stops->thawer = thread ? thread->actor : ACTOR_NONE;
	stops->thawing_ns = model->now_ns;
	tracker_demand_hooks(model, TRACKER_stop);
}

/* The freezer wakes each thread so that it stops itself, so a frozen one has slept only since. */
static void on_wake(struct model *model, const struct event *event, const struct thread *thread)
{
	struct stops *stops = tracker_state(model, TRACKER_stop);
	const struct freeze *freeze = KEYED_FIND(&stops->freezes, stops->cgroup);

	if (!freeze || thread->now.waker.who != stops->thawer ||
	    model->now_ns - stops->thawing_ns > THAW_STEP_NS ||
	    model->cpus[event->cpu].base_since_ns > stops->thawing_ns ||
	    thread_idles_since(thread) < freeze->since_ns ||
	    thread_name_starts(model, thread, "kworker/"))
		return;
	stops->thawing_ns = model->now_ns;
	tell_clue(model, &(struct clue){ CLUE_THAW, thread->id, model->now_ns, (int32_t)freeze->by,
					 .amount = stops->cgroup });
}

#define FREEZER_EVENT                                                               \
	.payload = PAYLOAD_NAME_ONLY, .fields = { { ROLE_NAME, "path" } },          \
	.wordings = { "{text}path={name}$", ANY_WORDING }, .has_more_fields = true, \
	.recorded_from = "cgroup", .is_not_light = true

static const struct catalog_entry events[] = {
	{ "signal_generate", EVENT_SIGNAL, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NUMBER, "sig" }, { ROLE_DURATION, "pid" } },
	  .wordings = { "sig={number} {text} pid={duration}",
			"code={text} pid={duration} {text}sig={number}", ANY_WORDING },
	  .perfetto = { 325, .fields = "code comm group pid result sig" }, .has_more_fields = true,
	  .recorded_from = "signal", .is_not_light = true,
	  .record_filter = "sig >= 18 && sig <= 22", .follow = follow_signal },
	{ "cgroup_freeze", FREEZER_EVENT, .follow = follow_freeze },
	{ "cgroup_unfreeze", FREEZER_EVENT, .follow = follow_unfreeze },
};

const struct tracker stop_tracker = { events,
				      COUNT_OF(events),
				      .gives_clues = true,
				      .hooks_on_demand = true,
				      .state_size = sizeof(struct stops),
				      .on_wake = on_wake,
				      .clear = clear_stops };
