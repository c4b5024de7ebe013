/*
 * Trace text as it comes out of a mail, a kernel log or grep -n: with something in front of each
 * line, or with its long lines wrapped. Unwrapping gives the lines as the tracer printed them.
 */
#include "formats/format.h"
#include "formats/text/block.h"

#define EVENTS_TO_JUDGE 64
#define FOLDS_TO_JUDGE 3
#define NARROWEST_FOLD 60
/* Quoting may have narrowed some lines more than others. */
#define WIDTH_SLACK 4
#define REPAIRED_NOTICE "# whylate: pasted text, repaired\n"

struct pasting {
	bool has_prefixes;
	bool has_numbers;
	size_t width;	   /* at which lines were wrapped, or 0 */
	bool splits_words; /* at exactly that width, as a terminal does */
};

/* A line that is all or part of an event. Zeroed is any other line. */
struct piece {
	size_t length;
	bool ends_in_label; /* tools pad after one, so it may be broken early */
};

/* "> > ", "Jan  1 12:00:00 host kernel: " and "[   12.345678][    T1] " */
static struct span without_quotes(struct span line)
{
	struct span rest = line;
	struct span start = span_head(line, 64);
	int64_t time_ns;

	span_skip_blanks(&rest);
	while (span_take(&rest, ">")) {
		span_take(&rest, " ");
		line = rest;
	}
	if (span_skip_past(&start, " kernel: ") &&
	    !span_find((struct span){ line.start, start.start }, "["))
		line.start = start.start;
	rest = line;
	if (!span_take(&rest, "["))
		return line;
	span_skip_blanks(&rest);
	if (!take_seconds(&rest, &time_ns) || !span_take(&rest, "]") ||
	    (span_take(&rest, "[") && !span_skip_past(&rest, "]")))
		return line;
	span_take(&rest, " ");
	return rest;
}

/* "12:" or "trace.txt:12:" from grep -n, with dashes for its context, or "    12\t" from cat -n. */
static bool take_line_number(struct span *line, int64_t *number, struct span *file)
{
	struct span rest = *line;

	span_skip_blanks(&rest);
	*file = span_at(line->start, 0);
	if (span_take_int(&rest, number) && (span_take(&rest, "\t") || span_is_empty(rest))) {
		*line = rest;
		return true;
	}
	for (const char *at = line->start; at < line->end && !is_blank(*at); at++) {
		const char *mark = at == line->start ? ":-" : at[-1] == ':' ? ":" : "-";

		rest.start = at;
		if (!is_digit(*at) || (at > line->start && at[-1] != *mark) ||
		    !span_take_int(&rest, number) || span_is_empty(rest) || !*rest.start ||
		    !strchr(mark, *rest.start))
			continue;
		file->end = at - (at > line->start);
		line->start = rest.start + 1;
		return true;
	}
	return false;
}

static struct piece piece_of(struct span line)
{
	return (struct piece){ span_length(line), span_ends(line, ":") };
}

static bool continues_wrapped(struct span line, struct piece before, size_t width)
{
	struct span rest = span_trimmed(line);
	struct notices ignored = { 0 };
	struct loss_notice loss;

	return before.length && before.length / 2 <= width && !span_is_empty(rest) &&
	       (before.ends_in_label ||
		before.length + 1 + span_length(span_split(&rest, ' ')) + WIDTH_SLACK > width) &&
	       !line_is_event(line) && !loss_notice_parse(line, &loss) &&
	       !notices_take(&ignored, line);
}

static struct span without_prefix(const struct pasting *pasting, struct span line,
				  struct span *file)
{
	int64_t number;

	line = without_quotes(line_cleaned(line));
	*file = span_at(line.start, 0);
	if (pasting->has_numbers && take_line_number(&line, &number, file))
		line = without_quotes(line);
	return line;
}

/* A thread's name can look like a line number, but those of several events do not count up. */
static void judge_prefixes(struct pasting *pasting, struct span head)
{
	struct span last_file = span_of("");
	size_t numbered = 0;
	int64_t last = -1;
	size_t events = 0;

	while (!span_is_empty(head) && events < EVENTS_TO_JUDGE) {
		struct span whole = line_cleaned(span_split(&head, '\n'));
		struct span unquoted = without_quotes(whole);
		struct span line = unquoted;
		int64_t number = 0;
		struct span file;
		bool has_number = take_line_number(&line, &number, &file) && line_is_event(line);

		if (!has_number && !line_is_event(unquoted))
			continue;
		events++;
		pasting->has_prefixes |= unquoted.start != whole.start;
		numbered += has_number && (number > last || !span_same(file, last_file));
		last = number;
		last_file = file;
	}
	pasting->has_numbers = events > 1 && numbered == events;
}

static void judge_wrapping(struct pasting *pasting, struct span head)
{
	struct piece before = { 0 };
	size_t breaks = 0;
	struct span file;
	size_t width = 0;

	for (struct span rest = head; !span_is_empty(rest);) {
		struct span line = without_prefix(pasting, span_split(&rest, '\n'), &file);

		if ((span_find(line, "sched_") || span_find(line, "_pid=")) &&
		    !span_starts(line, "#"))
			width = MAX(width, span_length(line));
	}
	while (width && !span_is_empty(head)) {
		struct span line = without_prefix(pasting, span_split(&head, '\n'), &file);

		breaks += continues_wrapped(line, before, width) &&
			  (span_find(line, "=") || span_find(line, "]"));
		before = line_is_event(line) ? piece_of(line) : (struct piece){ 0 };
	}
	/* One such line may be the mail's own text. */
	pasting->width = breaks > 1 ? width : 0;
}

static struct span without_return(struct span line)
{
	line.end -= span_ends(line, "\r");
	return line;
}

/* Every event that goes on in the next line fills its own to the same column. */
static void judge_folding(struct pasting *pasting, struct span head)
{
	bool ends_in_label = false;
	size_t length_before = 0;
	size_t breaks = 0;
	size_t width = 0;

	while (!span_is_empty(head)) {
		struct span line = without_return(span_split(&head, '\n'));

		if (continues_wrapped(line, (struct piece){ length_before, true }, SIZE_MAX)) {
			if (width && length_before != width)
				return;
			/* A mail program breaks after each label, if those line up. */
			breaks += !ends_in_label;
			width = length_before;
		}
		length_before = line_is_event(line) ? span_length(line) : 0;
		ends_in_label = span_ends(line, ":");
	}
	if (breaks >= FOLDS_TO_JUDGE && width >= NARROWEST_FOLD && pasting->width <= width)
		*pasting = (struct pasting){ .width = width, .splits_words = true };
}

static struct pasting judge(struct span head)
{
	struct pasting pasting = { 0 };

	/* Binary formats carry text of their own, but not before their first NUL. */
	head.end = head.start + strnlen(head.start, MIN(span_length(head), LINE_LENGTH_LIMIT));
	if (span_length(head) == LINE_LENGTH_LIMIT)
		head.end = memrchr(head.start, '\n', LINE_LENGTH_LIMIT) ?: head.end;
	judge_prefixes(&pasting, head);
	judge_wrapping(&pasting, head);
	if (pasting.width && !pasting.has_prefixes && !pasting.has_numbers)
		judge_folding(&pasting, head);
	return pasting;
}

static bool pasted_recognises(struct span head)
{
	struct pasting pasting = judge(head);

	return (pasting.has_prefixes || pasting.has_numbers || pasting.width) &&
	       !span_starts(head, REPAIRED_NOTICE);
}

struct repair {
	struct pasting pasting;
	struct text out;
	struct text file; /* that grep named last */
	struct piece before;
	bool owes_newline;
};

/* The pieces are joined as they are, with any blanks at the break. */
static void repair_folded_line(struct repair *repair, struct span whole)
{
	struct span line = without_return(whole);
	struct loss_notice loss;

	if (repair->owes_newline &&
	    (repair->before.length != repair->pasting.width || line_is_event(line) ||
	     loss_notice_parse(line, &loss) || span_starts(line, "#")))
		text_add_char(&repair->out, '\n');
	text_add_span(&repair->out, line);
	repair->before.length = span_length(line);
}

static void repair_line(struct repair *repair, struct span whole)
{
	struct span file;
	struct span line = without_prefix(&repair->pasting, whole, &file);
	bool continues = repair->pasting.width &&
			 continues_wrapped(line, repair->before, repair->pasting.width);

	if (repair->owes_newline)
		text_add_char(&repair->out, continues ? ' ' : '\n');
	if (!span_is_empty(file) && !span_equals(file, text_string(&repair->file))) {
		text_add(&repair->out, "# tracer: unknown\n");
		repair->file.count = 0;
		text_add_span(&repair->file, file);
	}
	text_add_span(&repair->out, continues ? span_trimmed(line) : line);
	repair->before = continues || (repair->pasting.width && line_is_event(line)) ?
				 piece_of(line) :
				 (struct piece){ 0 };
}

static bool pasted_unwrap(struct input *input, struct source wrapped, struct error *err)
{
	SCOPED(blob) head = source_load(&wrapped, 0, LINE_LENGTH_LIMIT);
	struct repair repair = { judge(blob_text(head)) };
	bool ok = input_spool(input, REPAIRED_NOTICE, strlen(REPAIRED_NOTICE), err);

	while (ok && wrapped.size) {
		SCOPED(blob) chunk = source_take_lines(&wrapped);

		repair.out.count = 0;
		for (struct span rest = blob_text(chunk); !span_is_empty(rest);) {
			struct span whole = span_split(&rest, '\n');

			(repair.pasting.splits_words ? repair_folded_line : repair_line)(&repair,
											 whole);
			repair.owes_newline = whole.end != rest.end;
		}
		if (!wrapped.size && repair.owes_newline)
			text_add_char(&repair.out, '\n');
		ok = input_spool(input, repair.out.items, repair.out.count, err);
	}
	text_clear(&repair.out);
	text_clear(&repair.file);
	return ok;
}

const struct format pasted_format = { .recognises = pasted_recognises, .unwrap = pasted_unwrap };
