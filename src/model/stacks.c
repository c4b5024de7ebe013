/* Gives stacks to the sleeps and waits that they were logged at, and passes samples on. */
#include "model/state.h"

/* ftrace logs the kernel's part of a stack and the user's as two events, within this time. */
#define PARTS_WITHIN_NS NS_PER_MS
#define RUNTIME_FRAMES 6 /* between a function of the C library and its system call */

/* The latest stack of a CPU. Zeroed is none. */
struct logged_stack {
	const struct thread *thread;
	int64_t time_ns;
	uint32_t scheduler_events; /* of the CPU, then */
	stack_id kernel;
	stack_id user;
	enum { AT_OTHER_EVENT, AT_SAMPLE, AT_SWITCH, BEFORE_SWITCH } occasion;
};

/* What a stack's frames say. */
struct stack_facts {
	name_id telling_function;
	bool is_known : 1;
	bool is_telling : 1;
	bool is_in_scheduler : 1;
	bool is_nanosleep : 1;
	bool has_user_facts : 1;
	bool is_condition_wait : 1;
};

struct stack_state {
	ARRAY(struct logged_stack) cpus;
	ARRAY(struct logged_stack) threads; /* the latest of each that was logged before a switch */
	struct map joined;		    /* by the two parts */
	ARRAY(struct stack_facts) facts;    /* by stack */
	ARRAY(struct stack_facts) functions; /* by name: of a stack with that frame alone */
};

static inline struct logged_stack *latest_of(struct model *model, uint16_t cpu)
{
	struct stack_state *tracker = tracker_state(model, TRACKER_stack);

	ARRAY_EXTEND(&tracker->cpus, (size_t)cpu + 1);
	return &tracker->cpus.items[cpu];
}

static struct logged_stack *early_stack_of(struct model *model, const struct thread *thread)
{
	struct stack_state *tracker = tracker_state(model, TRACKER_stack);

	ARRAY_EXTEND(&tracker->threads, (size_t)thread->id + 1);
	return &tracker->threads.items[thread->id];
}

static void clear_tracker(void *state)
{
	struct stack_state *tracker = state;

	free(tracker->cpus.items);
	free(tracker->threads.items);
	map_clear(&tracker->joined);
	free(tracker->facts.items);
	free(tracker->functions.items);
}

NOINLINE static stack_id join_parts(struct model *model, const struct logged_stack *logged)
{
	struct stack_state *tracker = tracker_state(model, TRACKER_stack);
	uint64_t key = (uint64_t)logged->user << 32 | logged->kernel;

	if (!map_get(&tracker->joined, key))
		map_put(&tracker->joined, key,
			stacks_join(model->source->info->stacks, logged->user, logged->kernel));
	return map_get(&tracker->joined, key);
}

static inline stack_id whole_of(struct model *model, const struct logged_stack *logged)
{
	return logged->user && logged->kernel ? join_parts(model, logged) :
						logged->user | logged->kernel;
}

/* Many stacks end in the same few functions. */
static struct stack_facts facts_of_function(struct model *model, name_id function)
{
	struct stack_state *tracker = tracker_state(model, TRACKER_stack);

	ARRAY_EXTEND(&tracker->functions, (size_t)function + 1);
	struct stack_facts *facts = &tracker->functions.items[function];
	if (!facts->is_known) {
		struct span name = span_of(names_text(model->names, function));

		facts->is_known = true;
		facts->is_in_scheduler = span_ends(name, "_sched_switch");
		facts->is_telling = catalog_is_telling_frame(name);
		facts->telling_function =
			facts->is_telling ? function_named(model, function) : NAME_NONE;
		facts->is_nanosleep = facts->is_telling && span_find(name, "nanosleep");
	}
	return *facts;
}

NOINLINE static void learn_facts(struct model *model, stack_id stack, struct stack_facts *facts)
{
	bool is_in_scheduler = false;

	for (const struct stack_frame *frame; stack && !facts->is_telling; stack = frame->caller) {
		frame = stacks_frame(model->source->info->stacks, stack);
		if (frame->module != NAMED_IN_KERNEL)
			break;
		*facts = facts_of_function(model, (name_id)frame->place);
		is_in_scheduler |= facts->is_in_scheduler;
	}
	facts->is_known = true;
	facts->is_in_scheduler = is_in_scheduler;
}

static inline struct stack_facts *facts_of(struct model *model, stack_id stack)
{
	struct stack_state *tracker = tracker_state(model, TRACKER_stack);

	ARRAY_EXTEND(&tracker->facts, (size_t)stack + 1);
	if (UNLIKELY(!tracker->facts.items[stack].is_known))
		learn_facts(model, stack, &tracker->facts.items[stack]);
	return &tracker->facts.items[stack];
}

static bool is_in_condition_wait(struct model *model, stack_id stack)
{
	struct stack_facts *facts = facts_of(model, stack);
	struct stacks *stacks = model->source->info->stacks;

	/* Only here are a program's frames named within the turn, so it is done once. */
	for (unsigned depth = 0; !facts->has_user_facts && stack && depth < RUNTIME_FRAMES;
	     stack = stacks_frame(stacks, stack)->caller) {
		if (stacks_is_in_kernel(stacks, stack))
			continue;
		struct span name =
			span_of(names_text(model->names, stacks_function(stacks, stack)));
		/* On its way out, such a wait takes the mutex again. */
		if (span_find(name, "mutex") || span_find(name, "lock_wait"))
			break;
		facts->is_condition_wait |= span_find(name, "pthread_cond_") != NULL;
		depth++;
	}
	facts->has_user_facts = true;
	return facts->is_condition_wait;
}

static inline void tell_sample(struct model *model, uint16_t cpu, const struct logged_stack *logged)
{
	stack_id stack = logged->occasion <= AT_SAMPLE ? whole_of(model, logged) : STACK_NONE;

	if (stack)
		tell_clue(model,
			  &(struct clue){ CLUE_SAMPLE, cpu, logged->time_ns, (int32_t)stack,
					  logged->occasion != AT_SAMPLE, logged->thread->id });
}

/* A stack may replace one from before the switch, and its second part its first. Clues must not
 * tie. */
static inline void give_to_thread(struct model *model, struct thread *thread,
				  const struct logged_stack *logged, name_id sleeps_in)
{
	int64_t step_ns = !thread->now.stack ? 0 : logged->user && logged->kernel ? 2 : 1;

	thread->now.stack = whole_of(model, logged);
	tell_clue(model, &(struct clue){ CLUE_STACK, thread->id, model->now_ns + step_ns,
					 (int32_t)thread->now.stack, .amount = sleeps_in });
}

static inline void begin_stack(struct model *model, const struct event *event,
			       const struct thread *thread)
{
	struct logged_stack *latest = latest_of(model, event->cpu);

	tell_sample(model, event->cpu, latest);
	*latest = (struct logged_stack){ thread, model->now_ns,
					 model->cpus[event->cpu].scheduler_events };
}

static void follow_sample(struct model *model, const struct event *event)
{
	const struct thread *thread = model->observer ? logging_thread(model, event) : NULL;

	if (!thread)
		return;
	begin_stack(model, event, thread);
	latest_of(model, event->cpu)->occasion = AT_SAMPLE;
}

static bool continues(const struct model *model, const struct event *event,
		      const struct logged_stack *latest, const struct thread *thread)
{
	return latest->thread == thread &&
	       !(event->stack.is_user ? latest->user : latest->kernel) &&
	       latest->scheduler_events == model->cpus[event->cpu].scheduler_events &&
	       event->time_ns - latest->time_ns <= PARTS_WITHIN_NS;
}

__attribute__((always_inline)) static inline void take_stack(struct model *model, uint16_t cpu,
							     struct thread *thread,
							     struct logged_stack *latest,
							     stack_id stack)
{
	struct stack_facts facts = *facts_of(model, stack);
	bool awaits_lock = lock_is_awaited(model, thread);

	if (UNLIKELY(awaits_lock) && is_in_condition_wait(model, stack))
		lock_deny(model, thread);
	if (!thread_is_off_cpu(thread) || thread == model->cpus[cpu].current) {
		if (facts.is_in_scheduler || awaits_lock) {
			latest->occasion = BEFORE_SWITCH;
			*early_stack_of(model, thread) = *latest;
		}
		return;
	}
	latest->occasion = AT_SWITCH;
	name_id sleeps_in = stack == latest->kernel ?
				    facts.telling_function :
				    facts_of(model, latest->kernel)->telling_function;
	give_to_thread(model, thread, latest,
		       thread_sleeps_since(thread) != TIME_NONE ? sleeps_in : NAME_NONE);
	if (UNLIKELY(facts.is_nanosleep) && thread->now.phase == PHASE_ASLEEP)
		thread->now.timeout_ns = TIMEOUT_AT_ANY_TIME;
}

static inline void demand_hooks(struct model *model)
{
	if (UNLIKELY(!(model->switch_hooks >> TRACKER_stack & 1)))
		tracker_demand_hooks(model, TRACKER_stack);
}

/* ftrace logs a switch's stack just after it, in the name of the thread that left. */
static void follow_stack(struct model *model, const struct event *event)
{
	struct thread *thread =
		event->tid ? threads_find(&model->threads, event->tid) : model->idle;
	struct logged_stack *latest = latest_of(model, event->cpu);

	if (!thread || !event->stack.id)
		return;
	demand_hooks(model);
	if (!continues(model, event, latest, thread))
		begin_stack(model, event, thread);
	*(event->stack.is_user ? &latest->user : &latest->kernel) = event->stack.id;
	if (latest->occasion != AT_SAMPLE && thread->id)
		take_stack(model, event->cpu, thread, latest, event->stack.id);
}

NOINLINE void follow_stack_of_switch(struct model *model, const struct event *event,
				     struct thread *prev)
{
	struct logged_stack *latest = latest_of(model, event->cpu);

	if (!prev->id)
		return;
	demand_hooks(model);
	prev->now.stack = STACK_NONE;
	begin_stack(model, event, prev);
	latest->kernel = event->sched_switch.stack;
	take_stack(model, event->cpu, prev, latest, event->sched_switch.stack);
}

NOINLINE static void give_earlier_stack(struct model *model, uint16_t cpu,
					const struct thread *prev)
{
	struct logged_stack *latest = latest_of(model, cpu);
	struct thread *thread = threads_at(&model->threads, prev->id);

	thread->now.stack = STACK_NONE;
	if (latest->occasion == BEFORE_SWITCH && latest->thread == prev &&
	    (lock_is_awaited(model, prev) || facts_of(model, latest->kernel)->is_in_scheduler))
		give_to_thread(model, thread, latest, NAME_NONE);
	/* An interrupt's sample, or a preemption, may come between a call and its sleep. */
	else if (lock_call_since(model, prev) != INT64_MAX &&
		 early_stack_of(model, prev)->time_ns >= lock_call_since(model, prev))
		give_to_thread(model, thread, early_stack_of(model, prev), NAME_NONE);
	if (latest->occasion == BEFORE_SWITCH)
		*latest = (struct logged_stack){ 0 };
}

static void on_switch(struct model *model, const struct event *event, const struct thread *prev,
		      const struct thread *next)
{
	(void)next;
	if (!event->sched_switch.stack || !prev->id)
		give_earlier_stack(model, event->cpu, prev);
}

static void finish(struct model *model)
{
	const struct stack_state *tracker = tracker_state(model, TRACKER_stack);

	foreach (latest, &tracker->cpus)
		tell_sample(model, (uint16_t)(latest - tracker->cpus.items), latest);
}

#define SAMPLE EVENT_SAMPLE, PAYLOAD_NAME_ONLY, .has_more_fields = true, .follow = follow_sample

static const struct catalog_entry events[] = {
	{ .kind = EVENT_STACK, .payload = PAYLOAD_NAME_ONLY, .follow = follow_stack },
	{ "cpu_sample", SAMPLE },
	/* perf's, which may have terms after their names. */
	{ "cpu-clock", SAMPLE, .is_prefix = true },
	{ "task-clock", SAMPLE, .is_prefix = true },
	{ "cycles", SAMPLE, .is_prefix = true },
	{ "cpu-cycles", SAMPLE, .is_prefix = true },
	{ "cpu/cycles", SAMPLE, .is_prefix = true },
	{ "cpu_core/cycles", SAMPLE, .is_prefix = true },
	{ "cpu_atom/cycles", SAMPLE, .is_prefix = true },
};

const struct tracker stack_tracker = { events,
				       COUNT_OF(events),
				       .hooks_on_demand = true,
				       .state_size = sizeof(struct stack_state),
				       .on_switch = on_switch,
				       .finish = finish,
				       .clear = clear_tracker };
