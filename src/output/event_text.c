#include "output/event_text.h"

#include "event/catalog.h"
#include "event/task_state.h"
#include "output/escape.h"
#include "output/units.h"

#include <inttypes.h>

#define NAME_WIDTH 16

struct line {
	struct text *out;
	const struct event *event;
	const struct detail *detail;
	const struct names *names;
};

void event_text_header(struct text *out, unsigned cpus)
{
	text_printf(out, "# tracer: nop\n" ESCAPED_NAMES_NOTICE "\n# #P:%u\n#\n", cpus);
}

static void add_escaped(struct text *out, const char *name)
{
	for (struct span rest = span_of(name); !span_is_empty(rest);) {
		struct span part = span_split(&rest, '\\');
		char *piece = alloc_string(part.start, span_length(part));

		escape_for_terminal(out, piece);
		text_add(out, part.end != rest.start ? "\\\\" : "");
		free(piece);
	}
}

static void add_name(const struct line *line, const char *key, name_id name)
{
	text_add(line->out, key);
	add_escaped(line->out, name ? names_text(line->names, name) : "");
}

static void add_thread(const struct line *line, const char *key, int32_t tid, name_id name)
{
	if (tid) {
		add_name(line, key, name);
		return;
	}
	text_printf(line->out, "%s%s", key, name ? "" : "swapper/");
	if (name)
		add_name(line, "", name);
	else
		text_add_int(line->out, line->event->cpu);
}

static int64_t number_in(const struct line *line, const char *names, int64_t otherwise)
{
	const struct detail_field *field = detail_find(line->detail, SCOPE_PAYLOAD, names);

	return field && field->form < FORM_REAL ? field->number : otherwise;
}

static void add_text_of(const struct line *line, const char *key, const char *names)
{
	const struct detail_field *field = detail_find(line->detail, SCOPE_PAYLOAD, names);

	text_add(line->out, key);
	if (field && field->text_at)
		add_escaped(line->out, detail_string(line->detail, field->text_at));
}

static void add_state(struct text *out, unsigned state)
{
	size_t start = out->count;

	if (state & STATE_UNSURE) {
		text_add(out, (state & STATE_PARKED) ? "x" : "512");
		return;
	}
	for (unsigned bit = 0; bit < 8; bit++)
		if (state >> bit & 1)
			text_printf(out, "%s%c", out->count > start ? "|" : "", "SDTtXZPI"[bit]);
	text_printf(out, "%s%s", out->count > start ? "" : "R",
		    (state & STATE_PREEMPTED) ? "+" : "");
}

static void add_switch(const struct line *line)
{
	const struct event *event = line->event;

	if (event->tid == TID_NONE)
		text_add(line->out, "prev_comm=<...>");
	else
		add_thread(line, "prev_comm=", event->tid, event->comm);
	text_printf(line->out, " prev_pid=%d prev_prio=%d prev_state=", event->tid,
		    event->tid == TID_NONE ? 0 : event->sched_switch.prev_prio);
	add_state(line->out, event->sched_switch.prev_state);
	add_thread(line, " ==> next_comm=", event->sched_switch.next_tid, event->name);
	text_printf(line->out, " next_pid=%d next_prio=%d", event->sched_switch.next_tid,
		    event->sched_switch.next_prio);
}

static void add_task(const struct line *line)
{
	const struct event *event = line->event;
	int cpu = event->task.cpu == CPU_NONE ? -1 : event->task.cpu;
	int prio = event->task.prio;

	add_name(line, "comm=", event->name);
	text_printf(line->out, " pid=%d", event->task.tid);
	if (event->kind == EVENT_SET_PRIO) /* on the kernel's scale, as the new one is */
		text_printf(line->out, " oldprio=%d new",
			    prio + (int16_t)number_in(line, "oldprio", 0) -
				    (int16_t)number_in(line, "newprio", 0));
	text_printf(line->out, "%sprio=%d", event->kind == EVENT_SET_PRIO ? "" : " ", prio);
	if (event->kind == EVENT_MIGRATE)
		text_printf(line->out, " orig_cpu=%" PRId64 " dest_cpu=%d",
			    number_in(line, "orig_cpu", -1), cpu);
	else if (event->kind <= EVENT_WAKEUP_NEW)
		text_printf(line->out, " target_cpu=%03d", cpu);
}

static bool add_lifecycle(const struct line *line)
{
	const struct event *event = line->event;
	struct text *out = line->out;

	if (event->kind == EVENT_FORK) {
		add_name(line, "comm=", event->comm);
		text_printf(out, " pid=%d", event->tid);
		add_name(line, " child_comm=", event->name);
		text_printf(out, " child_pid=%d", event->task.tid);
	} else if (event->kind == EVENT_NEW_TASK) {
		text_printf(out, "pid=%d", event->new_task.tid);
		add_name(line, " comm=", event->name);
		text_printf(out, " clone_flags=%" PRIx64,
			    line->detail->wording_at ?
				    event->new_task.shares_process * (int64_t)CLONE_THREAD_FLAG :
				    number_in(line, "clone_flags", 0));
	} else if (event->kind == EVENT_RENAME) {
		text_printf(out, "pid=%d", event->task.tid);
		add_text_of(line, " oldcomm=", "oldcomm");
		add_name(line, " newcomm=", event->name);
		text_printf(out, " oom_score_adj=%" PRId64, number_in(line, "oom_score_adj", 0));
	} else if (event->kind == EVENT_EXEC) {
		add_text_of(line, "filename=", "filename");
		text_printf(out, " pid=%d old_pid=%d", event->task.tid, event->task.old_tid);
	} else if (event->kind == EVENT_THREAD_INFO) {
		text_printf(out, "tid=%d pid=%d", event->task.tid, event->task.pid);
		add_name(line, " name=", event->name);
	} else {
		return false;
	}
	return true;
}

static bool add_interrupt(const struct line *line, const char *type)
{
	const struct event *event = line->event;

	if (event->kind == EVENT_IRQ_ENTRY) {
		text_printf(line->out, "irq=%d", event->handler.number);
		add_name(line, " name=", event->name);
	} else if (event->kind == EVENT_IRQ_EXIT) {
		text_printf(line->out, "irq=%d ret=%s", event->handler.number,
			    number_in(line, "ret", 1) ? "handled" : "unhandled");
	} else if (event->kind == EVENT_SOFTIRQ_ENTRY || event->kind == EVENT_SOFTIRQ_EXIT) {
		text_printf(line->out, "vec=%d [action=%s]", event->handler.number,
			    catalog_softirq_name(event->handler.number));
	} else if (event->kind == EVENT_NMI) {
		add_name(line, "", event->name);
		text_printf(line->out, "() delta_ns: %" PRId64 " handled: %" PRId64,
			    event->handler.duration_ns, number_in(line, "handled", 1));
	} else if (span_starts(span_of(type), "ipi_e")) {
		add_name(line, "(", event->name);
		text_add_char(line->out, ')');
	} else {
		return false;
	}
	return true;
}

static void add_field(struct text *out, const struct detail *detail,
		      const struct detail_field *field, const char *before)
{
	text_add(out, before);
	escape_for_terminal(out, detail_string(detail, field->name_at));
	text_add_char(out, '=');
	if (field->text_at)
		add_escaped(out, detail_string(detail, field->text_at));
	else if (field->form == FORM_REAL)
		text_printf(out, "%.17g", field->real);
	else if (field->form == FORM_SIGNED)
		text_add_int(out, field->number);
	else
		text_printf(out, field->form == FORM_HEX ? "0x%" PRIx64 : "%" PRIu64,
			    (uint64_t)field->number);
}

static bool add_other_known(const struct line *line)
{
	const struct event *event = line->event;

	if (event->kind == EVENT_TIMER_ENTRY && event->timer.id) {
		text_printf(line->out, "hrtimer=0x%" PRIx64 " now=%" PRId64, event->timer.id,
			    event->timer.clock_ns);
		if (event->name)
			add_name(line, " function=", event->name);
	} else if (event->kind >= EVENT_CALL_ENTRY && event->kind <= EVENT_GRAPH_EXIT) {
		add_name(line, "func=", event->name);
		text_printf(line->out, " depth=%d", event->call.depth);
		if (event->call.duration_ns != TIME_NONE)
			text_printf(line->out, " duration=%" PRId64, event->call.duration_ns);
	} else if (event->kind == EVENT_THREAD_SWITCH) {
		text_printf(line->out, "out=%d preempted=%d", event->thread_switch.leaves,
			    event->thread_switch.is_preempted);
	} else if (event->kind == EVENT_BLOCKED_REASON) {
		text_printf(line->out, "pid=%d iowait=%" PRId64, event->task.tid,
			    number_in(line, "io_wait iowait", 0));
		add_name(line, " caller=", event->name);
	} else if (event->kind == EVENT_TIMER_START && !line->detail->wording_at) {
		text_printf(line->out, "hrtimer=0x%" PRIx64, event->timer.id);
		if (detail_find(line->detail, SCOPE_PAYLOAD, "function"))
			add_field(line->out, line->detail,
				  detail_find(line->detail, SCOPE_PAYLOAD, "function"), " ");
		text_printf(line->out, " expires=%" PRId64 " softexpires=%" PRId64 " mode=%" PRId64,
			    number_in(line, "expires", 0), event->timer.clock_ns,
			    number_in(line, "mode", 0));
	} else {
		return false;
	}
	return true;
}

static void add_all_fields(const struct line *line)
{
	const struct detail *detail = line->detail;
	size_t start = line->out->count;

	for (size_t i = 0; i < detail->fields.count; i++) {
		struct span name = span_of(detail_string(detail, detail->fields.items[i].name_at));

		if (detail->fields.items[i].scope != SCOPE_PAYLOAD ||
		    span_starts(name, "common_") || span_starts(name, "perf_"))
			continue;
		add_field(line->out, detail, &detail->fields.items[i],
			  line->out->count > start ? " " : "");
	}
}

static void add_marker(struct text *out, const char *text)
{
	size_t length = strlen(text);
	char *line = alloc_string(text, length - (length && text[length - 1] == '\n'));

	escape_for_terminal(out, line);
	free(line);
}

static void add_body(const struct line *line, const char *type)
{
	const struct detail_field *marker = detail_find(line->detail, SCOPE_PAYLOAD, "buf");
	enum event_kind kind = line->event->kind;
	bool is_marker = strcmp(type, "print") == 0 && marker && marker->text_at;

	escape_for_terminal(line->out, is_marker ? "tracing_mark_write" : type);
	text_add(line->out, ": ");
	if (is_marker)
		add_marker(line->out, detail_string(line->detail, marker->text_at));
	else if (kind == EVENT_SWITCH)
		add_switch(line);
	else if ((kind >= EVENT_WAKING && kind <= EVENT_SET_PRIO) || kind == EVENT_EXIT)
		add_task(line);
	else if (add_lifecycle(line) || add_interrupt(line, type) || add_other_known(line))
		return;
	else if (line->detail->wording_at)
		escape_for_terminal(line->out,
				    detail_string(line->detail, line->detail->wording_at));
	else
		add_all_fields(line);
}

static void add_buffer(struct text *out, const struct event_style *style, unsigned buffer)
{
	if (style->with_buffers && buffer)
		text_printf(out, "buffer%u: ", buffer);
}

static void add_task_column(const struct line *line)
{
	const struct event *event = line->event;
	struct text name = { 0 };

	if (event->tid > 0 && event->comm)
		add_escaped(&name, names_text(line->names, event->comm));
	else
		text_add(&name, event->tid ? "<...>" : "<idle>");
	text_printf(line->out, "%*s-%-7d ", NAME_WIDTH, text_string(&name), event->tid);
	if (event->pid > 0)
		text_printf(line->out, "(%7d)", event->pid);
	else
		text_add(line->out, "(-------)");
	text_clear(&name);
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
	struct line line = { out, event, described->detail, described->info->names };

	add_buffer(out, style, event->buffer);
	add_task_column(&line);
	text_printf(out, " [%03d] %s", event->cpu == CPU_NONE ? -1 : event->cpu,
		    flags[event->context]);
	if (style->in_cycles)
		text_add_int(out, event->time_ns);
	else
		units_seconds(out, event->time_ns);
	text_add(out, ": ");
	add_body(&line, names_text(described->info->types, event->type));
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
