#include "output/paragraph.h"

#include "output/escape.h"

#define WIDEST_SCREEN 100
#define NARROWEST_SCREEN 40

static size_t screen = WIDEST_SCREEN;

void screen_set_width(size_t columns)
{
	screen = MAX(MIN(columns ?: WIDEST_SCREEN, WIDEST_SCREEN), NARROWEST_SCREEN);
}

size_t screen_width(void)
{
	return screen;
}

/* A number stays with its unit or its noun, and a tid with its name. */
static struct span take_phrase(struct span *rest)
{
	struct span phrase = span_split(rest, ' ');
	struct span word = phrase;

	while (!span_is_empty(*rest) && !span_is_empty(word) &&
	       (*rest->start == '(' || (is_digit(*word.start) && is_digit(word.end[-1])) ||
		span_equals(word, "CPU") || span_equals(word, "RT"))) {
		bool was_label = !is_digit(*word.start) && *rest->start != '(';

		word = span_split(rest, ' ');
		phrase.end = word.end;
		if (was_label)
			break;
	}
	return phrase;
}

static void wrap(struct text *out, const char *words, bool keeps_phrases, size_t at, size_t indent,
		 size_t width)
{
	bool has_words = false; /* the line */

	for (struct span rest = span_of(words); !span_is_empty(rest);) {
		struct span piece = keeps_phrases ? take_phrase(&rest) : span_split(&rest, ' ');
		size_t length = terminal_width(piece);

		if (has_words && at + 1 + length > width) {
			text_printf(out, "\n%*s", (int)indent, "");
			at = indent;
		} else if (has_words) {
			text_add_char(out, ' ');
			at++;
		}
		text_add_span(out, piece);
		at += length;
		has_words = !keeps_phrases || at > indent;
	}
	text_add_char(out, '\n');
}

void paragraph_printf(struct text *out, const char *lead, const char *format, ...)
{
	SCOPED(text) safe = { 0 };
	va_list arguments;

	va_start(arguments, format);
	escape_vprintf(&safe, format, arguments);
	va_end(arguments);
	text_add(out, lead);
	wrap(out, text_string(&safe), true, strlen(lead), strlen(lead), screen_width());
}

void text_add_wrapped(struct text *out, const char *words, size_t at, size_t indent, size_t width)
{
	wrap(out, words, false, at, indent, width);
}

const char *text_next_line(struct text *text, const char *line)
{
	line = line ? line + strlen(line) + 1 : text_string(text);
	if (line >= text->items + text->count)
		return NULL;
	*strchrnul(line, '\n') = '\0';
	return line;
}
