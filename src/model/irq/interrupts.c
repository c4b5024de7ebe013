/* The entries and exits of interrupts and other handlers. */
#include "event/line.h"
#include "model/irq/nesting.h"

const char *softirq_name(int32_t vector)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	return vector >= 0 && (size_t)vector < COUNT_OF(names) ? names[vector] : "softirq";
}

static name_id softirq_name_id(struct model *model, int32_t vector)
{
	struct nesting *nesting = tracker_state(model, TRACKER_interrupt);
	name_id *name = &nesting->softirq_names[MIN((uint32_t)vector, SOFTIRQ_VECTORS - 1)];

	if (!*name)
		*name = names_intern(tracker_names(model), span_of(softirq_name(vector)));
	return *name;
}

/* An exit's frame has the kind and number of its entry's. */
static struct frame frame_of(struct model *model, const struct event *event)
{
	struct frame frame = { model_now(model), 0, TIME_NONE, event->name, .kind = KIND_IRQ };

	switch (event->kind) {
	case EVENT_IRQ_ENTRY:
	case EVENT_IRQ_EXIT:
		frame.number = event->handler.number;
		break;
	case EVENT_VECTOR_ENTRY:
	case EVENT_VECTOR_EXIT:
		frame.number = -2 - (int32_t)(event->name & INT32_MAX / 2);
		break;
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
		frame.kind = KIND_SOFTIRQ;
		frame.name = softirq_name_id(model, event->handler.number);
		break;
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
		break;
	default:
		frame.kind = KIND_TIMER;
		frame.number = event->kind == EVENT_WHEEL_ENTRY || event->kind == EVENT_WHEEL_EXIT;
	}
	frame.holds_cpu = frame.kind == KIND_IRQ || frame.kind == KIND_SOFTIRQ;
	return frame;
}

static void follow_entry(struct model *model, const struct event *event)
{
	if (event->cpu == CPU_NONE || !model_pairs_entries(model, event->type))
		return;
	struct frame frame = frame_of(model, event);
	if (tracker_state(model, TRACKER_handler))
		frame.delay_ns = handler_end_delay(model, event, &frame);
	nesting_enter(model, event, &frame);
}

static void follow_exit(struct model *model, const struct event *event)
{
	if (event->cpu == CPU_NONE)
		return;
	struct frame frame = frame_of(model, event);
	if (event->kind == EVENT_NMI)
		nesting_add_nmi(model, event, &frame);
	else if (!nesting_leave(model, event, &frame))
		return;
	if (tracker_state(model, TRACKER_handler))
		handler_emit(model, event, &frame);
}

static void print_irq_entry(const struct event_line *line)
{
	text_printf(line->out, "irq=%d name=%s", line->event->handler.number,
		    line_name(line, line->event->name));
}

static void print_irq_exit(const struct event_line *line)
{
	text_printf(line->out, "irq=%d ret=%s", line->event->handler.number,
		    line_number(line, "ret", 1) ? "handled" : "unhandled");
}

static void print_softirq(const struct event_line *line)
{
	text_printf(line->out, "vec=%d [action=%s]", line->event->handler.number,
		    softirq_name(line->event->handler.number));
}

static void print_nmi(const struct event_line *line)
{
	text_printf(line->out, "%s() delta_ns: %" PRId64 " handled: %" PRId64,
		    line_name(line, line->event->name), line->event->handler.duration_ns,
		    line_number(line, "handled", 1));
}

static void print_vector(const struct event_line *line)
{
	if (span_starts(span_of(line->type), "ipi_"))
		text_printf(line->out, "(%s)", line_name(line, line->event->name));
}

#define VECTOR_EVENT(vector, perfetto_id)                                                      \
	PAYLOAD_HANDLER, .subject = (vector), .perfetto = { perfetto_id, .fields = "vector" }, \
			 .recorded_from = "irq_vectors", .print = print_vector
/* Each x86 vector has a pair of events of its own. */
// clang-format off
#define VECTOR(vector, entry_id, exit_id) \
	{ vector "_entry", EVENT_VECTOR_ENTRY, VECTOR_EVENT(vector, entry_id), \
	  .follow = follow_entry }, \
	{ vector "_exit", EVENT_VECTOR_EXIT, VECTOR_EVENT(vector, exit_id), .follow = follow_exit }
// clang-format on

static const struct catalog_entry events[] = {
	{ "irq_handler_entry", EVENT_IRQ_ENTRY, PAYLOAD_HANDLER,
	  .fields = { { ROLE_NUMBER, "irq" }, { ROLE_NAME, "name" } },
	  .wordings = { "irq={number} name={name}$", "irq={number} handler={name}$" },
	  .perfetto = { 36, .fields = "irq name handler" }, .recorded_from = "irq",
	  .print = print_irq_entry, .follow = follow_entry },
	{ "irq_handler_exit", EVENT_IRQ_EXIT, PAYLOAD_HANDLER, .fields = { { ROLE_NUMBER, "irq" } },
	  .wordings = { "irq={number}" }, .perfetto = { 37, .fields = "irq ret" },
	  .recorded_from = "irq", .print = print_irq_exit, .follow = follow_exit },
	{ "ipi_entry", EVENT_VECTOR_ENTRY, PAYLOAD_HANDLER, .fields = { { ROLE_NAME, "reason" } },
	  .wordings = { "({name})$", "reason={name}$" }, .perfetto = { 21, .fields = "reason" },
	  .recorded_from = "ipi", .print = print_vector, .follow = follow_entry },
	{ "ipi_exit", EVENT_VECTOR_EXIT, PAYLOAD_HANDLER, .fields = { { ROLE_NAME, "reason" } },
	  .wordings = { "({name})$", "reason={name}$" }, .perfetto = { 22, .fields = "reason" },
	  .recorded_from = "ipi", .print = print_vector, .follow = follow_exit },
	{ "softirq_entry", EVENT_SOFTIRQ_ENTRY, PAYLOAD_HANDLER,
	  .fields = { { ROLE_NUMBER, "vec" } }, .wordings = { "vec={number}", "softirq={number}" },
	  .perfetto = { 24, .fields = "vec" }, .recorded_from = "irq", .print = print_softirq,
	  .follow = follow_entry },
	{ "softirq_exit", EVENT_SOFTIRQ_EXIT, PAYLOAD_HANDLER, .fields = { { ROLE_NUMBER, "vec" } },
	  .wordings = { "vec={number}", "softirq={number}" }, .perfetto = { 25, .fields = "vec" },
	  .recorded_from = "irq", .print = print_softirq, .follow = follow_exit },
	{ "nmi_handler", EVENT_NMI, PAYLOAD_HANDLER,
	  .fields = { { ROLE_NAME, "handler" }, { ROLE_DURATION, "delta_ns" } },
	  .wordings = { "{name}() delta_ns: {duration}", "handler={name} delta_ns={duration}" },
	  .recorded_from = "nmi", .print = print_nmi, .follow = follow_exit },
	{ "timer_expire_entry", EVENT_WHEEL_ENTRY, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NAME, "function", true } },
	  .wordings = { "{text}function={name} now={text}$",
			"{text}function={name} baseclk={text}$", "{text}function={name}$",
			ANY_WORDING },
	  .perfetto = { 557, .fields = "timer now function baseclk" }, .follow = follow_entry },
	{ "timer_expire_exit", EVENT_WHEEL_EXIT, PAYLOAD_NUMBERS,
	  .perfetto = { 558, .fields = "timer" }, .follow = follow_exit },
	{ "tasklet_entry", EVENT_TASKLET_ENTRY, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NAME, "func function", true } },
	  .wordings = { "tasklet={text} function={name}$", "tasklet={text} func={name}$",
			ANY_WORDING },
	  .follow = follow_entry },
	{ "tasklet_exit", EVENT_TASKLET_EXIT, PAYLOAD_NUMBERS, .follow = follow_exit },
	{ "workqueue_execute_start", EVENT_WORK_ENTRY, PAYLOAD_NUMBERS,
	  .fields = { { ROLE_NUMBER, "work" }, { ROLE_NAME, "function" } },
	  .wordings = { "work struct {hex_number}: function {name}$",
			"work={hex_number} function={name}$", ANY_WORDING },
	  .perfetto = { 58, .fields = "work function" }, .follow = follow_entry },
	{ "workqueue_execute_end", EVENT_WORK_EXIT, PAYLOAD_NUMBERS,
	  .perfetto = { 57, .fields = "work function" }, .follow = follow_exit },
	{ .kind = EVENT_TIMER_ENTRY, .follow = follow_entry },
	{ .kind = EVENT_TIMER_EXIT, .follow = follow_exit },
	VECTOR("local_timer", 559, 560),
	VECTOR("reschedule", 0, 0),
	VECTOR("call_function", 0, 0),
	VECTOR("call_function_single", 0, 0),
	VECTOR("irq_work", 0, 0),
	VECTOR("thermal_apic", 0, 0),
	VECTOR("x86_platform_ipi", 0, 0),
	VECTOR("threshold_apic", 0, 0),
	VECTOR("error_apic", 0, 0),
	VECTOR("spurious_apic", 0, 0),
	VECTOR("deferred_error_apic", 0, 0),
};

const struct tracker interrupt_tracker = { events,
					   COUNT_OF(events),
					   .kinds = KINDS_OF_HANDLERS,
					   .always_runs = true,
					   .state_size = sizeof(struct nesting),
					   .on_gap = nesting_forget,
					   .clear = nesting_clear };
