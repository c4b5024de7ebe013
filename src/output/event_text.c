#include "output/event_text.h"

#include "event/catalog.h"
#include "event/line.h"
#include "output/escape.h"
#include "output/units.h"

#define NAME_WIDTH 16
#define ID_WIDTH 7
#define FLAGS_WIDTH 6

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

/* The same for what was added from `start` on. */
static void escape_since(struct text *out, size_t start)
{
	if (escape_is_plain(span_at(out->items + start, out->count - start), '\\'))
		return;
	SCOPED(text) raw = { 0 };
	text_add_span(&raw, span_at(out->items + start, out->count - start));
	out->count = start;
	add_escaped(out, text_string(&raw));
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

static bool add_marker(const struct event_line *line)
{
	const struct detail_field *marker =
		strcmp(line->type, "print") == 0 ? detail_find(line->detail, SCOPE_PAYLOAD, "buf") :
						   NULL;

	if (!marker || !marker->text_at)
		return false;
	struct span words = span_of(detail_string(line->detail, marker->text_at));
	words.end -= span_ends(words, "\n");
	text_add(line->out, "tracing_mark_write: ");
	escape_span_for_terminal(line->out, words);
	return true;
}

static void add_body(struct text *out, const struct described_event *described)
{
	const struct detail *detail = described->detail;
	const struct catalog_entry *entry = catalog_of_kind(described->event->kind);
	struct event_line line = { out, described->event, detail, described->info->names,
				   names_text(described->info->types, described->event->type) };

	if (described->event->kind == EVENT_STACK) {
		add_stack(out, described->event, described->info);
		return;
	}
	if (!event_is_whole(described->event) && add_marker(&line))
		return;
	escape_for_terminal(out, line.type);
	text_add(out, ": ");
	line.start = out->count;
	if (entry->print)
		entry->print(&line);
	if (out->count == line.start && detail->wording_at) {
		escape_for_terminal(out, detail_string(detail, detail->wording_at));
		return;
	}
	if (out->count == line.start)
		add_all_fields(&line);
	escape_since(out, line.start);
}

static void add_buffer(struct text *out, const struct event_style *style, unsigned buffer)
{
	if (style->with_buffers && buffer)
		text_printf(out, "buffer%u: ", buffer);
}

static void add_task_column(struct text *out, const struct event *event, const struct names *names)
{
	const char *name = event->tid > 0 && event->comm ? names_text(names, event->comm) :
			   event->tid			 ? "<...>" :
							   "<idle>";
	size_t start = out->count;

	text_add(out, name);
	escape_since(out, start);
	size_t length = out->count - start;
	if (length < NAME_WIDTH) {
		char *column = text_room(out, (size_t)2 * NAME_WIDTH) - length;
		char shown[NAME_WIDTH];

		memcpy(shown, column, NAME_WIDTH);
		memset(column, ' ', NAME_WIDTH);
		memcpy(column + NAME_WIDTH - length, shown, NAME_WIDTH);
		out->count = start + NAME_WIDTH;
	}
	text_add_char(out, '-');
	start = out->count;
	text_add_int(out, event->tid);
	text_pad(out, start, ID_WIDTH);
	text_add(out, " (");
	if (event->pid > 0)
		text_add_padded(out, event->pid, ID_WIDTH, ' ');
	else
		text_add(out, "-------");
	text_add(out, ") [");
	text_add_padded(out, event->cpu == CPU_NONE ? -1 : event->cpu, 3, '0');
	text_add(out, "] ");
}

static void add_head(struct text *out, const struct event_style *style,
		     const struct described_event *described)
{
	static const char *const flags[] = { [CONTEXT_TASK] = "..... ",
					     [CONTEXT_SOFTIRQ] = "..s.. ",
					     [CONTEXT_IRQ] = "..h.. ",
					     [CONTEXT_NMI] = "..z.. " };
	const struct event *event = described->event;

	add_buffer(out, style, event->buffer);
	add_task_column(out, event, described->info->names);
	if (event->context != CONTEXT_UNKNOWN)
		text_add_span(out, span_at(flags[event->context], FLAGS_WIDTH));
}

static void add_time(struct text *out, const struct event_style *style, int64_t time_ns)
{
	if (style->in_cycles)
		text_add_int(out, time_ns);
	else
		units_seconds(out, time_ns);
}

static inline uint64_t pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/* All that the line of a switch or a wake shows, but for its time. Gives the place for it. */
static inline size_t take_key(const struct event *event, uint64_t key[static 5])
{
	bool is_switch = event->kind == EVENT_SWITCH;

	key[0] = pair((uint32_t)event->tid, (uint32_t)event->pid);
	key[1] = pair(event->comm, event->name);
	key[2] = pair((uint32_t)event->type << 16 | event->cpu,
		      (uint32_t)event->kind << 16 | (uint32_t)event->buffer << 8 | event->context);
	key[3] = is_switch ? pair((uint32_t)event->sched_switch.next_tid,
				  event->sched_switch.prev_state) :
			     pair((uint32_t)event->task.tid, event->task.cpu);
	key[4] = is_switch ? pair((uint16_t)event->sched_switch.prev_prio,
				  (uint16_t)event->sched_switch.next_prio) :
			     (uint16_t)event->task.prio;
	return hash_u64(hash_u64(hash_u64(key[0]) ^ key[3]) ^ key[2]) % KNOWN_LINES;
}

struct span event_text_line(struct text *out, const struct event_style *style,
			    const struct described_event *described)
{
	const struct event *event = described->event;
	const size_t start = out->count;
	uint64_t key[5] = { 0 };
	struct known_line *known =
		event_is_whole(event) ? &style->known[take_key(event, key)] : NULL;

	if (known && known->head_length && memcmp(known->key, key, sizeof(key)) == 0) {
		text_add_span(out, span_at(known->text, known->head_length));
		add_time(out, style, event->time_ns);
		text_add_span(out, span_at(known->text + known->head_length, known->tail_length));
		return (struct span){ out->items + start + known->head_length,
				      out->items + out->count - known->tail_length };
	}
	add_head(out, style, described);
	const size_t head_length = out->count - start;
	add_time(out, style, event->time_ns);
	const size_t tail_start = out->count;
	text_add(out, ": ");
	add_body(out, described);
	text_add_char(out, '\n');
	const size_t tail_length = out->count - tail_start;
	struct span time = { out->items + start + head_length, out->items + tail_start };
	if (!known || head_length + tail_length > KNOWN_LINE_SIZE)
		return time;
	memcpy(known->key, key, sizeof(key));
	memcpy(known->text, out->items + start, known->head_length = (uint8_t)head_length);
	memcpy(known->text + head_length, out->items + tail_start,
	       known->tail_length = (uint8_t)tail_length);
	return time;
}

void event_text_gap(struct text *out, const struct event_style *style, const struct gap *gap)
{
	add_buffer(out, style, gap->buffer);
	text_printf(out, "CPU:%d [LOST ", gap->cpu == CPU_NONE ? -1 : gap->cpu);
	if (gap->lost_events)
		text_printf(out, "%" PRIu64 " ", gap->lost_events);
	text_add(out, "EVENTS]\n");
}
