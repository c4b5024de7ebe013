/* Function calls and marked slices. Each thread has a stack for each source of them. */
#include "event/line.h"
#include "model/state.h"

#define DEPTH_LIMIT 65536
/* A switch costs no more than this many frames, which are the outermost. */
#define VOTING_DEPTH 64

enum source { SOURCE_PROGRAM, SOURCE_KERNEL, SOURCE_MARKERS, SOURCE_COUNT };

struct frame {
	int64_t start_ns;
	int64_t nested_ns;	/* in callees, or off the CPU */
	struct cpu_vote ran_on; /* up to its thread's latest switch */
	uint64_t name_bits;	/* a bit for its name and for each of its callers' */
	name_id name;
	uint32_t identity;
	int32_t depth; /* as the trace gives it, or DEPTH_NONE */
};

struct stack {
	ARRAY(struct frame);
	size_t too_deep;   /* calls above the limit that have not returned */
	int64_t nested_ns; /* of a caller that began before the trace */
};

struct caller {
	struct stack stacks[SOURCE_COUNT];
	int64_t switched_ns; /* 0 before its first switch */
	bool is_off_cpu;
	bool was_preempted;
	int32_t graph_tid; /* a CPU's: the thread that function_graph last named, plus one */
};

struct callers {
	ARRAY(struct caller);
};

struct calls {
	struct callers threads;
	struct callers cpus; /* for the idle tasks, and for threads that the trace does not name */
	struct thread *recent;
	int64_t program_gap_end_ns;
};

static inline struct calls *calls_of(const struct model *model)
{
	return model->tracker_states[TRACKER_call];
}

static void callers_clear(struct callers *callers)
{
	foreach (caller, callers)
		for (size_t source = 0; source < SOURCE_COUNT; source++)
			free(caller->stacks[source].items);
	free(callers->items);
}

static void clear_calls(void *state)
{
	struct calls *calls = state;

	callers_clear(&calls->threads);
	callers_clear(&calls->cpus);
}

static inline struct caller *caller_of(struct calls *calls, const struct thread *thread,
				       unsigned cpu)
{
	struct callers *callers = thread && thread->id ? &calls->threads : &calls->cpus;
	size_t place = thread && thread->id ? thread->id : cpu;

	ARRAY_EXTEND(callers, place + 1);
	return &callers->items[place];
}

static inline enum source source_of(enum event_kind kind)
{
	if (kind == EVENT_CALL_ENTRY || kind == EVENT_CALL_EXIT)
		return SOURCE_PROGRAM;
	return event_kind_is_graph_call(kind) ? SOURCE_KERNEL : SOURCE_MARKERS;
}

static struct thread *find_caller(struct model *model, const struct event *event)
{
	struct event named = *event;

	if (event->tid == TID_NONE && event_kind_is_graph_call(event->kind))
		named.tid = caller_of(calls_of(model), NULL, event->cpu)->graph_tid - 1;
	return calls_of(model)->recent = logging_thread(model, &named);
}

static void unwind(struct model *model, struct stack *stack, int32_t depth)
{
	for (; stack->count && stack->items[stack->count - 1].depth >= depth; stack->count--)
		model->quality.unfinished++;
}

static inline uint64_t bit_of(name_id name)
{
	return UINT64_C(1) << name % 64;
}

static inline void enter(struct model *model, struct stack *stack, const struct event *event)
{
	if (UNLIKELY(stack->count == DEPTH_LIMIT)) {
		stack->too_deep++;
		model->quality.unfinished++;
		return;
	}
	ARRAY_RESERVE(stack, stack->count + 1);
	struct frame *frame = &stack->items[stack->count++];
	frame->start_ns = model->now_ns;
	frame->nested_ns = frame->ran_on.lead_ns = 0;
	frame->name_bits = bit_of(event->name) | (stack->count > 1 ? frame[-1].name_bits : 0);
	frame->name = event->name;
	frame->identity = event->call.identity;
	frame->depth = event->call.depth;
}

static inline bool is_open(const struct stack *stack, name_id name, uint32_t identity)
{
	for (size_t i = stack->count; i-- > 0 && (stack->items[i].name_bits & bit_of(name));)
		if (stack->items[i].name == name && stack->items[i].identity == identity)
			return true;
	return false;
}

static inline void add_nested(struct stack *stack, int64_t length_ns)
{
	int64_t *nested_ns =
		stack->count ? &stack->items[stack->count - 1].nested_ns : &stack->nested_ns;

	*nested_ns = add_saturating(*nested_ns, length_ns);
}

NOINLINE static uint16_t main_cpu_of(struct model *model, const struct thread *thread,
				     const struct frame *frame, uint16_t cpu)
{
	struct cpu_vote vote = frame->ran_on;

	if (cpu != CPU_NONE)
		cpu_vote_add(&vote, cpu,
			     model->now_ns - caller_of(calls_of(model), thread, cpu)->switched_ns);
	return vote.cpu;
}

/* The frame is no longer on the stack. */
static inline __attribute__((always_inline)) void
finish(struct model *model, struct stack *stack, const struct thread *thread,
       const struct event *event, const struct frame *frame, int64_t length_ns)
{
	bool of_program = source_of(event->kind) == SOURCE_PROGRAM;
	struct interval spare;
	struct interval *interval = place_interval(model, &spare);

	interval->start_ns = frame->start_ns;
	interval->end_ns = frame->start_ns + length_ns;
	interval->self_ns = MAX(length_ns - frame->nested_ns, 0);
	interval->thread = thread ? thread->id : 0;
	interval->comm = thread ? thread->comm : NAME_NONE;
	interval->name = frame->name;
	interval->waker = (struct waker){ 0 };
	interval->call.depth = (uint32_t)stack->count;
	interval->call.is_recursive = is_open(stack, frame->name, frame->identity);
	interval->prio = (int16_t)(thread ? thread->prio : PRIO_NONE);
	interval->cpu = UNLIKELY(frame->ran_on.lead_ns) ?
				main_cpu_of(model, thread, frame, event->cpu) :
				event->cpu;
	interval->kind = event->kind == EVENT_SLICE_END ? KIND_SLICE : KIND_FUNCTION;
	interval->threadless = !thread;
	interval->context = (struct interval_context){ 0 };
	add_nested(stack, length_ns);
	emit_placed_unless(model, interval,
			   of_program ? frame->start_ns < calls_of(model)->program_gap_end_ns :
					frame->start_ns < model->coverage.gap_end_ns);
}

static inline void leave(struct model *model, struct stack *stack, const struct thread *thread,
			 const struct event *event)
{
	const struct frame *top = stack->count ? &stack->items[stack->count - 1] : NULL;
	int64_t length_ns = event->call.duration_ns;
	struct frame frame = { .name = event->name };

	if (UNLIKELY(stack->too_deep)) {
		stack->too_deep--;
		return;
	}
	if (top && top->depth == event->call.depth && (!event->name || event->name == top->name)) {
		stack->count--;
		if (length_ns == TIME_NONE) {
			finish(model, stack, thread, event, top, model->now_ns - top->start_ns);
			return;
		}
		frame = *top;
	} else if (length_ns == TIME_NONE || !event->name) {
		model->quality.unfinished++;
		return;
	} else if (!top) {
		frame.nested_ns = stack->nested_ns;
		stack->nested_ns = 0;
	}
	/* Text with no times has its calls start at 0. */
	frame.start_ns = MAX(model->now_ns - length_ns, 0);
	finish(model, stack, thread, event, &frame, length_ns);
}

/* Without depths, an exit that names a caller means that its callees were jumped out of. */
static void unwind_to_name(struct model *model, struct stack *stack, name_id name)
{
	if (!name || stack->too_deep || !is_open(stack, name, 0))
		return;
	for (; stack->items[stack->count - 1].name != name; stack->count--)
		model->quality.unfinished++;
}

static void note_run(struct caller *caller, uint16_t cpu, int64_t end_ns)
{
	for (struct stack *stack = caller->stacks; stack < caller->stacks + SOURCE_COUNT; stack++)
		for (size_t i = 0; i < MIN(stack->count, VOTING_DEPTH); i++)
			cpu_vote_add(&stack->items[i].ran_on, cpu,
				     end_ns - MAX(stack->items[i].start_ns, caller->switched_ns));
}

/* Either thread may be NULL. */
static void calls_switch(struct model *model, const struct event *event, const struct thread *prev,
			 const struct thread *next)
{
	struct caller *caller;

	if (prev && prev->id) {
		caller = caller_of(calls_of(model), prev, 0);
		if (event->cpu != CPU_NONE && !caller->is_off_cpu)
			note_run(caller, event->cpu, model->now_ns);
		caller->is_off_cpu = true;
		caller->switched_ns = model->now_ns;
	}
	if (!next || !next->id)
		return;
	caller = caller_of(calls_of(model), next, 0);
	for (size_t source = 0; caller->is_off_cpu && source < SOURCE_COUNT; source++)
		add_nested(&caller->stacks[source], model->now_ns - caller->switched_ns);
	caller->is_off_cpu = false;
	caller->switched_ns = model->now_ns;
}

static void follow_own_switch(struct model *model, const struct thread *thread,
			      const struct event *event)
{
	const struct caller *caller = caller_of(calls_of(model), thread, event->cpu);
	enum interval_kind kind = caller->was_preempted ? KIND_PREEMPTED : KIND_SLEEPING;
	struct interval interval =
		interval_of_nobody(caller->is_off_cpu ? kind : KIND_RUNNING, NAME_NONE, event->cpu,
				   caller->switched_ns, model->now_ns);

	interval.thread = thread ? thread->id : 0;
	if (model->observer && interval.thread && caller->switched_ns &&
	    caller->is_off_cpu != event->thread_switch.leaves)
		model->observer->on_state(model->observer, &interval, &NO_WAKE_ORIGIN);
	if (event->thread_switch.leaves)
		calls_switch(model, event, thread, NULL);
	else
		calls_switch(model, event, NULL, thread);
	caller_of(calls_of(model), thread, event->cpu)->was_preempted =
		event->thread_switch.is_preempted;
}

static void follow_call(struct model *model, const struct event *event)
{
	const struct thread *thread = calls_of(model)->recent;
	enum event_kind kind = event->kind;
	bool enters =
		kind == EVENT_CALL_ENTRY || kind == EVENT_GRAPH_ENTRY || kind == EVENT_SLICE_BEGIN;

	if (UNLIKELY(!thread || thread->live_tid != event->tid || thread->now.phase == PHASE_DEAD ||
		     event->cpu != CPU_NONE))
		thread = find_caller(model, event);
	if (UNLIKELY(kind == EVENT_THREAD_SWITCH)) {
		follow_own_switch(model, thread, event);
		return;
	}
	struct stack *stack =
		&caller_of(calls_of(model), thread, event->cpu)->stacks[source_of(kind)];
	if (event->call.depth != DEPTH_NONE)
		unwind(model, stack, event->call.depth + !enters);
	else if (!enters)
		unwind_to_name(model, stack, event->name);
	if (!enters)
		leave(model, stack, thread, event);
	else if (event->call.duration_ns == TIME_NONE)
		enter(model, stack, event);
	else /* text folds a call that makes no other into one line */
		finish(model, stack, thread, event,
		       &(struct frame){ model->now_ns, .name = event->name },
		       event->call.duration_ns);
}

static void follow_slice(struct model *model, const struct event *event)
{
	struct event call = *event;

	call.call.duration_ns = TIME_NONE;
	call.call.depth = DEPTH_NONE;
	call.call.identity = 0;
	follow_call(model, &call);
}

NOINLINE const struct event *follow_calls_of_thread(struct model *model, const struct event *event,
						    const struct event *end)
{
	const struct thread *thread = calls_of(model)->recent;
	const int64_t gap_ns = model->coverage.next_ns;
	const int32_t tid = event[-1].tid;

	if (!thread || !thread->id || thread->live_tid != tid)
		return event;
	struct stack *stack = &caller_of(calls_of(model), thread, CPU_NONE)->stacks[SOURCE_PROGRAM];
	for (; event < end && event->tid == tid && event->cpu == CPU_NONE && stack->count &&
	       !stack->too_deep && event->time_ns >= model->now_ns && event->time_ns <= gap_ns &&
	       event->call.duration_ns == TIME_NONE;
	     event++) {
		const struct frame *top = &stack->items[stack->count - 1];

		if (event->kind == EVENT_CALL_ENTRY && event->call.depth > top->depth) {
			model->now_ns = event->time_ns;
			enter(model, stack, event);
		} else if (event->kind == EVENT_CALL_EXIT && event->call.depth == top->depth &&
			   event->name == top->name) {
			model->now_ns = event->time_ns;
			stack->count--;
			finish(model, stack, thread, event, top, event->time_ns - top->start_ns);
		} else {
			break;
		}
	}
	return event;
}

/* The thread that a reader's note is about, whichever runs on its CPU; or NULL. */
static const struct thread *noted_thread(struct model *model, struct event note)
{
	note.cpu = CPU_NONE;
	return note.tid > 0 ? logging_thread(model, &note) : NULL;
}

/* The calls so far were those of the thread that leaves. */
static void follow_graph_switch(struct model *model, const struct event *event)
{
	const struct thread *thread = noted_thread(model, *event);
	struct caller *cpu = caller_of(calls_of(model), NULL, event->cpu);
	struct stack *own = &caller_of(calls_of(model), thread, event->cpu)->stacks[SOURCE_KERNEL];
	struct stack unnamed = cpu->stacks[SOURCE_KERNEL];

	if (!cpu->graph_tid && !own->count) {
		cpu->stacks[SOURCE_KERNEL] = *own;
		*own = unnamed;
	}
	cpu->graph_tid = event->task.tid < INT32_MAX ? event->task.tid + 1 : 0;
}

static void follow_loss(struct model *model, const struct event *event)
{
	struct calls *calls = calls_of(model);

	if (event->lost.kind != LOSS_USER_SPACE)
		return;
	const struct thread *thread = noted_thread(model, *event);
	if (thread) {
		struct stack *stack = &caller_of(calls, thread, event->cpu)->stacks[SOURCE_PROGRAM];

		leave_out_unknown(model, KINDS_OF_CALLS, stack->count ? stack->items->start_ns : 0,
				  stack->count);
		stack->count = stack->too_deep = 0;
	} else {
		calls->program_gap_end_ns =
			MAX(calls->program_gap_end_ns, MAX(event->time_ns, event->lost.until_ns));
	}
}

static void finish_calls(struct model *model)
{
	const struct callers *threads = &calls_of(model)->threads;

	for (uint32_t id = 1; id < threads->count; id++) {
		const struct caller *caller = &threads->items[id];
		struct interval last = interval_of_nobody(KIND_RUNNING, NAME_NONE, CPU_NONE,
							  caller->switched_ns, model->now_ns);

		for (size_t source = 0; source < SOURCE_COUNT; source++)
			model->quality.unfinished += caller->stacks[source].count;
		last.thread = id;
		if (model->observer && caller->switched_ns && !caller->is_off_cpu &&
		    !survey_has(&model->survey, EVENT_SWITCH))
			model->observer->on_state(model->observer, &last, &NO_WAKE_ORIGIN);
	}
}

static void print_call(const struct event_line *line)
{
	const struct event *event = line->event;

	text_printf(line->out, "func=%s depth=%d", line_name(line, event->name), event->call.depth);
	if (event->call.duration_ns != TIME_NONE)
		text_printf(line->out, " duration=%" PRId64, event->call.duration_ns);
}

static void print_own_switch(const struct event_line *line)
{
	text_printf(line->out, "out=%d preempted=%d", line->event->thread_switch.leaves,
		    line->event->thread_switch.is_preempted);
}

#define CALL_WORDINGS \
	"func={name} depth={number} duration={duration}$", "func={name} depth={number}"

static const struct catalog_entry events[] = {
	{ "func_entry", EVENT_CALL_ENTRY, PAYLOAD_CALL, .fields = { { ROLE_NAME, "addr" } },
	  .wordings = { CALL_WORDINGS, ANY_WORDING }, .print = print_call, .follow = follow_call },
	{ "func_exit", EVENT_CALL_EXIT, PAYLOAD_CALL, .fields = { { ROLE_NAME, "addr", true } },
	  .wordings = { CALL_WORDINGS, ANY_WORDING }, .print = print_call, .follow = follow_call },
	{ "funcgraph_entry", EVENT_GRAPH_ENTRY, PAYLOAD_CALL,
	  .fields = { { ROLE_NAME, "func" }, { ROLE_NUMBER, "depth" } },
	  .wordings = { CALL_WORDINGS }, .perfetto = { 437, .fields = "depth func" },
	  .print = print_call, .follow = follow_call },
	{ "funcgraph_exit", EVENT_GRAPH_EXIT, PAYLOAD_CALL,
	  .fields = { { ROLE_NAME, "func" },
		      { ROLE_NUMBER, "depth" },
		      { ROLE_DURATION, "rettime", true },
		      { ROLE_SINCE, "calltime", true } },
	  .wordings = { "func={name} depth={number} {text}calltime={hex_since} "
			"rettime={hex_duration}",
			CALL_WORDINGS },
	  .perfetto = { 438, .fields = "calltime depth func overrun rettime" }, .print = print_call,
	  .follow = follow_call },
	{ "print", EVENT_MARKER, PAYLOAD_MARKER, .fields = { { ROLE_NAME, "buf" } },
	  .perfetto = { 3, .fields = "ip buf" } },
	{ "tracing_mark_write", EVENT_MARKER, PAYLOAD_MARKER, .fields = { { ROLE_NAME, "buf" } } },
	{ .kind = EVENT_SLICE_BEGIN, .payload = PAYLOAD_NAME_ONLY, .follow = follow_slice },
	{ .kind = EVENT_SLICE_END, .payload = PAYLOAD_NAME_ONLY, .follow = follow_slice },
	{ .kind = EVENT_THREAD_SWITCH,
	  .payload = PAYLOAD_NAME_ONLY,
	  .print = print_own_switch,
	  .follow = follow_call },
	{ .kind = EVENT_GRAPH_SWITCH, .follow = follow_graph_switch },
	{ .kind = EVENT_LOST, .follow = follow_loss },
};

const struct tracker call_tracker = { events,
				      COUNT_OF(events),
				      .kinds = KINDS_OF_CALLS,
				      .state_size = sizeof(struct calls),
				      .on_switch = calls_switch,
				      .finish = finish_calls,
				      .clear = clear_calls };
