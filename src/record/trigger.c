#include "record/trigger.h"

#include "rounds/roles.h"
#include "why/findings.h"

/* To see the switch-out that a wait follows, and with --from timer, the timer's start. */
#define LEAD_NS (20 * NS_PER_MS)
#define TIMER_LEAD_NS NS_PER_S
#define FINDING_LIMIT 3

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
	const struct thread *thread = threads_at(model_threads(finder->model), wait->thread);
	int32_t tid = thread->tid;

	/* Each look is a long round of our own, and each saved file blocks us. */
	if (!kind_is_in(wait->kind, KINDS_OF_WAITS) && thread_is_tracer(finder->model, thread))
		return;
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

/* Late is what a summary of the same stretch would report. */
static void consider_findings(struct finder *finder, struct selection *selection)
{
	SCOPED(findings) findings = { 0 };

	findings_make(&findings, selection, FINDING_LIMIT, false);
	foreach (finding, &findings) {
		struct interval round = rounds_interval(selection->rounds, &finding->round);

		if (!finding->is_unjudged)
			consider(finder, &round, finding->round.flags & ROUND_OPEN);
	}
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
	bool is_for_late = trigger->query->min_ns == TIME_NONE;
	struct query query = *trigger->query;
	struct selection selection;

	if (is_for_late) {
		finder->analysis = (struct analysis){ .wants_holders = true };
		query.earliest_start_ns = trigger->quiet_until_ns;
	}
	ring_source_init(&source);
	struct model *model = model_new(&source.events, &(struct model_options){ trigger->origin });
	finder->model = model;
	selection_init(&selection, model, &query);
	bool ok = selection_run(&selection, &finder->analysis, err);
	if (ok && is_for_late)
		consider_findings(finder, &selection);
	selection_clear(&selection);
	model_free(model);
	page_decoder_clear(&source.pages);
	return ok;
}

static int64_t limit_of(const struct trigger *trigger)
{
	return MAX(trigger->query->min_ns, 0);
}

int64_t trigger_reach(const struct trigger *trigger)
{
	return (trigger->is_open ? trigger->wait.start_ns :
				   trigger->looked_ns - limit_of(trigger)) -
	       MAX(trigger->lead_ns, trigger->origin == FROM_TIMER ? TIMER_LEAD_NS : LEAD_NS);
}

enum look_result trigger_look(struct trigger *trigger, const struct ring *ring, int64_t now_ns,
			      bool is_last, struct error *err)
{
	struct finder finder = { { .reset = forget,
				   .add = take_ended,
				   .add_open = take_open,
				   .wants_open_states = true },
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
	trigger->is_open = finder.tid && finder.is_open && !is_last &&
			   interval_length(&finder.wait) < limit_of(trigger) + trigger->patience_ns;
	if (trigger->is_open)
		return LOOK_NOTHING;
	/* Another long wait may follow, so the next look starts where this one ended. */
	trigger->quiet_until_ns = trigger->wait.end_ns;
	trigger->looked_ns = MIN(trigger->wait.end_ns + limit_of(trigger), now_ns);
	return LOOK_CAUGHT;
}
