#include "model/irq/nesting.h"

#include "model/state.h"

static void add_interruption(struct model *model, struct cpu *cpu, actor handler, int64_t start_ns,
			     int64_t end_ns)
{
	cpu->interrupted_ns += end_ns - start_ns;
	if (UNLIKELY(model->observer) && model->observer->on_interruption &&
	    cpu->interrupted_thread && end_ns > start_ns)
		model->observer->on_interruption(model->observer, cpu->interrupted_thread, handler,
						 start_ns, end_ns);
}

void update_holder(struct model *model, struct cpu *cpu, int64_t time_ns)
{
	actor holder = cpu->base;

	if (cpu->interrupted)
		add_interruption(model, cpu, cpu->interrupter, cpu->interrupted_since_ns, time_ns);
	cpu->interrupted = cpu->irq_depth || (cpu->softirq && !cpu->softirq_is_own);
	cpu->interrupted_since_ns = time_ns;
	if (cpu->interrupted) {
		holder = cpu->irq_depth ? cpu->irq : cpu->softirq;
		cpu->interrupter = holder;
		cpu->interrupted_thread = cpu->current ? cpu->current->id : 0;
	}
	if (model->holders)
		holders_set(model->holders, cpu_number(model, cpu), time_ns, holder);
}

void correct_base(struct model *model, struct cpu *cpu, actor actual)
{
	if (model->holders && cpu_number(model, cpu) != CPU_NONE)
		holders_correct(model->holders, cpu_number(model, cpu), cpu->base_since_ns,
				cpu->base, actual);
	cpu->base = actual;
}

bool thread_runs_softirqs(const struct model *model, const struct thread *thread)
{
	return thread_name_starts(model, thread, "ksoftirqd/") ||
	       thread_name_starts(model, thread, "ktimers/");
}

static struct frames *frames_of(const struct model *model, unsigned cpu)
{
	struct nesting *nesting = model->tracker_states[TRACKER_interrupt];

	ARRAY_EXTEND(&nesting->cpus, (size_t)cpu + 1);
	return &nesting->cpus.items[cpu];
}

static void sum_up(struct cpu *cpu, const struct frames *frames)
{
	cpu->has_handlers = frames->count;
	cpu->softirq = ACTOR_NONE;
	cpu->irq_depth = 0;
	foreach (frame, frames) {
		if (frame->holds_cpu && frame->kind == KIND_IRQ) {
			cpu->irq = actor_of(ACTOR_IRQ, frame->name);
			cpu->irq_depth++;
		} else if (frame->holds_cpu) {
			cpu->softirq = actor_of(ACTOR_SOFTIRQ, frame->name);
		}
	}
}

/* Those from `count` up have lost their exits. What was nested in them was in their parent too. */
static void unwind(struct model *model, struct frames *frames, size_t count)
{
	for (; frames->count > count; frames->count--) {
		if (frames->count > 1)
			frames->items[frames->count - 2].nested_ns +=
				frames->items[frames->count - 1].nested_ns;
		model->quality.unfinished += tracker_state(model, TRACKER_handler) != NULL;
	}
}

/* The place of the innermost such frame, plus one; or 0. */
static size_t find_frame(const struct frames *frames, const struct frame *wanted)
{
	size_t place = frames->count;

	while (place && (frames->items[place - 1].kind != wanted->kind ||
			 frames->items[place - 1].number != wanted->number))
		place--;
	return place;
}

/* `frame` is the one that has come or gone. */
static void apply_change(struct model *model, const struct event *event, struct frames *frames,
			 const struct frame *frame)
{
	struct cpu *cpu = &model->cpus[event->cpu];
	unsigned irq_depth = cpu->irq_depth;
	actor softirq = cpu->softirq;

	/* Softirqs run once interrupts are done, though some vectors log their exit only later. */
	for (size_t i = 0; frame->kind == KIND_SOFTIRQ && i < frames->count; i++)
		frames->items[i].holds_cpu &= frames->items[i].kind != KIND_IRQ;
	sum_up(cpu, frames);
	cpu->expiry.open &=
		cpu->irq_depth >= cpu->expiry.irq_depth && event->kind != EVENT_SOFTIRQ_EXIT;
	if (frame->holds_cpu || irq_depth != cpu->irq_depth || softirq != cpu->softirq)
		update_holder(model, cpu, model->now_ns);
}

void nesting_enter(struct model *model, const struct event *event, const struct frame *frame)
{
	struct frames *frames = frames_of(model, event->cpu);
	size_t same = find_frame(frames, frame);

	if (frame->kind == KIND_SOFTIRQ) {
		struct thread *thread = logging_thread(model, event);

		model->cpus[event->cpu].softirq_is_own = thread_runs_softirqs(model, thread);
		if (thread)
			thread->now.left_in_softirq = false;
	}
	model->sees_softirqs |= frame->kind == KIND_SOFTIRQ;
	model->sees_vectors |= event->kind == EVENT_VECTOR_ENTRY;
	/* An interrupt that goes on to run softirqs can recur before its exit is logged. */
	if (same && frame->kind == KIND_IRQ && !frames->items[same - 1].holds_cpu &&
	    model->cpus[event->cpu].softirq)
		same = 0;
	/* A handler does not interrupt itself, but a timer's interrupt may hit a soft timer. */
	if (same && (frame->kind != KIND_TIMER || same == frames->count))
		unwind(model, frames, same - 1);
	unwind(model, frames, FRAME_LIMIT - 1);
	frames->items[frames->count++] = *frame;
	apply_change(model, event, frames, frame);
}

static void add_to_parent(const struct model *model, struct frames *frames,
			  const struct frame *frame)
{
	if (frames->count)
		frames->items[frames->count - 1].nested_ns += model->now_ns - frame->start_ns;
}

bool nesting_leave(struct model *model, const struct event *event, struct frame *frame)
{
	const struct cpu *cpu = &model->cpus[event->cpu];
	struct frames *frames = frames_of(model, event->cpu);
	size_t place = find_frame(frames, frame);

	/* The exit of a softirq that a switch seemed to end proves that they can be preempted. */
	if (frame->kind == KIND_SOFTIRQ && !cpu->softirq && cpu->current &&
	    cpu->current->now.left_in_softirq && !model->facts.preemptible_softirqs)
		model->facts.preemptible_softirqs = model->outdated = true;
	if (place)
		unwind(model, frames, place);
	frames->count -= place != 0;
	apply_change(model, event, frames, frame);
	if (!place)
		return false;
	*frame = frames->items[frames->count];
	add_to_parent(model, frames, frame);
	return true;
}

void nesting_add_nmi(struct model *model, const struct event *event, struct frame *frame)
{
	struct cpu *cpu = &model->cpus[event->cpu];
	actor nmi = actor_of(ACTOR_IRQ, event->name);

	frame->start_ns = MAX(model->now_ns - event->handler.duration_ns, 0);
	int64_t start_ns = MAX(frame->start_ns, MAX(cpu->base_since_ns, cpu->interrupted_since_ns));
	if (!cpu->interrupted) {
		cpu->interrupted_thread = cpu->current ? cpu->current->id : 0;
		add_interruption(model, cpu, nmi, start_ns, model->now_ns);
	}
	if (model->holders)
		holders_insert(model->holders, event->cpu, start_ns, model->now_ns, nmi);
	update_holder(model, cpu, model->now_ns);
	add_to_parent(model, frames_of(model, event->cpu), frame);
}

NOINLINE void park_handlers(struct model *model, struct cpu *cpu, struct thread *prev)
{
	struct nesting *nesting = model->tracker_states[TRACKER_interrupt];
	struct frames *frames = frames_of(model, cpu_number(model, cpu));
	bool was_held = cpu->interrupted || cpu->softirq;
	size_t movable = 0;

	while (movable < frames->count &&
	       (frames->items[movable].kind == KIND_WORK ||
		(model->facts.preemptible_softirqs && frames->items[movable].kind != KIND_IRQ)))
		movable++;
	unwind(model, frames, movable);
	frames->parked_ns = model->now_ns;
	prev->now.has_parked_handlers = prev->id && movable;
	if (prev->now.has_parked_handlers)
		*KEYED_FIND_OR_ADD(&nesting->parked, prev->id) = *frames;
	if (prev->id && was_held)
		prev->now.left_in_softirq = cpu->softirq;
	frames->count = 0;
	sum_up(cpu, frames);
	if (was_held)
		update_holder(model, cpu, model->now_ns);
}

NOINLINE void resume_handlers(struct model *model, struct cpu *cpu, struct thread *next)
{
	struct nesting *nesting = model->tracker_states[TRACKER_interrupt];
	const struct frames *parked = KEYED_FIND_OR_ADD(&nesting->parked, next->id);
	struct frames *frames = frames_of(model, cpu_number(model, cpu));

	if (parked->parked_ns < model->coverage.gap_end_ns) {
		leave_out_unknown(model, KINDS_OF_HANDLERS, parked->items->start_ns, parked->count);
	} else if (parked->count) {
		*frames = *parked;
		frames->items[frames->count - 1].nested_ns += model->now_ns - parked->parked_ns;
	}
	/* The model may have lost track of the thread since it left. */
	foreach (frame, frames)
		frame->holds_cpu &= next->now.left_in_softirq;
	cpu->softirq_is_own = thread_runs_softirqs(model, next);
	next->now.has_parked_handlers = false;
	next->now.left_in_softirq &= !model->facts.preemptible_softirqs;
	sum_up(cpu, frames);
	update_holder(model, cpu, model->now_ns);
}

int64_t nesting_interrupted_since(const struct model *model, unsigned cpu)
{
	const struct frames *frames = frames_of(model, cpu);

	foreach (frame, frames)
		if (frame->holds_cpu && frame->kind == KIND_IRQ)
			return frame->start_ns;
	return model->now_ns;
}

void nesting_forget(struct model *model, unsigned cpu)
{
	struct frames *frames = frames_of(model, cpu);

	leave_out_unknown(model, KINDS_OF_HANDLERS, frames->items->start_ns, frames->count);
	frames->count = 0;
	sum_up(&model->cpus[cpu], frames);
}

void nesting_clear(void *state)
{
	struct nesting *nesting = state;

	free(nesting->cpus.items);
	KEYED_CLEAR(&nesting->parked);
}
