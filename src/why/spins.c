#include "why/spins.h"

/* The owner may be preempted for one part in so many of a spin. */
#define PREEMPTED_PART 20

static bool stack_is_spinning(const struct model *model, stack_id stack)
{
	const struct trace_info *info = model_info(model);
	const struct stack_frame *frame = stack ? stacks_frame(info->stacks, stack) : NULL;

	if (!frame || frame->module != NAMED_IN_KERNEL)
		return false;
	struct span name = span_of(names_text(info->names, (name_id)frame->place));
	return span_find(name, "_spin_on_owner") || span_find(name, "_optimistic_spin") ||
	       span_equals(name, "osq_lock");
}

/* A spin can outlast a brief preemption of the owner. */
static bool ran_throughout(const struct history *history, uint32_t thread, const struct spin *spin)
{
	int64_t spare_ns = (spin->end_ns - spin->start_ns) / PREEMPTED_PART;
	struct segment state = { .end_ns = spin->start_ns };

	while (state.end_ns < spin->end_ns && spare_ns >= 0) {
		if (!history_at(history, TRACK_STATES, thread, state.end_ns, &state) ||
		    (state.kind != KIND_RUNNING && state.kind != KIND_PREEMPTED))
			return false;
		spare_ns -= state.kind == KIND_PREEMPTED ? state.end_ns - state.start_ns : 0;
	}
	return spare_ns >= 0;
}

/* The one other thread that ran in the kernel from its start to its end, and did not spin too. */
static uint32_t owner_of(const struct history *history, uint16_t own_cpu, const struct spin *spin)
{
	const struct model *model = history->model;
	uint32_t owner = 0;

	for (uint16_t cpu = 0; cpu < model_survey(model)->cpus; cpu++) {
		struct segment sample;

		if (cpu == own_cpu ||
		    !history_within(history, TRACK_SAMPLES, cpu, spin->start_ns, spin->end_ns,
				    &sample) ||
		    !sample.amount || stack_is_spinning(model, sample.who) ||
		    stacks_frame(model_info(model)->stacks, sample.who)->module !=
			    NAMED_IN_KERNEL ||
		    !ran_throughout(history, (uint32_t)sample.amount, spin))
			continue;
		if (owner)
			return 0;
		owner = (uint32_t)sample.amount;
	}
	return owner;
}

struct spin spin_find(const struct history *history, uint32_t thread, uint16_t cpu,
		      int64_t start_ns, int64_t end_ns)
{
	struct segment sample = { .end_ns = start_ns };
	struct spin spin = { 0 };
	unsigned samples = 0;

	/* The track also has the stacks of other events, which show no spin. */
	if (!survey_has(model_survey(history->model), EVENT_SAMPLE) ||
	    store_end(history->store, TRACK_SAMPLES, cpu) <= start_ns)
		return spin;
	for (bool goes_on = true; goes_on;) {
		goes_on =
			history_within(history, TRACK_SAMPLES, cpu, sample.end_ns, end_ns, &sample);
		if (goes_on && sample.kind)
			continue;
		if (goes_on && sample.amount == thread &&
		    stack_is_spinning(history->model, sample.who)) {
			spin.start_ns = samples++ ? spin.start_ns : sample.start_ns;
			spin.end_ns = sample.end_ns;
			continue;
		}
		/* One sample alone may have caught a spin of a microsecond. */
		spin.owner = samples > 1 ? owner_of(history, cpu, &spin) : 0;
		if (spin.owner)
			break;
		samples = 0;
	}
	return spin;
}
