#include "formats/text/block.h"

#include "event/reorder.h"
#include "formats/text/body.h"
#include "formats/text/body_memo.h"
#include "formats/text/frames.h"
#include "formats/text/header_memo.h"

#include <inttypes.h>

/* A switch names two threads, and a name has at most 15 newlines. */
#define JOINED_LINE_LIMIT 30
#define PRIO_LIMIT 139
/* Enough for the kernel's wording of a switch between two threads with the longest names. */
#define BODY_VECTORS 5

struct block_parser {
	struct window window;
	struct trace_info *info;
	struct names *buffers;
	bool escaped_names;
	struct body_parser bodies;
	struct name_cache cache;
	struct header_memo headers;
	struct body_memo known_bodies;
	struct text joined;
	/* While a block is parsed: */
	struct block *block;
	struct span previous;
	struct span rest;
	size_t untimed_losses; /* the last events, which wait for the time of the next */
	int64_t last_ns;
	struct block_part part;
	struct section_notice section; /* that the next event is the start of */
	bool is_in_user_stack;
	name_id no_address;
	struct frame_list frames; /* of the last event */
	struct known_frame {
		uint64_t hash; /* of its line */
		struct stack_frame frame;
	} known_frames[1024];
};

static inline bool is_clean(struct span line)
{
	return !span_is_empty(line) && *line.start != '\xef' && line.end[-1] != '\\' &&
	       !is_blank(line.end[-1]);
}

struct span line_cleaned(struct span line)
{
	span_take(&line, "\xef\xbb\xbf");
	span_trim_end(&line);
	/* Old systrace files hold the trace as a JavaScript string. */
	if (span_ends(line, "\\n\\")) {
		line.end -= 3;
		span_trim_end(&line);
	}
	return line;
}

struct block_parser *block_parser_new(struct source source, struct trace_info *info,
				      struct names *buffers)
{
	struct block_parser *parser = NEW(struct block_parser);
	SCOPED(blob) head = source_load(&source, 0, 1024);

	parser->window.source = source;
	parser->info = info;
	parser->buffers = buffers;
	parser->escaped_names = span_find(blob_text(head), ESCAPED_NAMES_NOTICE);
	parser->cache.names = info->names;
	parser->bodies = (struct body_parser){ info, &parser->cache };
	return parser;
}

void block_parser_free(struct block_parser *parser)
{
	window_clear(&parser->window);
	body_parser_clear(&parser->bodies);
	text_clear(&parser->joined);
	free(parser);
}

static uint8_t buffer_of(struct block_parser *parser, struct span name)
{
	if (span_is_empty(name))
		return 0;
	name_id id = names_intern(parser->buffers, name);
	return (uint8_t)MIN(id, PERF_SWITCH_BUFFER - 1);
}

static void time_losses(struct block_parser *parser)
{
	struct block *block = parser->block;

	for (; parser->untimed_losses; parser->untimed_losses--)
		block->events.items[block->events.count - parser->untimed_losses].time_ns =
			parser->last_ns;
}

/* Counts in the event that lies just past the block's last. */
static inline void keep_event(struct block_parser *parser, enum dialect dialect,
			      enum time_unit unit)
{
	struct block *block = parser->block;

	block->dialects |= 1U << dialect;
	block->time_units |= 1U << unit;
	parser->last_ns = block->events.items[block->events.count].time_ns;
	time_losses(parser);
	parser->part.entries += block->events.items[block->events.count++].type != 0;
}

/* No tracer escapes a newline in a thread's name, so an event may go on in the next lines. */
static bool parse_joined(struct block_parser *parser, const struct line_header *header,
			 struct event *event)
{
	struct text *joined = &parser->joined;
	struct span rest = parser->rest;

	joined->count = 0;
	text_add_span(joined, header->body);
	for (int lines = 0; lines < JOINED_LINE_LIMIT && !span_is_empty(rest); lines++) {
		struct span line = line_cleaned(span_split(&rest, '\n'));

		if (line_is_event(line))
			break;
		text_add_char(joined, '\n');
		text_add_span(joined, line);
		ARRAY_RESERVE(joined, joined->count + SOURCE_PADDING);
		if (body_parse(&parser->bodies, text_span(joined), header->dialect, event) ==
		    BODY_EVENT) {
			parser->rest = rest;
			return true;
		}
	}
	return false;
}

/* Where the file ends without a newline, its last number may have lost digits. */
static void distrust_last_number(struct span line, struct event *event)
{
	if (!is_digit(line.end[-1]))
		return;
	if (event->kind == EVENT_SWITCH && event->sched_switch.next_prio > 0 &&
	    event->sched_switch.next_prio <= PRIO_LIMIT / 10)
		event->sched_switch.next_prio = PRIO_NONE;
}

static void note_cut_line(struct block_parser *parser)
{
	error_set_first(&parser->block->damage, "it ends in the middle of a line");
}

static void add_frame(struct block_parser *parser, struct span line)
{
	const struct event_list *events = &parser->block->events;
	uint16_t type = events->count ? events->items[events->count - 1].type : 0;

	if (!type || parser->untimed_losses)
		return;
	parser->no_address = parser->no_address ?: names_intern_address(parser->info->names, 0);
	if (!parser->frames.count)
		parser->is_in_user_stack =
			strcmp(names_text(parser->info->types, type), "user_stack") == 0;
	uint64_t hash = hash_bytes(line.start, span_length(line)) + parser->is_in_user_stack;
	struct known_frame *known = &parser->known_frames[hash % COUNT_OF(parser->known_frames)];
	if (known->hash != hash || !known->frame.place)
		*known = (struct known_frame){ hash, frame_parse(line, parser->is_in_user_stack,
								 parser->info) };
	/* ftrace pads a user stack with zeroes, and timerlat its own. */
	if ((known->frame.module != NAMED_IN_PROGRAM || known->frame.place != parser->no_address) &&
	    !span_ends(line, "=> 0"))
		frame_list_add(&parser->frames, known->frame.module, known->frame.place);
}

/* Without call chains, perf script prints a sample's one frame on its line. */
static void add_own_frame(struct block_parser *parser, struct span body)
{
	if (span_skip_past(&body, ": ") && line_is_frame(body))
		add_frame(parser, body);
}

static void parse_event(struct block_parser *parser, struct span line,
			const struct line_header *header, bool unterminated)
{
	struct block *block = parser->block;
	struct event event = { .time_ns = header->time_ns,
			       .tid = header->tid,
			       .pid = header->pid,
			       .cpu = cpu_checked(header->cpu),
			       .context = (uint8_t)header->context,
			       .buffer = buffer_of(parser, header->buffer) };

	if (header->comm.start)
		event.comm = name_cache_padded(&parser->cache, header->comm);
	if (header->dialect == DIALECT_GRAPH)
		event.call.duration_ns = header->duration_ns;
	header_memo_add(&parser->headers, line, header, &event);
	enum body_result result =
		body_parse(&parser->bodies, header->body, header->dialect, &event);
	if (parser->section.tracer && result == BODY_EVENT && event.kind == EVENT_OTHER)
		body_make_section(&parser->bodies, &parser->section, header->body, &event);
	parser->section.tracer = NULL;
	if (result == BODY_EVENT && event.kind == EVENT_IRQ_NOISE && header->wants_rescheduling)
		event.noise.code |= FLAGS_OF_RESCHEDULING;
	if (result == BODY_UNFINISHED && parse_joined(parser, header, &event))
		result = BODY_EVENT;
	if (result == BODY_UNFINISHED || result == BODY_UNKNOWN) {
		block->unread_lines++;
		if (unterminated)
			note_cut_line(parser);
	}
	parser->part.entries += result == BODY_UNKNOWN;
	if (result == BODY_PERF_SWITCH) {
		block->perf_switches++;
		event.buffer = PERF_SWITCH_BUFFER;
	}
	if (result == BODY_NOTICE || result == BODY_UNKNOWN)
		return;
	if (unterminated)
		distrust_last_number(line, &event);
	if (header->cpu >= CPU_LIMIT)
		error_set_first(&block->damage, "it names CPU %" PRId64 ", past the limit of %d",
				header->cpu, CPU_LIMIT);
	ARRAY_RESERVE(&block->events, block->events.count + 2);
	block->events.items[block->events.count] = event;
	if (trace_info_wants_detail(parser->info, &event) && event.type) {
		event_prepend_detail(&block->events.items[block->events.count],
				     describe_line(parser->info, header, &event));
		keep_event(parser, header->dialect, header->time_unit);
	}
	keep_event(parser, header->dialect, header->time_unit);
	if (event.kind == EVENT_SAMPLE)
		add_own_frame(parser, header->body);
}

/* A line whose header has been seen before. */
struct familiar_line {
	struct span line;
	const char *body;
	const char *next;
	struct body_memo_entry *memo;
	uint8_t dialect;
};

/* Fills in the headers of the next events, and gives their number. It takes no line. */
VECTOR_INLINE size_t find_familiar(struct block_parser *parser, struct familiar_line *lines,
				   size_t limit, struct event *events)
{
	const char *const end = parser->rest.end;
	const char *at = parser->rest.start;
	size_t count = 0;

	for (const char *newline; count < limit && (newline = memchr(at, '\n', (size_t)(end - at)));
	     at = newline + 1, count++) {
		struct span line = { at, newline };

		if (UNLIKELY(!is_clean(line)))
			line = line_cleaned(line);
		struct span body = line;
		const struct header_memo_entry *known =
			header_memo_find(&parser->headers, &body, &events[count]);

		if (!known || span_length(line) > LINE_LENGTH_LIMIT)
			break;
		lines[count] = (struct familiar_line){
			line, body.start, newline + 1,
			body_memo_slot(&parser->known_bodies, BODY_VECTORS, body), known->dialect
		};
	}
	return count;
}

NOINLINE static bool parse_new_body(struct block_parser *parser, const struct familiar_line *line,
				    struct event *event)
{
	struct span body = { line->body, line->line.end };

	if (body_parse(&parser->bodies, body, line->dialect, event) != BODY_EVENT ||
	    event->kind == EVENT_SAMPLE || event->kind == EVENT_IRQ_NOISE)
		return false;
	if (line->memo)
		body_memo_keep(line->memo, body, event);
	return true;
}

/* The fast path, for whole events with familiar headers. It stops at any other line. */
FOR_EACH_PROCESSOR static void parse_familiar(struct block_parser *parser)
{
	struct event_list *events = &parser->block->events;
	struct familiar_line lines[BODY_MEMO_AHEAD];

	/* It looks further ahead as it succeeds, so that it wastes little where it does not. */
	for (size_t limit = 1;; limit = MIN(2 * limit, BODY_MEMO_AHEAD)) {
		ARRAY_RESERVE(events, events->count + limit);
		size_t count = find_familiar(parser, lines, limit, events->items + events->count);

		for (const struct familiar_line *line = lines; line < lines + count; line++) {
			struct event *event = &events->items[events->count];

			if ((!body_memo_recall(line->memo, BODY_VECTORS,
					       (struct span){ line->body, line->line.end },
					       event) &&
			     !parse_new_body(parser, line, event)) ||
			    UNLIKELY(trace_info_wants_detail(parser->info, event)))
				return;
			keep_event(parser, line->dialect, TIME_IN_NS);
			parser->previous = line->line;
			parser->rest.start = line->next;
		}
		if (count < limit)
			return;
	}
}

/* The start of a name that has a newline, when the next line holds the rest of its column. */
static bool starts_next_header(const struct block_parser *parser, struct span line)
{
	struct span rest = parser->rest;
	struct line_header header;
	struct span next = span_split(&rest, '\n');

	return span_length(line) < SHORT_NAME_SIZE && line_header_parse(next, &header) &&
	       header.comm.start == next.start &&
	       span_length(line) + 1 + span_length(header.comm) == SHORT_NAME_SIZE;
}

/* The rest of an event that we only count, whose line ended within a name. */
static bool follows_name(const struct block_parser *parser)
{
	struct span tail = parser->previous;

	tail.start = tail.end - MIN(span_length(tail), strlen("comm=") + SHORT_NAME_SIZE);
	return span_find(tail, "comm=") != NULL;
}

static bool looks_like_cut_header(struct span line)
{
	int64_t number;

	return span_starts(line, "  ") || span_int_after(line, " [", &number);
}

/* A wake's stack tells what the CPU was in, where no flags do. */
static void end_stack(struct block_parser *parser)
{
	struct event_list *events = &parser->block->events;
	struct event *last = &events->items[events->count - 1];
	const struct frame_list *frames = &parser->frames;
	struct event note = event_note(last, EVENT_STACK);

	for (size_t i = 0; i < frames->count && event_kind_is_wake(last->kind) && !last->context;
	     i++)
		if (frames->items[i].module == NAMED_IN_KERNEL)
			last->context = (uint8_t)catalog_context_of_frame(span_of(
				names_text(parser->info->names, (name_id)frames->items[i].place)));
	note.stack.id = stacks_intern(parser->info->stacks, frames);
	note.stack.is_user = parser->is_in_user_stack;
	/* ftrace logs a stack as an event of its own, and perf as a part of another. */
	if (last->type && last->kind == EVENT_OTHER &&
	    (parser->is_in_user_stack ||
	     strcmp(names_text(parser->info->types, last->type), "kernel_stack") == 0)) {
		last->kind = EVENT_STACK;
		last->stack = note.stack;
	} else {
		ARRAY_PUSH(events, note);
	}
	parser->frames.count = 0;
}

static void end_part(struct block_parser *parser)
{
	struct block *block = parser->block;
	size_t start = block->parts.count ? block->parts.items[block->parts.count - 1].end : 0;

	time_losses(parser);
	parser->part.end = block->events.count;
	events_sort(block->events.items + start, parser->part.end - start);
	ARRAY_PUSH(&block->parts, parser->part);
	parser->part = (struct block_part){ 0 };
}

static void parse_other(struct block_parser *parser, struct span line, bool unterminated)
{
	struct block *block = parser->block;
	struct loss_notice loss;
	struct event note;

	if (starts_recording(line))
		end_part(parser);
	section_notice_take(&parser->section, line);
	if (process_notice_parse(line, parser->info->names, &note)) {
		note.time_ns = parser->last_ns;
		if (!parser->untimed_losses)
			ARRAY_PUSH(&block->events, note);
	} else if (loss_notice_parse(line, &loss)) {
		ARRAY_PUSH(&block->events,
			   event_loss(0, cpu_checked(loss.cpu), buffer_of(parser, loss.buffer),
				      LOSS_GAP, (uint64_t)loss.count));
		parser->untimed_losses++;
	} else if (graph_parse_switch(line, parser->last_ns, &note)) {
		if (!parser->untimed_losses)
			ARRAY_PUSH(&block->events, note);
	} else if (line_is_frame(line)) {
		add_frame(parser, line);
	} else if (!notices_take(&parser->part.notices, line) &&
		   !starts_next_header(parser, line) && !follows_name(parser)) {
		block->unread_lines++;
		if (unterminated && looks_like_cut_header(line))
			note_cut_line(parser);
	}
}

static void parse_unfamiliar(struct block_parser *parser, struct span line, bool unterminated)
{
	struct line_header header;

	if (line_header_parse(line, &header))
		parse_event(parser, line, &header, unterminated);
	else
		parse_other(parser, line, unterminated);
}

/* A thread's name can pass for an address, as "dd" does. */
NOINLINE static bool continues_stack(struct block_parser *parser, struct span line)
{
	if (!line_is_frame(line) || (*line.start != '\t' && line_is_event(line))) {
		end_stack(parser);
		return false;
	}
	add_frame(parser, line);
	return true;
}

static void parse_line(struct block_parser *parser)
{
	struct span rest = parser->rest;
	struct span whole = span_split(&rest, '\n');
	struct span line = line_cleaned(whole);

	/* The line that ends a stack is left for the fast path. */
	if (!span_is_empty(line) && parser->frames.count && !continues_stack(parser, line))
		return;
	parser->rest = rest;
	if (span_is_empty(line) || parser->frames.count)
		return;
	if (span_length(line) > LINE_LENGTH_LIMIT)
		parser->block->unread_lines++;
	else
		parse_unfamiliar(parser, line, parser->block->is_last && whole.end == rest.end);
	parser->previous = line;
}

void block_parse(struct block_parser *parser, struct block *block)
{
	const uint8_t *bytes = window_move(&parser->window, block->offset, block->size);

	*block = (struct block){ block->offset, block->size, block->is_last, block->events,
				 block->parts };
	block->events.count = block->parts.count = 0;
	if (!bytes) {
		error_set(&block->damage, "it became shorter while it was read");
		return;
	}
	parser->block = block;
	parser->rest = span_at(bytes, block->size);
	parser->previous = span_at(bytes, 0);
	parser->last_ns = 0;
	parser->section = (struct section_notice){ 0 };
	while (!span_is_empty(parser->rest)) {
		if (!parser->frames.count && !parser->section.tracer)
			parse_familiar(parser);
		parse_line(parser);
	}
	if (parser->frames.count)
		end_stack(parser);
	end_part(parser);
	block->names_buffers = names_limit(parser->buffers) > 1;
	if (!parser->escaped_names)
		return;
	foreach (event, &block->events) {
		event->comm = unescape_name(parser->info->names, event->comm);
		if (event->kind != EVENT_TIMER_START)
			event->name = unescape_name(parser->info->names, event->name);
	}
}
