/*
 * Sections of code with interrupts or preemption off: all of them from the preemptirq events, and
 * the longest from the irqsoff tracer and its kin.
 */
#include "event/line.h"
#include "model/state.h"

/* A shorter section explains no delay that matters. */
#define SHORTEST_CLUE_NS (5 * NS_PER_US)

struct section {
	const struct thread *thread;
	int64_t since_ns;
	int64_t length_ns; /* as a tracer has stated it, or 0 */
	name_id function;
	bool is_open;
};

enum { OF_IRQS, OF_PREEMPTION, SECTION_SORTS };

struct cpu_sections {
	struct section of[SECTION_SORTS];
};

struct sections {
	ARRAY(struct cpu_sections) cpus;
	struct map functions; /* by the caller and its parent */
	struct thread *idle;  /* stands in for the idle task, which has no rounds */
	struct section longest;
	uint16_t longest_cpu;
	uint8_t longest_kind;
};

static struct sections *sections_of(const struct model *model)
{
	return tracker_state(model, TRACKER_section);
}

static void clear_sections(void *state)
{
	struct sections *sections = state;

	free(sections->cpus.items);
	map_clear(&sections->functions);
}

static struct section *section_of(const struct model *model, unsigned cpu, unsigned sort)
{
	ARRAY_EXTEND(&sections_of(model)->cpus, (size_t)cpu + 1);
	return &sections_of(model)->cpus.items[cpu].of[sort];
}

/* Every lock turns them off in the same few functions, so their caller is named instead. */
static name_id function_to_name(struct model *model, name_id caller, name_id parent)
{
	static const char *const primitives[] = { "_raw_",   "__raw_",	       "trace_",
						  "tracer_", "preempt_count_", "__local_bh_",
						  NULL };
	uint64_t key = (uint64_t)name_pair(caller, parent);
	name_id known = map_get(&sections_of(model)->functions, key);

	if (known || !caller)
		return known;
	name_id own = function_named(model, caller);
	if (!own || span_starts_any(span_of(names_text(model->names, own)), primitives))
		own = function_named(model, parent) ?: own;
	map_put(&sections_of(model)->functions, key, own ?: caller);
	return own ?: caller;
}

static void emit_section(struct model *model, const struct section *section,
			 enum interval_kind kind, uint16_t cpu, int64_t end_ns)
{
	struct interval interval = interval_of_logger(model, section->thread, kind,
						      section->function, cpu, section->since_ns);

	interval.end_ns = end_ns;
	interval.self_ns = interval_length(&interval);
	emit_on_cpu(model, &interval);
	if (interval.self_ns >= SHORTEST_CLUE_NS)
		tell_clue(
			model,
			&(struct clue){ kind == KIND_PREEMPT_OFF ? CLUE_PREEMPT_OFF : CLUE_IRQS_OFF,
					cpu, end_ns, (int32_t)section->function,
					.amount = interval.thread, .length_ns = interval.self_ns });
}

/* The idle task sleeps with both off, which holds nobody up. */
static bool ends_for_idling(struct model *model, const struct event *event,
			    const struct thread *thread)
{
	if (!thread || thread->id)
		return false;
	section_of(model, event->cpu, OF_PREEMPTION)->is_open = false;
	return true;
}

static void begin(struct model *model, const struct event *event, unsigned sort)
{
	const struct thread *thread = logging_thread(model, event);
	struct section *section = section_of(model, event->cpu, sort);

	tracker_demand_hooks(model, TRACKER_section);
	section->is_open = !ends_for_idling(model, event, thread);
	if (section->is_open)
		*section =
			(struct section){ thread, model->now_ns, 0,
					  function_to_name(model, event->name, event->noise.code),
					  true };
}

static void end(struct model *model, const struct event *event, unsigned sort)
{
	struct section *section = section_of(model, event->cpu, sort);

	ends_for_idling(model, event, logging_thread(model, event));
	if (section->is_open)
		emit_section(model, section, sort == OF_IRQS ? KIND_IRQS_OFF : KIND_PREEMPT_OFF,
			     event->cpu, model->now_ns);
	section->is_open = false;
}

static void follow_irq_disable(struct model *model, const struct event *event)
{
	begin(model, event, OF_IRQS);
}

static void follow_irq_enable(struct model *model, const struct event *event)
{
	end(model, event, OF_IRQS);
}

static void follow_preempt_disable(struct model *model, const struct event *event)
{
	begin(model, event, OF_PREEMPTION);
}

static void follow_preempt_enable(struct model *model, const struct event *event)
{
	end(model, event, OF_PREEMPTION);
}

static void on_switch(struct model *model, const struct event *event, const struct thread *prev,
		      const struct thread *next)
{
	(void)prev;
	ends_for_idling(model, event, next);
}

/* Without the tracer's header, the section lasts as long as its events do. */
static void end_longest(struct model *model)
{
	struct sections *sections = sections_of(model);
	struct section *section = &sections->longest;
	uint16_t cpu = sections->longest_cpu;
	int64_t end_ns = section->length_ns ?
				 add_saturating(section->since_ns, section->length_ns) :
				 model->cpus[cpu].coverage.last_ns;

	if (!section->is_open || end_ns <= section->since_ns)
		return;
	section->is_open = false;
	emit_section(model, section, sections->longest_kind, cpu, end_ns);
	tell_noise(model, cpu, NOISE_SECTION_KIND, section->function, sections->longest_kind);
	if (section->thread)
		tell_clue(model, &(struct clue){ CLUE_TRACER_SAMPLE,
						 section->thread->id ?: sections->idle->id, end_ns,
						 cpu, SAMPLE_OF_SECTION,
						 .length_ns = end_ns - section->since_ns });
}

static void follow_longest(struct model *model, const struct event *event)
{
	struct sections *sections = sections_of(model);
	const char *tracer = names_text(model->source->info->types, event->type);

	end_longest(model);
	sections->longest =
		(struct section){ logging_thread(model, event), model->now_ns,
				  event->noise.duration_ns,
				  function_to_name(model, event->name, event->noise.code), true };
	if (sections->longest.thread && !sections->longest.thread->id && !sections->idle) {
		sections->idle = threads_add(&model->threads, 0);
		thread_note_name(sections->idle, names_intern(model->names, span_of("<idle>")),
				 model->names);
		threads_claim(&model->threads, 0, threads_at(&model->threads, 0));
	}
	sections->longest_cpu = event->cpu;
	sections->longest_kind = strcmp(tracer, "irqsoff") == 0	   ? KIND_IRQS_OFF :
				 strcmp(tracer, "preemptoff") == 0 ? KIND_PREEMPT_OFF :
								     KIND_CRITICAL;
}

static void print_longest(const struct event_line *line)
{
	text_printf(line->out, "caller=%s parent=%s duration=%" PRId64,
		    line_name(line, line->event->name), line_name(line, line->event->noise.code),
		    line->event->noise.duration_ns);
}

static void print_callers(const struct event_line *line)
{
	text_printf(line->out, "caller=%s parent=%s", line_name(line, line->event->name),
		    line_name(line, line->event->noise.code));
}

#define CALLERS                                                                       \
	.payload = PAYLOAD_NOISE,                                                     \
	.fields = { { ROLE_NAME, "caller_offs" }, { ROLE_OLD_NAME, "parent_offs" } }, \
	.wordings = { "caller={name} parent={old_name}$", ANY_WORDING }, .print = print_callers
#define LONGEST                                                                        \
	EVENT_LONGEST_SECTION, PAYLOAD_NOISE,                                          \
		.fields = { { ROLE_NAME, "caller" },                                   \
			    { ROLE_OLD_NAME, "parent", true },                         \
			    { ROLE_DURATION, "duration" } },                           \
		.wordings = { "caller={name} parent={old_name} duration={duration}" }, \
		.print = print_longest, .follow = follow_longest

static const struct catalog_entry events[] = {
	{ "irq_disable", CALLERS, .follow = follow_irq_disable },
	{ "irq_enable", CALLERS, .follow = follow_irq_enable },
	{ "preempt_disable", CALLERS, .follow = follow_preempt_disable },
	{ "preempt_enable", CALLERS, .follow = follow_preempt_enable },
	/* The text reader gives these names to the first line after the tracer's header. */
	{ "irqsoff", LONGEST },
	{ "preemptoff", LONGEST },
	{ "preemptirqsoff", LONGEST },
};

const struct tracker section_tracker = { events,
					 COUNT_OF(events),
					 .kinds = KINDS_OF_SECTIONS,
					 .gives_clues = true,
					 .hooks_on_demand = true,
					 .state_size = sizeof(struct sections),
					 .on_switch = on_switch,
					 .finish = end_longest,
					 .clear = clear_sections };
