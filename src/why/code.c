#include "why/code.h"

#include "event/catalog.h"
#include "why/noise_path.h"

/* A stack is told as far in as one sample in this many has it. */
#define LEAST_SHARE 3
#define TRACER_STACK_LIMIT_NS NS_PER_MS

struct counted_stack {
	stack_id stack;
	uint64_t count;
	ARRAY(stack_id) callers; /* itself first; they are taken off from the outermost */
};

struct profile {
	struct part_taker taker;
	const struct history *history;
	const struct diagnosis *diagnosis;
	/* By stack: samples, and then stacks of other events, which count if there is no sample. */
	KEYED_ARRAY(struct counted_stack) stacks[2];
	KEYED_ARRAY(int64_t) callbacks_ns; /* by function */
	int64_t held_ns;
	name_id callback; /* with the most time */
};

static void profile_clear(struct profile *profile)
{
	for (size_t i = 0; i < COUNT_OF(profile->stacks); i++) {
		foreach (counted, &profile->stacks[i])
			free(counted->callers.items);
		KEYED_CLEAR(&profile->stacks[i]);
	}
	KEYED_CLEAR(&profile->callbacks_ns);
}

/* Of any thread, if that is 0. */
static void add_samples(struct profile *profile, uint16_t cpu, uint32_t thread, int64_t start_ns,
			int64_t end_ns)
{
	for (struct segment sample;
	     history_within(profile->history, TRACK_SAMPLES, cpu, start_ns, end_ns, &sample);
	     start_ns = sample.end_ns) {
		if (thread && sample.amount != thread)
			continue;
		struct counted_stack *counted =
			KEYED_FIND_OR_ADD(&profile->stacks[sample.kind != 0], sample.who);
		counted->stack = sample.who;
		counted->count++;
	}
}

static void add_runs(struct profile *profile, uint32_t thread, int64_t start_ns, int64_t end_ns)
{
	for (struct segment state;
	     start_ns < end_ns &&
	     history_within(profile->history, TRACK_STATES, thread, start_ns, end_ns, &state);
	     start_ns = state.end_ns)
		if (state.kind == KIND_RUNNING)
			add_samples(profile, state.cpu, thread, MAX(state.start_ns, start_ns),
				    MIN(state.end_ns, end_ns));
}

static void add_callbacks(struct profile *profile, const struct part *part)
{
	struct segment run = { .end_ns = part->start_ns };

	while (history_within(profile->history, TRACK_CALLBACKS, part->cpu, run.end_ns,
			      part->end_ns, &run)) {
		int64_t *own_ns = KEYED_FIND_OR_ADD(&profile->callbacks_ns, run.who);

		*own_ns += MIN(run.end_ns, part->end_ns) - MAX(run.start_ns, part->start_ns);
		if (!profile->callback ||
		    *own_ns > *KEYED_FIND(&profile->callbacks_ns, profile->callback))
			profile->callback = run.who;
	}
}

/* The interrupt that takes a sample is a part of its own, so a thread's samples lie between its. */
static void take_part(struct part_taker *taker, const struct part *part)
{
	struct profile *profile = (struct profile *)taker;
	const struct part *main = &profile->diagnosis->main->longest;
	uint32_t holder = main->waits ? actor_id(main->by) : main->thread;

	if (part->thread != main->thread || part->cpu == CPU_NONE || part->waits != main->waits)
		return;
	if (actor_is_handler(main->by)) {
		if (part->by != main->by &&
		    (actor_kind(main->by) != ACTOR_SOFTIRQ || actor_kind(part->by) != ACTOR_IRQ))
			return;
		add_samples(profile, part->cpu, 0, part->start_ns, part->end_ns);
		add_callbacks(profile, part);
		profile->held_ns += part->end_ns - part->start_ns;
	} else if (part->cause == main->cause || actor_kind(part->by) == ACTOR_IRQ) {
		add_samples(profile, part->cpu,
			    diagnosis_blames_crowd(profile->diagnosis) ? 0 : holder, part->start_ns,
			    part->end_ns);
	}
}

static void add_path(struct profile *profile)
{
	const struct store *store = profile->history->store;

	if (store_has_sort(store, TRACK_SAMPLES) || store_has_sort(store, TRACK_CALLBACKS))
		path_walk(profile->history, &profile->diagnosis->delay, profile->diagnosis->detail,
			  &profile->taker);
}

static stack_id outermost_of(const struct counted_stack *counted)
{
	return counted->callers.count ? counted->callers.items[counted->callers.count - 1] :
					STACK_NONE;
}

/* The function that most of the stacks have as their outermost. Ties go to the earliest stack. */
static name_id heaviest_function(struct stacks *stacks, const struct counted_stack *counted,
				 size_t count, uint64_t *most)
{
	KEYED_ARRAY(uint64_t) counts = { 0 };
	name_id heaviest = NAME_NONE;

	*most = 0;
	for (const struct counted_stack *each = counted; each < counted + count; each++) {
		if (!outermost_of(each))
			continue;
		name_id function = stacks_function(stacks, outermost_of(each));
		uint64_t *own = KEYED_FIND_OR_ADD(&counts, function);
		*own += each->count;
		heaviest = *own > *most ? function : heaviest;
		*most = MAX(*most, *own);
	}
	KEYED_CLEAR(&counts);
	return heaviest;
}

/* Goes down the tree of functions by the heaviest branch, while that is heavy enough. */
static stack_id commonest_stack(struct stacks *stacks, struct counted_stack *counted, size_t count)
{
	stack_id commonest = STACK_NONE;
	uint64_t total = 0;
	uint64_t most;

	for (struct counted_stack *each = counted; each < counted + count; each++) {
		total += each->count;
		for (stack_id at = each->stack; at; at = stacks_frame(stacks, at)->caller)
			ARRAY_PUSH(&each->callers, at);
	}
	for (name_id function; (function = heaviest_function(stacks, counted, count, &most)) &&
			       most * LEAST_SHARE >= total;) {
		uint64_t largest = 0;

		for (struct counted_stack *each = counted; each < counted + count; each++) {
			if (!outermost_of(each) ||
			    stacks_function(stacks, outermost_of(each)) != function) {
				each->callers.count = 0;
				continue;
			}
			commonest = each->count > largest ? outermost_of(each) : commonest;
			largest = MAX(largest, each->count);
			each->callers.count--;
		}
	}
	return commonest;
}

/* The stack of another event says where the thread was only as far as its own code. */
static stack_id user_part_of(const struct stacks *stacks, stack_id stack)
{
	while (stacks_is_in_kernel(stacks, stack))
		stack = stacks_frame(stacks, stack)->caller;
	return stack;
}

/* A handler's own frames, without those of the code that it interrupted; or none. */
static stack_id part_in_handler(const struct history *history, stack_id stack, actor handler)
{
	enum event_context context =
		actor_kind(handler) == ACTOR_SOFTIRQ ? CONTEXT_SOFTIRQ : CONTEXT_IRQ;
	struct stacks *stacks = model_info(history->model)->stacks;
	struct frame_list frames;

	frames.count = 0;
	for (; stacks_is_in_kernel(stacks, stack); stack = stacks_frame(stacks, stack)->caller) {
		frame_list_add(&frames, NAMED_IN_KERNEL, stacks_frame(stacks, stack)->place);
		if (catalog_context_of_frame(span_of(
			    model_name(history->model, stacks_function(stacks, stack)))) == context)
			return stacks_intern(stacks, &frames);
	}
	return STACK_NONE;
}

static void find_sleep(const struct history *history, uint32_t thread, int64_t time_ns,
		       stack_id *stack, name_id *call)
{
	struct segment found;

	if (!history_at(history, TRACK_STATES, thread, time_ns, &found) ||
	    !segment_is_sleep(&found))
		return;
	*stack = history_stack(history, thread, &found);
	if (call && history_at(history, TRACK_SYSCALLS, thread, time_ns, &found))
		*call = found.who;
}

/* Where a thread was that spun for a lock, by a sample of it. */
static void find_spin(const struct history *history, uint32_t thread, int64_t time_ns,
		      stack_id *stack)
{
	struct segment sample;
	struct segment run;

	if (history_at(history, TRACK_STATES, thread, time_ns, &run) && run.kind == KIND_RUNNING &&
	    history_within(history, TRACK_SAMPLES, run.cpu, time_ns, run.end_ns, &sample) &&
	    sample.amount == thread)
		*stack = sample.who;
}

static void find_culprit(struct diagnosis *diagnosis, const struct history *history,
			 int64_t time_ns)
{
	struct stacks *stacks = model_info(history->model)->stacks;
	const struct part *main = &diagnosis->main->longest;
	const struct insight *insight = &diagnosis->insight;
	SCOPED(profile) profile = { { take_part }, history, diagnosis };
	actor culprit = diagnosis_culprit(diagnosis);
	uint32_t thread = actor_kind(culprit) == ACTOR_THREAD ? actor_id(culprit) : 0;
	struct code *code = &diagnosis->code;

	if (insight->harm_end_ns)
		add_runs(&profile, thread, insight->harm_start_ns, insight->harm_end_ns);
	else if (main->cpu != CPU_NONE && culprit && (main->by || !main->waits))
		add_path(&profile);
	else if (thread && thread != main->thread)
		find_sleep(history, thread, time_ns, &code->culprit, NULL);
	code->culprit_slept = code->culprit;
	if (profile.callback &&
	    *KEYED_FIND(&profile.callbacks_ns, profile.callback) > profile.held_ns / 2) {
		code->callback = profile.callback;
		return;
	}
	foreach (counted, &profile.stacks[0]) {
		if (actor_is_handler(culprit))
			counted->stack = part_in_handler(history, counted->stack, culprit);
	}
	if (profile.stacks[0].count)
		code->culprit =
			commonest_stack(stacks, profile.stacks[0].items, profile.stacks[0].count);
	else if (profile.stacks[1].count && thread)
		code->culprit =
			user_part_of(stacks, commonest_stack(stacks, profile.stacks[1].items,
							     profile.stacks[1].count));
}

/* The function that kept the main part's CPU from taking an interrupt, or from switching. */
static void find_section(struct code *code, const struct history *history, const struct part *main)
{
	const int64_t half_ns = (main->end_ns - main->start_ns) / 2;
	struct segment section;

	for (int is_irqs = 1; is_irqs >= (main->cause == &timer_late_cause) && !code->section;
	     is_irqs--) {
		if (!history_at(history, is_irqs ? TRACK_IRQS_OFF : TRACK_PREEMPT_OFF, main->cpu,
				main->start_ns + half_ns, &section) ||
		    MIN(section.end_ns, main->end_ns) - MAX(section.start_ns, main->start_ns) <
			    half_ns)
			continue;
		code->section = section.who;
		code->section_kind = is_irqs ? KIND_IRQS_OFF : KIND_PREEMPT_OFF;
	}
}

/* The frames that an interrupt's stack has from the code that it interrupted. */
static stack_id below_interrupt(const struct history *history, stack_id stack)
{
	struct stacks *stacks = model_info(history->model)->stacks;
	stack_id below = stack;

	for (; stacks_is_in_kernel(stacks, stack); stack = stacks_frame(stacks, stack)->caller) {
		struct span name =
			span_of(model_name(history->model, stacks_function(stacks, stack)));

		if (catalog_context_of_frame(name) == CONTEXT_IRQ ||
		    (span_starts(name, "el") && span_ends(name, "_irq")))
			below = stacks_frame(stacks, stack)->caller;
	}
	return below;
}

/* A latency tracer logs its stack right after the event that it belongs to. */
static stack_id stack_after(const struct history *history, uint16_t cpu, uint32_t thread,
			    int64_t time_ns)
{
	struct segment sample;

	return history_within(history, TRACK_SAMPLES, cpu, time_ns, time_ns + TRACER_STACK_LIMIT_NS,
			      &sample) &&
			       sample.kind && (!thread || sample.amount == thread) ?
		       sample.who :
		       STACK_NONE;
}

/* timerlat keeps the stack of its interrupt, and irqsoff that of its section's end. */
static void find_code_of_sample(struct diagnosis *diagnosis, const struct history *history)
{
	const struct delay *sample = &diagnosis->delay;
	struct code *code = &diagnosis->code;
	struct segment clue;

	code->of_tracer = stack_after(
		history, sample->cpu,
		sample->sample == SAMPLE_OF_TIMERLAT && !sample->open ? sample->thread : 0,
		sample->end_ns);
	if (sample->sample == SAMPLE_OF_SECTION &&
	    noise_clue_of(history, sample, NOISE_SECTION_KIND, &clue)) {
		code->section = clue.who;
		code->section_kind = (enum interval_kind)clue.amount;
	} else if (noise_clue_of(history, sample, NOISE_TIMER_FIRES, &clue) &&
		   clue.who == diagnosis->main->longest.by) {
		code->culprit = below_interrupt(history, code->of_tracer);
	}
}

/* The wakeup tracers log a stack at the wake, and one where the holder was at last preempted. */
static void find_code_of_wakeup(struct diagnosis *diagnosis, const struct history *history)
{
	const struct part *main = &diagnosis->main->longest;
	struct code *code = &diagnosis->code;
	struct segment state;

	if (history_at(history, TRACK_STATES, main->thread, main->start_ns, &state))
		code->of_tracer = stack_after(history, main->cpu, 0, state.start_ns);
	if (!code->culprit && actor_kind(main->by) == ACTOR_THREAD &&
	    history_at(history, TRACK_STATES, actor_id(main->by), main->end_ns, &state) &&
	    state.kind == KIND_PREEMPTED)
		code->culprit = below_interrupt(history,
						history_stack(history, actor_id(main->by), &state));
}

void code_find(struct diagnosis *diagnosis, const struct history *history)
{
	if (!diagnosis->main || diagnosis->routine || !model_info(history->model)->stacks)
		return;
	const struct part *main = &diagnosis->main->longest;
	int64_t time_ns = part_middle(main);
	struct code *code = &diagnosis->code;

	if (main->cause == &not_preempted_cause || main->cause == &timer_late_cause)
		find_section(code, history, main);
	if (diagnosis->delay.sample) {
		find_code_of_sample(diagnosis, history);
		return;
	}
	if (main->depth) {
		find_sleep(history, diagnosis->delay.thread, time_ns, &code->stuck,
			   &code->stuck_call);
		find_spin(history, diagnosis->delay.thread, time_ns, &code->stuck);
	}
	find_sleep(history, main->thread, time_ns, &code->last, &code->last_call);
	find_culprit(diagnosis, history, time_ns);
	if (main->waits && model_has_wakeup_tracer(history->model))
		find_code_of_wakeup(diagnosis, history);
}
