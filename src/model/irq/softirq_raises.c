/* Who raised each softirq, and when. A wake that a softirq makes goes back to that. */
#include "model/irq/nesting.h"
#include "model/state.h"

enum { VECTOR_HI = 0, VECTOR_NET_TX = 2, VECTOR_NET_RX = 3, VECTOR_TASKLET = 6 };

struct pending {
	struct softirq_raise raises[SOFTIRQ_VECTORS];
};

struct softirq_raises {
	ARRAY(struct pending) cpus;
	bool are_recorded;
};

static struct softirq_raises *state_of(const struct model *model)
{
	return tracker_state(model, TRACKER_softirq_raise);
}

static struct pending *pending_on(const struct model *model, unsigned cpu)
{
	ARRAY_EXTEND(&state_of(model)->cpus, (size_t)cpu + 1);
	return &state_of(model)->cpus.items[cpu];
}

static struct softirq_raise *raise_of(const struct model *model, const struct event *event)
{
	uint32_t vector = (uint32_t)event->handler.number;

	return vector < SOFTIRQ_VECTORS && event->cpu != CPU_NONE ?
		       &pending_on(model, event->cpu)->raises[vector] :
		       NULL;
}

/* Timers, RCU and load balancing do everyone's work, whoever raises them. */
static bool does_raisers_work(int32_t vector)
{
	return vector == VECTOR_NET_RX || vector == VECTOR_NET_TX || vector == VECTOR_TASKLET ||
	       vector == VECTOR_HI;
}

static uint32_t raiser_of(struct model *model, const struct event *event)
{
	const struct cpu *cpu = &model->cpus[event->cpu];

	if (!does_raisers_work(event->handler.number) || cpu->irq_depth ||
	    event->context == CONTEXT_IRQ || event->context == CONTEXT_NMI)
		return 0;
	if (cpu->softirq || event->context == CONTEXT_SOFTIRQ)
		return cpu->raise.thread;
	/* With neither flags nor interrupt events, a device's interrupt looks like the thread. */
	if (event->context == CONTEXT_UNKNOWN && !model->sees_vectors &&
	    !survey_has(&model->survey, EVENT_IRQ_ENTRY))
		return 0;
	const struct thread *thread = logging_thread(model, event);
	return thread ? thread->id : 0;
}

/* Several raises can give one run, which is late from the first. */
static void follow_raise(struct model *model, const struct event *event)
{
	struct softirq_raise *raise = raise_of(model, event);

	state_of(model)->are_recorded = true;
	if (raise && !raise->raised_ns)
		*raise = (struct softirq_raise){ model->now_ns + 1,
						 nesting_interrupted_since(model, event->cpu),
						 raiser_of(model, event) };
}

static void follow_entry(struct model *model, const struct event *event)
{
	struct softirq_raise *raise = raise_of(model, event);

	model->cpus[event->cpu].raise = raise ? *raise : (struct softirq_raise){ 0 };
	if (raise)
		*raise = (struct softirq_raise){ 0 };
}

int64_t softirq_raised_at(const struct model *model, unsigned cpu)
{
	return model->cpus[cpu].raise.raised_ns - 1;
}

struct wake_origin origin_in_softirq(const struct model *model, const struct cpu *cpu)
{
	uint32_t current = cpu->current ? cpu->current->id : 0;
	bool is_deferred = cpu->softirq && cpu->softirq_is_own;

	if (!cpu->softirq || !cpu->raise.raised_ns)
		return (struct wake_origin){
			TIME_NONE, is_deferred || state_of(model)->are_recorded ? 0 : current, true
		};
	if (current && cpu->raise.thread == current)
		return (struct wake_origin){ TIME_NONE, current };
	return (struct wake_origin){ cpu->raise.since_ns, cpu->raise.thread, .is_softirq = true,
				     .is_deferred = is_deferred };
}

static void forget_raises(struct model *model, unsigned cpu)
{
	*pending_on(model, cpu) = (struct pending){ 0 };
}

static void clear_raises(void *state)
{
	free(((struct softirq_raises *)state)->cpus.items);
}

static const struct catalog_entry events[] = {
	{ "softirq_raise", .payload = PAYLOAD_HANDLER, .fields = { { ROLE_NUMBER, "vec" } },
	  .wordings = { "vec={number}" }, .perfetto = { 26, .fields = "vec" },
	  .recorded_from = "irq", .follow = follow_raise },
	{ .kind = EVENT_SOFTIRQ_ENTRY, .payload = PAYLOAD_HANDLER, .follow = follow_entry },
};

const struct tracker softirq_raise_tracker = { events,
					       COUNT_OF(events),
					       .kinds = KINDS_OF_HANDLERS,
					       .always_runs = true,
					       .state_size = sizeof(struct softirq_raises),
					       .on_gap = forget_raises,
					       .clear = clear_raises };
