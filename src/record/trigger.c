#include "record/trigger.h"

#include "query/selection.h"

/* To see the switch-out that a wait follows, and with --from timer, the timer's start. */
#define LEAD_NS (20 * NS_PER_MS)
#define TIMER_LEAD_NS NS_PER_S

struct finder {
	struct analysis analysis;
	const struct trigger *trigger;
	const struct model *model;
	struct interval wait;
	int32_t tid; /* 0 until one is found */
	bool is_open;
};

/* The earliest; but once one is being watched, that one alone. */
static void consider(struct finder *finder, const struct interval *wait, bool is_open)
{
	const struct trigger *trigger = finder->trigger;
	int32_t tid = threads_at(model_threads(finder->model), wait->thread)->tid;

	if (wait->start_ns < trigger->quiet_until_ns ||
	    (trigger->is_open && (tid != trigger->tid || wait->start_ns > trigger->wait.end_ns)) ||
	    (finder->tid && wait->start_ns >= finder->wait.start_ns))
		return;
	finder->wait = *wait;
	finder->tid = tid;
	finder->is_open = is_open;
}

static void take_ended(struct analysis *analysis, const struct interval *interval,
		       struct route route)
{
	(void)route;
	consider((struct finder *)analysis, interval, false);
}

static void take_open(struct analysis *analysis, const struct interval *interval,
		      struct route route)
{
	(void)route;
	consider((struct finder *)analysis, interval, true);
}

static void forget(struct analysis *analysis)
{
	((struct finder *)analysis)->tid = 0;
}

static bool search(struct finder *finder, const struct ring *ring, int64_t now_ns,
		   struct error *err)
{
	const struct trigger *trigger = finder->trigger;
	struct ring_source source = { .ring = ring,
				      .description = trigger->description,
				      .with_processes = trigger->query->pids.count > 0,
				      .from_ns = trigger_reach(trigger),
				      .to_ns = now_ns };
	struct selection selection;

	ring_source_init(&source);
	struct model *model = model_new(&source.events, &(struct model_options){ trigger->origin });
	finder->model = model;
	selection_init(&selection, model, trigger->query);
	bool ok = selection_run(&selection, &finder->analysis, err);
	selection_clear(&selection);
	model_free(model);
	page_decoder_clear(&source.pages);
	return ok;
}

int64_t trigger_reach(const struct trigger *trigger)
{
	return (trigger->is_open ? trigger->wait.start_ns :
				   trigger->looked_ns - trigger->query->min_ns) -
	       (trigger->origin == FROM_TIMER ? TIMER_LEAD_NS : LEAD_NS);
}

enum look_result trigger_look(struct trigger *trigger, const struct ring *ring, int64_t now_ns,
			      bool is_last, struct error *err)
{
	struct finder finder = { { .reset = forget, .add = take_ended, .add_open = take_open },
				 trigger };

	if (!search(&finder, ring, now_ns, err))
		return LOOK_FAILED;
	trigger->looked_ns = now_ns;
	/* Events that were lost since may hide the end of one that was seen to be long. */
	if (!finder.tid && !trigger->is_open)
		return LOOK_NOTHING;
	if (finder.tid) {
		trigger->wait = finder.wait;
		trigger->tid = finder.tid;
	}
	trigger->is_open =
		finder.tid && finder.is_open && !is_last &&
		interval_length(&finder.wait) < trigger->query->min_ns + trigger->patience_ns;
	if (trigger->is_open)
		return LOOK_NOTHING;
	/* Another long wait may follow, so the next look starts where this one ended. */
	trigger->quiet_until_ns = trigger->wait.end_ns;
	trigger->looked_ns = MIN(trigger->wait.end_ns + trigger->query->min_ns, now_ns);
	return LOOK_CAUGHT;
}
