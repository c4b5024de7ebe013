#include "output/paragraph.h"

#include "output/escape.h"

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

void paragraph_write(struct text *out, const char *lead, const char *words, size_t width)
{
	const size_t margin = strlen(lead);
	struct text safe = { 0 };
	size_t column = margin;

	escape_for_terminal(&safe, words);
	text_add(out, lead);
	for (struct span rest = span_of(text_string(&safe)); !span_is_empty(rest);) {
		struct span phrase = take_phrase(&rest);
		size_t length = terminal_width(phrase);

		if (column > margin && column + 1 + length > width) {
			text_add_char(out, '\n');
			text_add_repeated(out, " ", column = margin);
		} else if (column > margin) {
			text_add_char(out, ' ');
			column++;
		}
		text_add_span(out, phrase);
		column += length;
	}
	text_add_char(out, '\n');
	text_clear(&safe);
}

void text_add_wrapped(struct text *out, const char *words, size_t at, size_t indent, size_t width)
{
	bool first = true;

	for (struct span rest = span_of(words); !span_is_empty(rest); first = false) {
		struct span word = span_split(&rest, ' ');

		if (!first && at + 1 + terminal_width(word) > width) {
			text_printf(out, "\n%*s", (int)indent, "");
			at = indent;
		} else if (!first) {
			text_add_char(out, ' ');
			at++;
		}
		text_add_span(out, word);
		at += terminal_width(word);
	}
	text_add_char(out, '\n');
}
