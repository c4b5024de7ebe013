/* Each CPU's stack of thread, softirq and hard interrupts. An instant belongs to the top. */
#include "event/line.h"
#include "model/state.h"

static void add_interruption(struct model *model, struct cpu *cpu, actor handler, int64_t start_ns,
			     int64_t end_ns)
{
	cpu->interrupted_ns += end_ns - start_ns;
	if (UNLIKELY(model->observer) && model->observer->interruption && cpu->interrupted_thread &&
	    end_ns > start_ns)
		model->observer->interruption(model->observer, cpu->interrupted_thread, handler,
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
		holder = cpu->irq_depth ? cpu->irqs[cpu->irq_depth - 1].handler : cpu->softirq;
		cpu->interrupter = holder;
		cpu->interrupted_thread = cpu->current ? cpu->current->id : 0;
	}
	if (model->holders)
		holders_set(model->holders, cpu_number(model, cpu), time_ns, holder);
}

static bool runs_softirqs(const struct model *model, const struct thread *thread)
{
	return thread_name_starts(model, thread, "ksoftirqd/") ||
	       thread_name_starts(model, thread, "ktimers/");
}

/* A switch ends open handlers, but on PREEMPT_RT a softirq leaves and returns with its thread. */
void switch_handlers(struct model *model, struct cpu *cpu, struct thread *prev, struct thread *next)
{
	if (prev) {
		if (prev->id)
			prev->now.parked_softirq = cpu->softirq;
		cpu->softirq = ACTOR_NONE;
		cpu->irq_depth = 0;
	} else if (model->facts.preemptible_softirqs) {
		cpu->softirq = next->now.parked_softirq;
		cpu->softirq_is_own = runs_softirqs(model, next);
		next->now.parked_softirq = ACTOR_NONE;
	}
	update_holder(model, cpu, model->now_ns);
}

static const char *softirq_name(int32_t vector)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	return vector >= 0 && (size_t)vector < COUNT_OF(names) ? names[vector] : "softirq";
}

actor softirq_actor(struct model *model, int32_t vector)
{
	actor *known =
		&model->softirq_actors[MIN((uint32_t)vector, COUNT_OF(model->softirq_actors) - 1)];

	if (!*known)
		*known = actor_of(ACTOR_SOFTIRQ,
				  names_intern(model->names, span_of(softirq_name(vector))));
	return *known;
}

static void enter_softirq(struct model *model, struct cpu *cpu, const struct event *event)
{
	struct thread *thread = logging_thread(model, cpu, event);

	model->sees_softirqs = true;
	cpu->softirq = softirq_actor(model, event->handler.number);
	cpu->softirq_is_own = runs_softirqs(model, thread);
	if (thread)
		thread->now.parked_softirq = ACTOR_NONE;
	/* No softirq starts inside a hard interrupt, so any that is open has lost its exit. */
	cpu->irq_depth = 0;
}

static void leave_softirq(struct model *model, struct cpu *cpu)
{
	/* The exit of one that a switch seemed to end proves that softirqs can be preempted. */
	if (!cpu->softirq && cpu->current && cpu->current->now.parked_softirq &&
	    !model->facts.preemptible_softirqs) {
		model->facts.preemptible_softirqs = true;
		model->outdated = true;
	}
	cpu->softirq = ACTOR_NONE;
	cpu->irq_depth = 0;
}

static void enter_irq(struct model *model, struct cpu *cpu, const struct event *event)
{
	struct open_irq irq = { actor_of(ACTOR_IRQ, event->name), event->handler.number,
				event->kind == EVENT_VECTOR_ENTRY };

	model->sees_vectors |= irq.is_vector;
	/* A handler does not interrupt itself, so the earlier run has lost its exit. */
	for (uint8_t depth = 0; depth < cpu->irq_depth; depth++)
		if (cpu->irqs[depth].handler == irq.handler &&
		    cpu->irqs[depth].is_vector == irq.is_vector)
			cpu->irq_depth = depth;
	cpu->irq_depth -= cpu->irq_depth == IRQ_DEPTH_LIMIT;
	cpu->irqs[cpu->irq_depth++] = irq;
}

static void leave_irq(struct cpu *cpu, const struct event *event)
{
	bool is_vector = event->kind == EVENT_VECTOR_EXIT;

	for (uint8_t depth = cpu->irq_depth; depth-- > 0;) {
		const struct open_irq *irq = &cpu->irqs[depth];

		if (irq->is_vector == is_vector &&
		    (is_vector ? actor_id(irq->handler) == event->name :
				 irq->number == event->handler.number)) {
			cpu->irq_depth = depth;
			return;
		}
	}
}

static void add_nmi(struct model *model, struct cpu *cpu, const struct event *event)
{
	int64_t start_ns = MAX(model->now_ns - event->handler.duration_ns,
			       MAX(cpu->base_since_ns, cpu->interrupted_since_ns));

	if (!cpu->interrupted) {
		cpu->interrupted_thread = cpu->current ? cpu->current->id : 0;
		add_interruption(model, cpu, actor_of(ACTOR_IRQ, event->name), start_ns,
				 model->now_ns);
	}
	if (model->holders)
		holders_insert(model->holders, event->cpu, start_ns, model->now_ns,
			       actor_of(ACTOR_IRQ, event->name));
}

static void follow_interrupt(struct model *model, const struct event *event)
{
	struct cpu *cpu = &model->cpus[event->cpu];

	if (event->cpu == CPU_NONE || map_get(&model->facts.unpaired_types, event->type))
		return;
	switch (event->kind) {
	case EVENT_IRQ_ENTRY:
	case EVENT_VECTOR_ENTRY:
		enter_irq(model, cpu, event);
		break;
	case EVENT_SOFTIRQ_ENTRY:
		enter_softirq(model, cpu, event);
		break;
	case EVENT_SOFTIRQ_EXIT:
		leave_softirq(model, cpu);
		break;
	case EVENT_NMI:
		add_nmi(model, cpu, event);
		break;
	default:
		leave_irq(cpu, event);
	}
	cpu->expiry.open &=
		cpu->irq_depth >= cpu->expiry.irq_depth && event->kind != EVENT_SOFTIRQ_EXIT;
	update_holder(model, cpu, model->now_ns);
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

#define VECTOR_EVENT(vector, suffix, kind, perfetto_id)                                       \
	{                                                                                     \
		vector suffix, kind, PAYLOAD_HANDLER,                                         \
			.subject = (vector), .perfetto = { perfetto_id, .fields = "vector" }, \
			.recorded_from = "irq_vectors", .print = print_vector,                \
			.follow = follow_interrupt                                            \
	}
/* Each x86 vector has a pair of events of its own. */
#define VECTOR(vector, entry_id, exit_id)                             \
	VECTOR_EVENT(vector, "_entry", EVENT_VECTOR_ENTRY, entry_id), \
		VECTOR_EVENT(vector, "_exit", EVENT_VECTOR_EXIT, exit_id)

static const struct catalog_entry events[] = {
	{ "irq_handler_entry", EVENT_IRQ_ENTRY, PAYLOAD_HANDLER,
	  .fields = { { ROLE_NUMBER, "irq" }, { ROLE_NAME, "name" } },
	  .wordings = { "irq={number} name={name}$", "irq={number} handler={name}$" },
	  .perfetto = { 36, .fields = "irq name handler" }, .recorded_from = "irq",
	  .print = print_irq_entry, .follow = follow_interrupt },
	{ "irq_handler_exit", EVENT_IRQ_EXIT, PAYLOAD_HANDLER, .fields = { { ROLE_NUMBER, "irq" } },
	  .wordings = { "irq={number}" }, .perfetto = { 37, .fields = "irq ret" },
	  .recorded_from = "irq", .print = print_irq_exit, .follow = follow_interrupt },
	{ "ipi_entry", EVENT_VECTOR_ENTRY, PAYLOAD_HANDLER, .fields = { { ROLE_NAME, "reason" } },
	  .wordings = { "({name})$", "reason={name}$" }, .perfetto = { 21, .fields = "reason" },
	  .recorded_from = "ipi", .print = print_vector, .follow = follow_interrupt },
	{ "ipi_exit", EVENT_VECTOR_EXIT, PAYLOAD_HANDLER, .fields = { { ROLE_NAME, "reason" } },
	  .wordings = { "({name})$", "reason={name}$" }, .perfetto = { 22, .fields = "reason" },
	  .recorded_from = "ipi", .print = print_vector, .follow = follow_interrupt },
	{ "softirq_entry", EVENT_SOFTIRQ_ENTRY, PAYLOAD_HANDLER,
	  .fields = { { ROLE_NUMBER, "vec" } }, .wordings = { "vec={number}", "softirq={number}" },
	  .perfetto = { 24, .fields = "vec" }, .recorded_from = "irq", .print = print_softirq,
	  .follow = follow_interrupt },
	{ "softirq_exit", EVENT_SOFTIRQ_EXIT, PAYLOAD_HANDLER, .fields = { { ROLE_NUMBER, "vec" } },
	  .wordings = { "vec={number}", "softirq={number}" }, .perfetto = { 25, .fields = "vec" },
	  .recorded_from = "irq", .print = print_softirq, .follow = follow_interrupt },
	{ "nmi_handler", EVENT_NMI, PAYLOAD_HANDLER,
	  .fields = { { ROLE_NAME, "handler" }, { ROLE_DURATION, "delta_ns" } },
	  .wordings = { "{name}() delta_ns: {duration}", "handler={name} delta_ns={duration}" },
	  .recorded_from = "nmi", .print = print_nmi, .follow = follow_interrupt },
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

const struct tracker interrupt_tracker = { events, COUNT_OF(events) };
