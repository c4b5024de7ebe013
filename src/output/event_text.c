#include "output/event_text.h"

#include "event/catalog.h"
#include "event/line.h"
#include "output/escape.h"
#include "output/units.h"

#define NAME_WIDTH 16

void event_text_header(struct text *out, unsigned cpus)
{
	text_printf(out, "# tracer: nop\n" ESCAPED_NAMES_NOTICE "\n# #P:%u\n#\n", cpus);
}

static void add_escaped(struct text *out, const char *name)
{
	for (struct span rest = span_of(name); !span_is_empty(rest);) {
		struct span part = span_split(&rest, '\\');

		escape_span_for_terminal(out, part);
		text_add(out, part.end != rest.start ? "\\\\" : "");
	}
}

void event_text_process(struct text *out, int32_t pid, const char *name)
{
	text_printf(out, PROCESS_NOTICE "%d: ", pid);
	add_escaped(out, name);
	text_add_char(out, '\n');
}

static void add_all_fields(const struct event_line *line)
{
	foreach (field, &line->detail->fields) {
		struct span name = span_of(detail_string(line->detail, field->name_at));

		if (field->scope == SCOPE_PAYLOAD && !span_starts(name, "common_") &&
		    !span_starts(name, "perf_"))
			line_add_field(line, field);
	}
}

/* As ftrace prints it, with a line for each frame. */
static void add_stack(struct text *out, const struct event *event, const struct trace_info *info)
{
	text_add(out, event->stack.is_user ? "<user stack trace>" : "<stack trace>");
	for (stack_id at = event->stack.id; at; at = stacks_frame(info->stacks, at)->caller) {
		const char *name = names_text(info->names, stacks_function(info->stacks, at));

		text_add(out, "\n => ");
		if (is_digit(*name) || strstr(name, "+0x"))
			text_printf(out, "<%016" PRIx64 ">",
				    is_digit(*name) ? (uint64_t)strtoull(name, NULL, 16) :
						      stacks_frame(info->stacks, at)->place);
		else
			escape_for_terminal(out, name);
	}
}

static void add_body(struct text *out, const struct described_event *described)
{
	const struct detail *detail = described->detail;
	const struct detail_field *marker = detail_find(detail, SCOPE_PAYLOAD, "buf");
	const struct catalog_entry *entry = catalog_of_kind(described->event->kind);
	SCOPED(text) fields = { 0 };
	struct event_line line = { &fields, described->event, detail, described->info->names,
				   names_text(described->info->types, described->event->type) };

	if (described->event->kind == EVENT_STACK) {
		add_stack(out, described->event, described->info);
		return;
	}
	if (strcmp(line.type, "print") == 0 && marker && marker->text_at) {
		struct span words = span_of(detail_string(detail, marker->text_at));

		words.end -= span_ends(words, "\n");
		text_add(out, "tracing_mark_write: ");
		escape_span_for_terminal(out, words);
		return;
	}
	escape_for_terminal(out, line.type);
	text_add(out, ": ");
	if (entry->print)
		entry->print(&line);
	if (!fields.count && detail->wording_at)
		escape_for_terminal(out, detail_string(detail, detail->wording_at));
	else if (!fields.count)
		add_all_fields(&line);
	add_escaped(out, text_string(&fields));
}

static void add_buffer(struct text *out, const struct event_style *style, unsigned buffer)
{
	if (style->with_buffers && buffer)
		text_printf(out, "buffer%u: ", buffer);
}

static void add_task_column(struct text *out, const struct event *event, const struct names *names)
{
	SCOPED(text) name = { 0 };

	if (event->tid > 0 && event->comm)
		add_escaped(&name, names_text(names, event->comm));
	else
		text_add(&name, event->tid ? "<...>" : "<idle>");
	text_printf(out, "%*s-%-7d ", NAME_WIDTH, text_string(&name), event->tid);
	if (event->pid > 0)
		text_printf(out, "(%7d)", event->pid);
	else
		text_add(out, "(-------)");
}

void event_text_line(struct text *out, const struct event_style *style,
		     const struct described_event *described)
{
	static const char *const flags[] = { [CONTEXT_UNKNOWN] = "",
					     [CONTEXT_TASK] = "..... ",
					     [CONTEXT_SOFTIRQ] = "..s.. ",
					     [CONTEXT_IRQ] = "..h.. ",
					     [CONTEXT_NMI] = "..z.. " };
	const struct event *event = described->event;

	add_buffer(out, style, event->buffer);
	add_task_column(out, event, described->info->names);
	text_printf(out, " [%03d] %s", event->cpu == CPU_NONE ? -1 : event->cpu,
		    flags[event->context]);
	if (style->in_cycles)
		text_add_int(out, event->time_ns);
	else
		units_seconds(out, event->time_ns);
	text_add(out, ": ");
	add_body(out, described);
	text_add_char(out, '\n');
}

void event_text_gap(struct text *out, const struct event_style *style, const struct gap *gap)
{
	add_buffer(out, style, gap->buffer);
	text_printf(out, "CPU:%d [LOST ", gap->cpu == CPU_NONE ? -1 : gap->cpu);
	if (gap->lost_events)
		text_printf(out, "%" PRIu64 " ", gap->lost_events);
	text_add(out, "EVENTS]\n");
}
