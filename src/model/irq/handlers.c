/*
 * Each run of a handler, as an interval. A CPU has a stack of them. A work item, and on PREEMPT_RT
 * a softirq, leaves the CPU with its thread and returns with it.
 */
#include "model/state.h"

#define FRAME_LIMIT 8
#define SOFTIRQ_VECTORS 16
/* Past this many distinct work items, those that are known to be queued are forgotten. */
#define WORK_LIMIT (1U << 20)

struct frame {
	int64_t start_ns;
	int64_t nested_ns; /* in other handlers, or off the CPU */
	int64_t delay_ns;
	name_id name;
	int32_t number;
	uint8_t kind;
};

struct frames {
	struct frame items[FRAME_LIMIT];
	size_t count;
	int64_t parked_ns;
};

struct cpu_handlers {
	struct frames frames;
	int64_t raised_ns[SOFTIRQ_VECTORS]; /* plus one */
};

struct handlers {
	ARRAY(struct cpu_handlers) cpus;
	KEYED_ARRAY(struct frames) parked; /* by thread */
	KEYED_ARRAY(int64_t) queued_ns;	   /* plus one, by the work item's address */
	struct map plain_names;
	name_id idle_name;
};

static struct handlers *state_of(const struct model *model)
{
	return tracker_state(model, TRACKER_handler);
}

static void begin_handlers(struct model *model)
{
	state_of(model)->idle_name =
		names_intern(model->names, span_of(actor_kind_name(ACTOR_IDLE)));
}

static void clear_handlers(void *state)
{
	struct handlers *handlers = state;

	free(handlers->cpus.items);
	KEYED_CLEAR(&handlers->parked);
	KEYED_CLEAR(&handlers->queued_ns);
	map_clear(&handlers->plain_names);
}

static struct cpu_handlers *handlers_of(struct model *model, unsigned cpu)
{
	ARRAY_EXTEND(&state_of(model)->cpus, (size_t)cpu + 1);
	return &state_of(model)->cpus.items[cpu];
}

/* Tools add an offset, a size or a module to a function's name. */
static name_id plain_name(struct model *model, name_id function)
{
	name_id plain = function ? map_get(&state_of(model)->plain_names, function) : NAME_NONE;

	if (function && !plain) {
		const char *text = names_text(model->names, function);

		plain = names_intern(model->names, span_at(text, strcspn(text, "+/ ")));
		map_put(&state_of(model)->plain_names, function, plain);
	}
	return plain;
}

static struct interval interval_from(struct model *model, const struct event *event,
				     enum interval_kind kind, int64_t start_ns, name_id name)
{
	const struct thread *thread = logging_thread(model, &model->cpus[event->cpu], event);
	struct interval interval =
		interval_of_nobody(kind, name, event->cpu, start_ns, model->now_ns);

	if (thread) {
		interval.threadless = false;
		interval.thread = thread->id;
		interval.comm = thread->id ? thread->comm : state_of(model)->idle_name;
		interval.prio = thread->prio;
	}
	return interval;
}

/* Those from `count` up have lost their exits. What was nested in them was in their parent too. */
static void unwind(struct model *model, struct frames *frames, size_t count)
{
	for (; frames->count > count; frames->count--) {
		if (frames->count > 1)
			frames->items[frames->count - 2].nested_ns +=
				frames->items[frames->count - 1].nested_ns;
		model->quality.unfinished++;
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

static void enter(struct model *model, const struct event *event, struct frame frame)
{
	struct frames *frames = &handlers_of(model, event->cpu)->frames;
	size_t same = find_frame(frames, &frame);

	/* A handler does not interrupt itself, but a timer's interrupt may hit a soft timer. */
	if (same && (frame.kind != KIND_TIMER || same == frames->count))
		unwind(model, frames, same - 1);
	unwind(model, frames, FRAME_LIMIT - 1);
	frame.start_ns = model->now_ns;
	frames->items[frames->count++] = frame;
}

static void finish(struct model *model, const struct event *event, const struct frame *frame)
{
	struct frames *frames = &handlers_of(model, event->cpu)->frames;
	struct interval interval =
		interval_from(model, event, frame->kind, frame->start_ns, frame->name);

	if (frames->count)
		frames->items[frames->count - 1].nested_ns += interval_length(&interval);
	interval.self_ns = MAX(interval.self_ns - frame->nested_ns, 0);
	interval.delay_ns = frame->delay_ns;
	emit_on_cpu(model, &interval);
}

static void leave(struct model *model, const struct event *event, const struct frame *wanted)
{
	struct frames *frames = &handlers_of(model, event->cpu)->frames;
	size_t place = find_frame(frames, wanted);

	if (!place)
		return;
	unwind(model, frames, place);
	finish(model, event, &frames->items[--frames->count]);
}

/* Gives the length of the delay, which is an interval of its own too. */
static int64_t end_delay(struct model *model, const struct event *event, enum interval_kind kind,
			 int64_t *pending_ns, name_id name)
{
	struct interval interval;

	if (!pending_ns || !*pending_ns)
		return TIME_NONE;
	interval = interval_from(model, event, kind, *pending_ns - 1, name);
	*pending_ns = 0;
	/* Work can be queued and run on any CPU. */
	if (kind == KIND_QUEUED && interval.start_ns < model->coverage.gap_end_ns)
		return TIME_NONE;
	emit_on_cpu(model, &interval);
	return interval_length(&interval);
}

static int64_t *raise_of(struct model *model, const struct event *event)
{
	uint32_t vector = (uint32_t)event->handler.number;

	return vector < SOFTIRQ_VECTORS ? &handlers_of(model, event->cpu)->raised_ns[vector] : NULL;
}

static int64_t *queueing_of(struct handlers *handlers, const struct event *event)
{
	int64_t *queued_ns = KEYED_FIND(&handlers->queued_ns, event->timer.id);

	if (queued_ns || event->kind != EVENT_WORK_QUEUE || !event->timer.id)
		return queued_ns;
	if (handlers->queued_ns.count == WORK_LIMIT)
		KEYED_CLEAR(&handlers->queued_ns);
	return KEYED_ADD(&handlers->queued_ns, event->timer.id);
}

/* An exit's frame has the kind and number of its entry's. */
static struct frame frame_of(struct model *model, const struct event *event)
{
	struct frame frame = { .delay_ns = TIME_NONE, .name = event->name, .kind = KIND_IRQ };

	switch (event->kind) {
	case EVENT_IRQ_ENTRY:
	case EVENT_IRQ_EXIT:
		frame.number = event->handler.number;
		return frame;
	case EVENT_VECTOR_ENTRY:
	case EVENT_VECTOR_EXIT:
		frame.number = -2 - (int32_t)(event->name & INT32_MAX / 2);
		return frame;
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
		frame.kind = KIND_SOFTIRQ;
		frame.name = actor_id(softirq_actor(model, event->handler.number));
		return frame;
	case EVENT_TASKLET_ENTRY:
	case EVENT_TASKLET_EXIT:
		frame.kind = KIND_TASKLET;
		break;
	case EVENT_WORK_ENTRY:
	case EVENT_WORK_EXIT:
		frame.kind = KIND_WORK;
		/* Since 6.9 an item can also run in a softirq, above one of a worker's. */
		frame.number = event->context == CONTEXT_SOFTIRQ;
		break;
	case EVENT_NMI:
		frame.kind = KIND_NMI;
		frame.start_ns = MAX(model->now_ns - event->handler.duration_ns, 0);
		break;
	default:
		frame.kind = KIND_TIMER;
		frame.number = event->kind == EVENT_WHEEL_ENTRY || event->kind == EVENT_WHEEL_EXIT;
	}
	frame.name = plain_name(model, event->name);
	return frame;
}

static void follow_handler(struct model *model, const struct event *event)
{
	struct frame frame;
	int64_t *pending_ns;

	if (event->cpu == CPU_NONE || map_get(&model->facts.unpaired_types, event->type))
		return;
	frame = frame_of(model, event);
	switch (event->kind) {
	case EVENT_SOFTIRQ_RAISE: /* several can give one run, which is late from the first */
		if ((pending_ns = raise_of(model, event)) && !*pending_ns)
			*pending_ns = model->now_ns + 1;
		break;
	case EVENT_WORK_QUEUE: /* an item that is pending cannot be queued, so it was cancelled */
		if ((pending_ns = queueing_of(state_of(model), event)))
			*pending_ns = model->now_ns + 1;
		break;
	case EVENT_SOFTIRQ_ENTRY:
		frame.delay_ns =
			end_delay(model, event, KIND_RAISED, raise_of(model, event), frame.name);
		enter(model, event, frame);
		break;
	case EVENT_WORK_ENTRY:
		frame.delay_ns = end_delay(model, event, KIND_QUEUED,
					   queueing_of(state_of(model), event), frame.name);
		enter(model, event, frame);
		break;
	case EVENT_IRQ_ENTRY:
	case EVENT_VECTOR_ENTRY:
	case EVENT_TASKLET_ENTRY:
	case EVENT_TIMER_ENTRY:
	case EVENT_WHEEL_ENTRY:
		enter(model, event, frame);
		break;
	case EVENT_NMI:
		finish(model, event, &frame);
		break;
	default:
		leave(model, event, &frame);
	}
}

static struct frames *parking_of(struct handlers *handlers, const struct thread *thread, bool make)
{
	if (!thread || !thread->id)
		return NULL;
	return make ? KEYED_FIND_OR_ADD(&handlers->parked, thread->id) :
		      KEYED_FIND(&handlers->parked, thread->id);
}

static void handlers_switch(struct model *model, const struct event *event,
			    const struct thread *prev, const struct thread *next)
{
	struct frames *frames = &handlers_of(model, event->cpu)->frames;
	struct frames *parked;
	size_t movable = 0;

	if (event->cpu == CPU_NONE)
		return;
	while (movable < frames->count &&
	       (frames->items[movable].kind == KIND_WORK ||
		(model->facts.preemptible_softirqs && frames->items[movable].kind != KIND_IRQ)))
		movable++;
	unwind(model, frames, movable);
	if ((parked = parking_of(state_of(model), prev, movable))) {
		*parked = *frames;
		parked->parked_ns = model->now_ns;
	}
	frames->count = 0;
	if (!(parked = parking_of(state_of(model), next, false)) || !parked->count)
		return;
	if (parked->parked_ns < model->coverage.gap_end_ns) {
		leave_out_unknown(model, KINDS_OF_IRQS, parked->items->start_ns, parked->count);
	} else {
		*frames = *parked;
		frames->items[frames->count - 1].nested_ns += model->now_ns - parked->parked_ns;
	}
	parked->count = 0;
}

static void handlers_forget(struct model *model, unsigned cpu)
{
	const struct frames *frames = &handlers_of(model, cpu)->frames;

	leave_out_unknown(model, KINDS_OF_IRQS, frames->items->start_ns, frames->count);
	*handlers_of(model, cpu) = (struct cpu_handlers){ 0 };
}

static const struct catalog_entry events[] = {
	{ .kind = EVENT_IRQ_ENTRY, .follow = follow_handler },
	{ .kind = EVENT_IRQ_EXIT, .follow = follow_handler },
	{ .kind = EVENT_VECTOR_ENTRY, .follow = follow_handler },
	{ .kind = EVENT_VECTOR_EXIT, .follow = follow_handler },
	{ .kind = EVENT_SOFTIRQ_ENTRY, .follow = follow_handler },
	{ .kind = EVENT_SOFTIRQ_EXIT, .follow = follow_handler },
	{ .kind = EVENT_NMI, .follow = follow_handler },
	{ .kind = EVENT_TIMER_ENTRY, .follow = follow_handler },
	{ .kind = EVENT_TIMER_EXIT, .follow = follow_handler },
	{ "timer_expire_entry", EVENT_WHEEL_ENTRY, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NAME, "function", true } },
	  .wordings = { "{text}function={name} now={text}$",
			"{text}function={name} baseclk={text}$", "{text}function={name}$",
			ANY_WORDING },
	  .perfetto = { 557, .fields = "timer now function baseclk" }, .follow = follow_handler },
	{ "timer_expire_exit", EVENT_WHEEL_EXIT, PAYLOAD_NUMBERS,
	  .perfetto = { 558, .fields = "timer" }, .follow = follow_handler },
	{ "softirq_raise", EVENT_SOFTIRQ_RAISE, PAYLOAD_HANDLER,
	  .fields = { { ROLE_NUMBER, "vec" } }, .wordings = { "vec={number}" },
	  .perfetto = { 26, .fields = "vec" }, .recorded_from = "irq", .follow = follow_handler },
	{ "tasklet_entry", EVENT_TASKLET_ENTRY, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NAME, "func function", true } },
	  .wordings = { "tasklet={text} function={name}$", "tasklet={text} func={name}$",
			ANY_WORDING },
	  .follow = follow_handler },
	{ "tasklet_exit", EVENT_TASKLET_EXIT, PAYLOAD_NUMBERS, .follow = follow_handler },
	{ "workqueue_queue_work", EVENT_WORK_QUEUE, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NUMBER, "work" } },
	  .wordings = { "work struct={hex_number}", "work={hex_number}", ANY_WORDING },
	  .perfetto = { 59, .fields = "work function workqueue req_cpu cpu" },
	  .follow = follow_handler },
	{ "workqueue_execute_start", EVENT_WORK_ENTRY, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NUMBER, "work" }, { ROLE_NAME, "function" } },
	  .wordings = { "work struct {hex_number}: function {name}$",
			"work={hex_number} function={name}$", ANY_WORDING },
	  .perfetto = { 58, .fields = "work function" }, .follow = follow_handler },
	{ "workqueue_execute_end", EVENT_WORK_EXIT, PAYLOAD_NUMBERS,
	  .perfetto = { 57, .fields = "work function" }, .follow = follow_handler },
};

const struct tracker handler_tracker = { events,
					 COUNT_OF(events),
					 .kinds = KINDS_OF_IRQS,
					 .detail_kinds = KINDS_OF_IRQ_DELAYS,
					 .state_size = sizeof(struct handlers),
					 .begin = begin_handlers,
					 .on_switch = handlers_switch,
					 .on_gap = handlers_forget,
					 .clear = clear_handlers };
