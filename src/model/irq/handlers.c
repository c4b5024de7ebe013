/* Makes an interval of each run of a handler, and of the time for which it was pending. */
#include "model/irq/nesting.h"

/* Past this many distinct work items, those that are known to be queued are forgotten. */
#define WORK_LIMIT (1U << 20)

struct handlers {
	KEYED_ARRAY(int64_t) queued_ns; /* plus one, by the work item's address */
	struct map plain_names;
	name_id idle_name;
};

static struct handlers *state_of(const struct model *model)
{
	return tracker_state(model, TRACKER_handler);
}

static void clear_handlers(void *state)
{
	struct handlers *handlers = state;

	KEYED_CLEAR(&handlers->queued_ns);
	map_clear(&handlers->plain_names);
}

/* Tools add an offset, a size or a module to a function's name. */
static name_id plain_name(struct model *model, name_id function)
{
	name_id plain = function ? map_get(&state_of(model)->plain_names, function) : NAME_NONE;

	if (function && !plain) {
		const char *text = names_text(tracker_names(model), function);

		plain = names_intern(tracker_names(model), span_at(text, strcspn(text, "+/ ")));
		map_put(&state_of(model)->plain_names, function, plain);
	}
	return plain;
}

static struct interval interval_from(struct model *model, const struct event *event,
				     enum interval_kind kind, int64_t start_ns, name_id name)
{
	const struct thread *thread = logging_thread(model, event);
	name_id *idle_name = &state_of(model)->idle_name;
	struct interval interval = interval_of_logger(
		model, thread, kind, kind == KIND_IRQ ? name : plain_name(model, name), event->cpu,
		start_ns);

	if (!*idle_name)
		*idle_name =
			names_intern(tracker_names(model), span_of(actor_kind_name(ACTOR_IDLE)));
	if (thread && !thread->id)
		interval.comm = *idle_name;
	return interval;
}

void handler_emit(struct model *model, const struct event *event, const struct frame *frame)
{
	struct interval interval =
		interval_from(model, event, frame->kind, frame->start_ns, frame->name);

	interval.self_ns = MAX(interval.self_ns - frame->nested_ns, 0);
	interval.delay_ns = frame->delay_ns;
	emit_on_cpu(model, &interval);
}

/* Gives the length of the delay, which is an interval of its own too. */
static int64_t end_delay(struct model *model, const struct event *event, enum interval_kind kind,
			 int64_t *pending_ns, name_id name)
{
	if (!pending_ns || !*pending_ns)
		return TIME_NONE;
	struct interval interval = interval_from(model, event, kind, *pending_ns - 1, name);
	*pending_ns = 0;
	/* Work can be queued and run on any CPU. */
	if (kind == KIND_QUEUED && tracker_has_gap_since(model, interval.start_ns))
		return TIME_NONE;
	emit_on_cpu(model, &interval);
	return interval_length(&interval);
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

int64_t handler_end_delay(struct model *model, const struct event *event, const struct frame *frame)
{
	if (frame->kind == KIND_SOFTIRQ)
		return end_delay(model, event, KIND_RAISED,
				 &(int64_t){ softirq_raised_at(model, event->cpu) + 1 },
				 frame->name);
	if (frame->kind == KIND_WORK)
		return end_delay(model, event, KIND_QUEUED, queueing_of(state_of(model), event),
				 frame->name);
	return TIME_NONE;
}

/* An item that is pending cannot be queued, so one that seems to be was cancelled. */
static void follow_queue(struct model *model, const struct event *event)
{
	int64_t *pending_ns = event->cpu != CPU_NONE ? queueing_of(state_of(model), event) : NULL;

	if (pending_ns)
		*pending_ns = model_now(model) + 1;
}

static const struct catalog_entry events[] = {
	{ "workqueue_queue_work", EVENT_WORK_QUEUE, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NUMBER, "work" } },
	  .wordings = { "work struct={hex_number}", "work={hex_number}", ANY_WORDING },
	  .perfetto = { 59, .fields = "work function workqueue req_cpu cpu" },
	  .follow = follow_queue },
};

const struct tracker handler_tracker = { events,
					 COUNT_OF(events),
					 .kinds = KINDS_OF_HANDLERS,
					 .detail_kinds = KINDS_OF_IRQ_DELAYS,
					 .state_size = sizeof(struct handlers),
					 .clear = clear_handlers };
