#include "formats/text/body.h"

#include "event/perf_switch.h"
#include "formats/source.h"
#include "formats/text/words.h"

#define TYPE_NAME_LIMIT 128
/* Older kernels stamp perf's notice of a loss up to this much after the sample that follows it. */
#define LOSS_DELAY_LIMIT_NS (200 * NS_PER_US)

struct known_type {
	char *label; /* as the line has it: "sched_switch:" or "sched:sched_switch:" */
	size_t label_length;
	uint16_t type;
	struct meaning meaning;
	size_t wording_count;
	size_t last_wording; /* a trace keeps to one */
	struct wording *wordings;
};

void body_parser_clear(struct body_parser *parser)
{
	foreach (type, &parser->types) {
		free(type->label);
		free(type->wordings);
	}
	KEYED_CLEAR(&parser->types);
	memset(parser->recent, 0, sizeof(parser->recent));
	text_clear(&parser->scratch);
}

static struct known_type *learn_type(struct body_parser *parser, uint64_t key, struct span label)
{
	struct span name = catalog_bare_name(label);
	struct known_type type = { .label = alloc_zeroed(span_length(label) + sizeof(uint64_t), 1),
				   .label_length = span_length(label),
				   .type = trace_info_type(parser->info, name),
				   .meaning = catalog_find(name, parser->info->names) };

	memcpy(type.label, label.start, type.label_length);
	if (type.meaning.entry) {
		type.wordings = alloc_zeroed(WORDING_LIMIT, sizeof(*type.wordings));
		type.wording_count = wordings_of(type.meaning.entry, type.wordings);
	}
	if (parser->types.count == TYPE_LIMIT)
		body_parser_clear(parser);
	*KEYED_ADD(&parser->types, key) = type;
	return KEYED_FIND(&parser->types, key);
}

static struct known_type *type_of(struct body_parser *parser, struct span label)
{
	uint64_t key = hash_bytes(label.start, span_length(label));

	for (struct known_type *type; (type = KEYED_FIND(&parser->types, key)); key++)
		if (span_same(span_at(type->label, type->label_length), label))
			return type;
	return learn_type(parser, key, label);
}

/* Events whose text has no fields. */
static bool parse_free_text(struct body_parser *parser, const struct known_type *type,
			    struct span text, struct event *event)
{
	enum event_kind kind = type->meaning.kind;
	struct span rest = text;
	struct span first = span_split(&rest, kind == EVENT_MARKER ? ' ' : '|');

	if (kind == EVENT_MARKER) {
		/* Tools put the function that wrote it first. */
		marker_parse(event, span_ends(first, ":") && !span_find(first, "|") ? rest : text,
			     parser->info->names);
		return true;
	}
	if (first.end == text.end)
		return false;
	graph_parse_call(rest, graph_duration(first), parser->info->names, event);
	return true;
}

static inline enum body_result parse_fields(struct body_parser *parser, struct known_type *type,
					    struct span fields, struct event *event)
{
	struct role_values values;

	event->type = type->type;
	values.present = 0;
	skip_padding(&fields);
	if (UNLIKELY(type->meaning.kind == EVENT_MARKER ||
		     event_kind_is_graph_call(type->meaning.kind)) &&
	    parse_free_text(parser, type, fields, event))
		return BODY_EVENT;
	if (type->wording_count &&
	    !wording_match(&type->wordings[type->last_wording], fields, parser->cache, &values)) {
		size_t i = 0;

		while (i < type->wording_count &&
		       !wording_match(&type->wordings[i], fields, parser->cache, &values))
			i++;
		if (i == type->wording_count)
			return BODY_UNFINISHED;
		/* One that takes no fields matches anything, so it is always tried last. */
		if (type->wordings[i].roles & ~ROLE_BIT(ROLE_NONE))
			type->last_wording = i;
	}
	event_assemble(event, &type->meaning, &values);
	return BODY_EVENT;
}

static struct known_type *type_with_prefix(struct body_parser *parser, const char *prefix,
					   struct span name)
{
	parser->scratch.count = 0;
	text_add(&parser->scratch, prefix);
	text_add_span(&parser->scratch, name);
	return type_of(parser, text_span(&parser->scratch));
}

static enum body_result other_event(struct body_parser *parser, const char *name,
				    struct event *event)
{
	event->type = type_of(parser, span_of(name))->type;
	event->kind = EVENT_OTHER;
	event->name = NAME_NONE;
	return BODY_EVENT;
}

/* "_CPU_WIDE OUT preempt  next pid/tid:   820/820", or just " IN" */
static enum body_result parse_perf_switch(struct body_parser *parser, struct span text,
					  struct event *event)
{
	struct perf_switch record = { span_take(&text, "_CPU_WIDE") };
	int64_t tid = TID_NONE;

	span_skip_blanks(&text);
	record.leaves = span_starts(text, "OUT");
	record.is_preempted = span_starts(text, "OUT preempt");
	if (!(record.leaves || span_starts(text, "IN")) ||
	    (record.is_cpu_wide &&
	     !(span_skip_past(&text, "tid:") && span_int_after(text, "/", &tid))))
		return BODY_UNKNOWN;
	record.other_tid = tid_checked(tid);
	if (perf_switch_assemble(event, record))
		event->type = type_of(parser, span_of("sched_switch"))->type;
	else if (event->tid > 0)
		*event = event_thread_info(event->time_ns, event->tid, event->pid, event->comm);
	else
		return BODY_NOTICE;
	return BODY_PERF_SWITCH;
}

static enum body_result parse_perf_record(struct body_parser *parser, struct span body,
					  struct event *event)
{
	int64_t time_ns = event->time_ns;
	int64_t count;

	if (span_take(&body, "PERF_RECORD_SWITCH"))
		return parse_perf_switch(parser, body, event);
	if (!span_starts(body, "PERF_RECORD_LOST ") || !span_int_after(body, " lost", &count))
		return BODY_NOTICE;
	*event = event_loss(MAX(time_ns - LOSS_DELAY_LIMIT_NS, 0), event->cpu, 0, LOSS_GAP,
			    (uint64_t)MAX(count, 0));
	event->lost.until_ns = time_ns;
	event->lost.ends_then = true;
	return BODY_EVENT;
}

/* The name of a latency tracer's own line, or NULL. */
static const char *tracer_line_type(struct span body)
{
	if (span_is_empty(body) || !body.start)
		return NULL;
	if (*body.start == '#')
		return span_find(body, " timer_latency ")   ? "timerlat" :
		       span_find(body, " inner/outer(us):") ? "hwlat" :
							      NULL;
	if (!is_digit(*body.start))
		return NULL;
	if (span_find(body, " + ["))
		return "wakeup";
	if (span_find(body, " ==> ["))
		return "context_switch";
	for (const char *at = body.start; at < body.end; at++)
		if (!is_digit(*at) && *at != ' ' && *at != '.')
			return NULL;
	return span_find(body, ".") ? "osnoise" : NULL;
}

/* The tracers line their columns up with spaces, also after a colon that joins two numbers. */
static enum body_result parse_tracer_line(struct body_parser *parser, const char *name,
					  struct span body, struct event *event)
{
	struct known_type *type = type_of(parser, span_of(name));
	struct text *line = &parser->scratch;

	line->count = 0;
	for (const char *at = body.start; at < body.end; at++)
		if (*at != ' ' || !line->count ||
		    !(at[-1] == ' ' || (at[-1] == ':' && line->count > 1 && is_digit(at[-2]))))
			text_add_char(line, *at);
	ARRAY_RESERVE(line, line->count + SOURCE_PADDING);
	return parse_fields(parser, type, text_span(line), event) == BODY_EVENT ? BODY_EVENT :
										  BODY_UNKNOWN;
}

/* Events that the kernel prints without their name and a colon. */
static enum body_result parse_unlabelled(struct body_parser *parser, struct span body,
					 struct event *event)
{
	struct span rest = body;
	struct span word = span_take_word(&rest);

	if (span_starts(body, "PERF_RECORD_"))
		return parse_perf_record(parser, body, event);
	if (span_length(word) < TYPE_NAME_LIMIT && span_take(&word, "sys_")) {
		if (span_take(&rest, "("))
			return parse_fields(parser, type_with_prefix(parser, "sys_enter_", word),
					    rest, event);
		if (span_take(&rest, " -> "))
			return parse_fields(parser, type_with_prefix(parser, "sys_exit_", word),
					    rest, event);
	}
	if (tracer_line_type(body))
		return parse_tracer_line(parser, tracer_line_type(body), body, event);
	if (span_starts(body, "<stack trace>"))
		return other_event(parser, "kernel_stack", event);
	if (span_starts(body, "<user stack trace>"))
		return other_event(parser, "user_stack", event);
	if (span_find(body, " <-") || (!span_is_empty(word) && span_is_empty(rest)))
		return other_event(parser, "function", event);
	return BODY_UNKNOWN;
}

static inline uint32_t *recent_slot(struct body_parser *parser, struct span body)
{
	uint64_t hash = word_at(body.start) + word_at(body.start + 8) * 31;

	return &parser->recent[(hash * 0x9e3779b97f4a7c15U) >> (64 - RECENT_TYPE_BITS)];
}

static enum body_result parse_labelled(struct body_parser *parser, struct span body,
				       struct event *event)
{
	struct span fields = body;
	struct span label = span_split(&fields, ' ');

	if (!span_ends(label, ":") || (is_digit(*label.start) && tracer_line_type(body)) ||
	    span_length(label) > TYPE_NAME_LIMIT || span_length(label) < 2 ||
	    span_starts(label, "PERF_RECORD_") ||
	    (span_starts(label, "sys_") && memchr(label.start, '(', span_length(label))))
		return parse_unlabelled(parser, body, event);
	/* `events` puts a tracer's name before its line. */
	const char *tracer = tracer_line_type(span_trimmed(fields));
	if (tracer && span_length(label) == strlen(tracer) + 1 && span_starts(label, tracer))
		return parse_tracer_line(parser, tracer, span_trimmed(fields), event);
	struct known_type *type = type_of(parser, label);
	*recent_slot(parser, body) = (uint32_t)(type - parser->types.items) + 1;
	return parse_fields(parser, type, fields, event);
}

/* function_graph prints other events as comments, and a call that makes no other as one line. */
static enum body_result parse_graph(struct body_parser *parser, struct span call,
				    struct event *event)
{
	struct span body = span_trimmed(call);

	if (span_take(&body, "/* ")) {
		body.end -= span_ends(body, " */") ? strlen(" */") : 0;
		enum body_result result = parse_labelled(parser, body, event);
		if (result != BODY_UNKNOWN && !span_starts(body, "B|") && !span_starts(body, "E|"))
			return result;
		other_event(parser, "print", event);
		marker_parse(event, body, parser->info->names);
		return BODY_EVENT;
	}
	if (!span_starts(body, "}") && !span_find(body, "("))
		return BODY_NOTICE;
	other_event(parser, span_starts(body, "}") ? "funcgraph_exit" : "funcgraph_entry", event);
	graph_parse_call(call, event->call.duration_ns, parser->info->names, event);
	return BODY_EVENT;
}

void body_make_section(struct body_parser *parser, const struct section_notice *notice,
		       struct span body, struct event *event)
{
	const struct known_type *type = type_of(parser, span_of(notice->tracer));
	struct role_values values = { 0 };
	struct span parent = body = span_trimmed(body);
	struct span caller =
		notice->function[0] ? span_of(notice->function) : span_split(&body, ' ');

	role_set(&values, ROLE_NAME, names_intern(parser->info->names, caller));
	if (span_skip_past(&parent, " <-"))
		role_set(&values, ROLE_OLD_NAME, names_intern(parser->info->names, parent));
	role_set(&values, ROLE_DURATION, notice->length_ns);
	event->type = type->type;
	event_assemble(event, &type->meaning, &values);
}

enum body_result body_parse(struct body_parser *parser, struct span body, enum dialect dialect,
			    struct event *event)
{
	int64_t period;

	if (dialect == DIALECT_GRAPH)
		return parse_graph(parser, body, event);
	skip_padding(&body);
	/* A sample's period, or the "(+123)" of trace-cmd report --ts-diff. */
	struct span rest = body;
	if ((dialect == DIALECT_PERF && span_take_int(&rest, &period) && span_starts(rest, " ")) ||
	    (span_starts(rest, "(+") && span_skip_past(&rest, ")")))
		body = rest;
	span_skip_blanks(&body);
	uint32_t recent = *recent_slot(parser, body);
	if (recent) {
		struct known_type *type = &parser->types.items[recent - 1];
		size_t length = type->label_length;

		if (span_length(body) > length && body.start[length] == ' ' &&
		    same_words(type->label, body.start, length))
			return parse_fields(parser, type,
					    (struct span){ body.start + length, body.end }, event);
	}
	return parse_labelled(parser, body, event);
}
