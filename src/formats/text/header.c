/*
 * A task's name may hold any character, so a line is anchored at its time, which ends in a colon,
 * and the columns are then taken from right to left. Whatever remains is the name.
 */
#include "formats/text/header.h"

#include "event/catalog.h"

#define HEADER_LENGTH_LIMIT 256
#define NAME_WIDTH 16
#define LATENCY_NAME_WIDTH 8

static bool drop_char(struct span *text, char c)
{
	bool found = !span_is_empty(*text) && text->end[-1] == c;

	text->end -= found;
	return found;
}

static struct span drop_digits(struct span *text)
{
	const char *end = text->end;

	while (!span_is_empty(*text) && is_digit(text->end[-1]))
		text->end--;
	return (struct span){ text->end, end };
}

static bool drop_number(struct span *text, int64_t *value)
{
	struct span digits = drop_digits(text);

	return span_take_int(&digits, value);
}

static bool drop_blanks(struct span *text)
{
	const char *end = text->end;

	span_trim_end(text);
	return text->end != end;
}

static bool is_flag(char c)
{
	return c == '.' || is_word(c);
}

/* The context letter is third, or fourth on older PREEMPT_RT kernels; no other column has these. */
static enum event_context context_of(struct span flags)
{
	if (span_length(flags) < 3)
		return CONTEXT_UNKNOWN;
	for (const char *at = flags.start + 2; at < MIN(flags.start + 4, flags.end); at++) {
		if (*at == 'h' || *at == 'H')
			return CONTEXT_IRQ;
		if (*at == 's')
			return CONTEXT_SOFTIRQ;
		if (*at == 'z' || *at == 'Z')
			return CONTEXT_NMI;
	}
	return CONTEXT_TASK;
}

static void take_flags(struct span flags, struct line_header *header)
{
	header->context = context_of(flags);
	header->wants_rescheduling = span_length(flags) >= 3 && strchr("NnpBb", flags.start[1]);
}

/* "12.345678", "12345us!" in the latency format, or a bare count of cycles. */
static bool drop_time(struct span *text, struct line_header *header)
{
	struct span time = *text;
	struct span marked = { text->start, text->end - !span_is_empty(*text) };
	int64_t count;

	if (span_ends(marked, "us") || span_ends(*text, "us")) {
		text->end = (span_ends(marked, "us") ? marked.end : text->end) - 2;
		header->dialect = DIALECT_LATENCY;
		if (!drop_number(text, &count))
			return false;
		header->time_ns = time_clamped((wide_int)count * NS_PER_US);
		return true;
	}
	if (!drop_number(text, &count))
		return false;
	if (!drop_char(text, '.')) {
		header->time_ns = time_clamped(count);
		header->time_unit = TIME_IN_CYCLES;
		return true;
	}
	drop_digits(text);
	header->time_start = time.start = text->end;
	return take_seconds(&time, &header->time_ns);
}

/* "[001] d..2.", "[001]", or "1d..2." in the latency format. Perf may print none. */
static bool drop_cpu(struct span *text, struct line_header *header, size_t *name_width)
{
	struct span before = *text;

	while (!span_is_empty(before) && is_flag(before.end[-1]))
		before.end--;
	struct span flags = { before.end, text->end };
	span_trim_end(&before);
	if (drop_char(&before, ']')) {
		/* A name such as "pool [3]" in front of perf's tid. */
		struct span tid = flags;
		int64_t number;

		if (!(span_take_int(&tid, &number) && span_is_empty(tid)) &&
		    drop_number(&before, &header->cpu)) {
			if (drop_char(&before, '-')) /* perf, for an event that has none */
				header->cpu = -1;
			span_trim_end(&before);
			take_flags(flags, header);
			*text = before;
			return drop_char(text, '[');
		}
		return true;
	}
	if (!span_is_empty(flags) && is_digit(*flags.start) && before.end != flags.start) {
		span_take_int(&flags, &header->cpu);
		if (span_is_empty(flags)) {
			header->cpu = -1;
			return true;
		}
		take_flags(flags, header);
		*name_width = LATENCY_NAME_WIDTH;
		*text = before;
	}
	return true;
}

/* "(  810)" or "(-----)" */
static void drop_tgid(struct span *text, struct line_header *header)
{
	struct span before = *text;
	int64_t pid;

	if (!drop_char(&before, ')'))
		return;
	if (drop_number(&before, &pid))
		header->pid = tid_checked(pid);
	while (drop_char(&before, '-') || drop_char(&before, ' '))
		continue;
	if (drop_char(&before, '('))
		*text = before;
	span_trim_end(text);
}

/* Perf prints "tid" or "pid/tid", with -1 for a thread that is gone. */
static bool drop_perf_ids(struct span *text, int64_t tid, struct line_header *header)
{
	int64_t pid;

	header->dialect = DIALECT_PERF;
	header->tid = drop_char(text, '-') ? TID_NONE : tid_checked(tid);
	if (drop_char(text, '/')) {
		if (!drop_number(text, &pid))
			return false;
		header->pid = drop_char(text, '-') ? TID_NONE : tid_checked(pid);
	}
	return drop_blanks(text) || span_is_empty(*text);
}

static void take_name(struct span text, size_t width, struct line_header *header)
{
	const char *colon = span_length(text) > width ? span_find(text, ": ") : NULL;

	/* trace-cmd starts the lines of a named buffer with its name. */
	if (colon && header->dialect != DIALECT_PERF) {
		header->buffer = span_trimmed((struct span){ text.start, colon });
		text.start = colon + 2;
	}
	span_skip_blanks(&text);
	if (!span_is_empty(text) && !span_equals(text, "<...>") &&
	    !(header->dialect == DIALECT_PERF && *text.start == ':'))
		header->comm = text;
}

static bool parse_columns(struct span text, struct line_header *header)
{
	size_t name_width = NAME_WIDTH;
	int64_t tid;

	if (!drop_time(&text, header))
		return false;
	/* Old trace-cmd leaves no space between the CPU and a long time. */
	if (!drop_blanks(&text) && !span_ends(text, "]") && !span_is_empty(text))
		return false;
	const char *before_cpu = text.end;
	if (!drop_cpu(&text, header, &name_width))
		return false;
	bool has_cpu_column = text.end != before_cpu;
	span_trim_end(&text);
	drop_tgid(&text, header);
	if (!drop_number(&text, &tid)) {
		/* perf script -F, with neither name nor tid. */
		header->dialect = DIALECT_PERF;
		return header->time_start && (header->cpu >= 0 || span_is_empty(text));
	}
	if (span_ends(text, "-") &&
	    !(tid == 1 && (span_ends(text, " -") || span_ends(text, "/-")))) {
		/* whylate events prints a thread that it does not know as -1. */
		text.end -= span_ends(text, "<...>--") ? 2 : 1;
		header->tid = span_ends(text, "<...>") && text.end[1] == '-' ? TID_NONE :
									       tid_checked(tid);
		if (!has_cpu_column)
			return false;
	} else if (!header->time_start || !drop_perf_ids(&text, tid, header)) {
		return false;
	}
	take_name(text, name_width, header);
	return true;
}

/* Without a CPU column, only perf's "system:event:" tells an event from other text. */
static bool names_perf_event(struct span body)
{
	int64_t period;

	span_skip_blanks(&body);
	span_take_int(&body, &period);
	span_skip_blanks(&body);
	body = span_split(&body, ' ');
	return span_ends(body, ":") || span_starts(body, "PERF_RECORD_");
}

static struct line_header blank_header(struct span line)
{
	return (struct line_header){
		.buffer = span_at(line.start, 0), .cpu = -1, .tid = TID_NONE, .pid = TID_NONE
	};
}

/* "30.578771 |   3)   window-151   |  d.s3. | + 20.373 us   |  mutex_unlock();" */
static bool parse_graph_columns(struct span line, struct line_header *header)
{
	int64_t tid;

	*header = blank_header(line);
	header->dialect = DIALECT_GRAPH;
	header->duration_ns = TIME_NONE;
	span_skip_blanks(&line);
	struct span timed = line;
	if (take_seconds(&timed, &header->time_ns) && span_take(&timed, " |"))
		line = span_trimmed(timed);
	else
		header->time_unit = TIME_ABSENT;
	if (!span_take_int(&line, &header->cpu) || header->cpu < 0 || !span_take(&line, ") "))
		return false;
	header->body = line;
	while (memchr(line.start, '|', span_length(line)) &&
	       !span_starts(span_trimmed(line), "/*")) {
		struct span column = span_trimmed(span_split(&line, '|'));
		struct span task = column;

		if (span_ends(column, " us")) {
			header->duration_ns = graph_duration(column);
		} else if (drop_number(&task, &tid) && drop_char(&task, '-')) {
			header->tid = tid_checked(tid);
			take_name(task, NAME_WIDTH, header);
		} else if (span_length(column) >= 4 &&
			   !memchr(column.start, ' ', span_length(column))) {
			header->context = context_of(column);
		}
	}
	if (line.start == header->body.start && !span_ends(line, ";") && !span_ends(line, "{") &&
	    !span_ends(line, "}") && !span_ends(line, "*/"))
		return false;
	header->body = line;
	return true;
}

bool line_header_parse(struct span line, struct line_header *header)
{
	const char *limit = line.start + MIN(span_length(line), HEADER_LENGTH_LIMIT);

	for (const char *at = line.start; (at = memchr(at, ':', (size_t)(limit - at))); at++) {
		if (at + 1 < line.end && !is_blank(at[1]))
			continue;
		*header = blank_header(line);
		header->body = (struct span){ at + 1, line.end };
		if (parse_columns((struct span){ line.start, at }, header) &&
		    (header->cpu >= 0 || names_perf_event(header->body)))
			return true;
	}
	return parse_graph_columns(line, header);
}
