/* A systrace page holds its viewer, then blocks of data, of which one or more are ftrace text. */
#include "event/catalog.h"
#include "formats/format.h"
#include "formats/text/block.h"

#define COLUMNS_BEFORE_NAME 5 /* and after the parent's pid */

enum place { OUTSIDE, BLOCK_START, IN_TRACE, IN_PROCESSES, IN_THREADS, IN_OTHER_BLOCK };

struct extraction {
	enum place place;
	bool found;
	bool is_string; /* the old form: one JavaScript string */
};

static bool systrace_recognises(struct span head)
{
	span_take(&head, "\xef\xbb\xbf");
	while (!span_is_empty(head) && (is_blank(*head.start) || *head.start == '\n'))
		head.start++;
	return strncasecmp(head.start, "<!DOCTYPE html", strlen("<!DOCTYPE html")) == 0 ||
	       strncasecmp(head.start, "<html", strlen("<html")) == 0;
}

/* What the line has of ftrace text. */
static struct span take_line(struct extraction *state, struct span line)
{
	struct span none = span_at(line.start, 0);
	struct span rest = span_trimmed(line);

	if (state->place == OUTSIDE) {
		state->is_string = span_take(&rest, "var linuxPerfData = \"");
		if (!state->is_string && !(span_take(&rest, "<script class=\"trace-data\"") &&
					   span_skip_past(&rest, ">")))
			return none;
		state->place = BLOCK_START;
		span_take(&rest, "\\");
		line = rest;
	}
	const char *end = span_ends(rest, "</script>") ? rest.end - strlen("</script>") : NULL;
	if (state->is_string && span_ends(rest, "\";"))
		end = rest.end - (span_ends(rest, "\\n\";") ? 4 : 2);
	line.end = end ? MAX(end, line.start) : line.end;
	if (state->place == BLOCK_START && span_equals(span_trimmed(line), "PROCESS DUMP"))
		state->place = IN_PROCESSES;
	if (state->place == BLOCK_START && !span_is_empty(span_trimmed(line)))
		state->place = *line.start == '#' || line_is_event(line_cleaned(line)) ?
				       IN_TRACE :
				       IN_OTHER_BLOCK;
	state->found |= state->place == IN_TRACE;
	line = state->place == IN_TRACE ? line : none;
	state->place = end ? OUTSIDE : state->place;
	return line;
}

/*
 * The page has what ps printed: "USER PID PPID VSZ RSS WCHAN PC S NAME COMM" for each process, and
 * "USER PID TID CMD" for each thread.
 */
static void take_listing(struct extraction *state, struct span line, struct text *text)
{
	struct span user = span_take_field(&line);
	struct span first = span_take_field(&line);
	struct span second = span_take_field(&line);
	int64_t pid;
	int64_t tid;

	if (span_equals(user, "USER"))
		state->place = span_equals(second, "TID") ? IN_THREADS : IN_PROCESSES;
	if (!span_take_int(&first, &pid) || !span_take_int(&second, &tid))
		return;
	if (state->place == IN_THREADS) {
		text_printf(text, THREAD_NOTICE "%d: of process %d\n", tid_checked(tid),
			    tid_checked(pid));
		return;
	}
	for (int column = 0; column < COLUMNS_BEFORE_NAME; column++)
		span_take_field(&line);
	struct span name = span_take_field(&line);
	if (!span_is_empty(name) && *name.start != '[')
		text_printf(text, PROCESS_NOTICE "%d: %.*s\n", tid_checked(pid), SPAN_ARGS(name));
}

/* Replaces the text with what the page's next chunk has of the trace, and steps over that chunk. */
static void take_chunk(struct extraction *state, struct source *page, struct text *text)
{
	SCOPED(blob) chunk = source_take_lines(page);

	text->count = 0;
	for (struct span rest = blob_text(chunk); !span_is_empty(rest);) {
		struct span whole = span_split(&rest, '\n');
		struct span line = take_line(state, whole);

		if (state->place == IN_PROCESSES || state->place == IN_THREADS)
			take_listing(state, span_trimmed(whole), text);
		text_add_span(text, line);
		if (!span_is_empty(line) && (whole.end != rest.end || state->place == OUTSIDE))
			text_add_char(text, '\n');
	}
}

static bool systrace_holds_trace(struct source page)
{
	struct extraction state = { 0 };
	SCOPED(text) text = { 0 };

	while (page.size && !state.found)
		take_chunk(&state, &page, &text);
	return state.found;
}

static bool systrace_unwrap(struct input *input, struct source wrapped, struct error *err)
{
	struct extraction state = { 0 };
	SCOPED(text) text = { 0 };
	bool ok = true;

	while (ok && wrapped.size) {
		take_chunk(&state, &wrapped, &text);
		ok = input_spool(input, text.items, text.count, err);
	}
	if (state.place == IN_TRACE)
		error_set_first(&input->damage, "the page ends within its trace");
	return ok && (state.found || error_set(err, "is a web page with no ftrace text in it; "
						    "whylate reads only systrace's pages"));
}

const struct format systrace_format = { .recognises = systrace_recognises,
					.holds_trace = systrace_holds_trace,
					.unwrap = systrace_unwrap };
