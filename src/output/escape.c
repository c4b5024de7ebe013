#include "output/escape.h"

#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

#define BROKEN ((ucs4_t)-1)
#define REPLACEMENT "\xef\xbf\xbd"

/* Takes one character, or what is BROKEN of one. */
static struct span take_character(struct span *text, ucs4_t *character)
{
	int taken = 1;

	*character = (unsigned char)*text->start;
	if (*character >= 0x80)
		taken = u8_mbtoucr(character, (const uint8_t *)text->start, span_length(*text));
	if (taken < 0)
		*character = BROKEN;
	/* A name is often cut within its last character. */
	size_t length = taken == -2 ? span_length(*text) : (size_t)abs(taken);
	text->start += length;
	return span_at(text->start - length, length);
}

inline bool escape_is_plain(struct span text, char special)
{
	typedef signed char bytes __attribute__((vector_size(16)));
	size_t length = span_length(text);
	bytes odd = { 0 };
	uint64_t halves[2];
	bytes part = odd + 'a';

	/* Loads may overlap. Bytes past ASCII are negative. */
	if (length >= 16) {
		for (const char *at = text.start; at < text.end - 16; at += 16) {
			memcpy(&part, at, 16);
			odd |= (part < ' ') | (part == 0x7f) | (part == (signed char)special);
		}
		memcpy(&part, text.end - 16, 16);
	} else if (length >= 8) {
		memcpy(&halves[0], text.start, 8);
		memcpy(&halves[1], text.end - 8, 8);
		memcpy(&part, halves, 16);
	} else {
		for (const char *at = text.start; at < text.end; at++)
			if ((signed char)*at < ' ' || *at == 0x7f || *at == special)
				return false;
		return true;
	}
	odd |= (part < ' ') | (part == 0x7f) | (part == (signed char)special);
	memcpy(halves, &odd, 16);
	return !(halves[0] | halves[1]);
}

static bool is_safe_to_show(ucs4_t c)
{
	bool reorders = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);

	if (c == BROKEN || c < 0x80)
		return c != BROKEN && c >= ' ' && c != 0x7f;
	return uc_is_print(c) && !reorders;
}

bool escape_span_for_terminal(struct text *out, struct span rest)
{
	if (escape_is_plain(rest, 0x7f)) {
		text_add_span(out, rest);
		return true;
	}
	while (!span_is_empty(rest)) {
		ucs4_t character;
		struct span bytes = take_character(&rest, &character);

		if (is_safe_to_show(character))
			text_add_span(out, bytes);
		else if (character == '\n' || character == '\t')
			text_add(out, character == '\n' ? "\\n" : "\\t");
		else
			for (const char *at = bytes.start; at < bytes.end; at++)
				text_printf(out, "\\x%02x", (unsigned char)*at);
	}
	return false;
}

void escape_for_terminal(struct text *out, const char *string)
{
	escape_span_for_terminal(out, span_of(string));
}

void escape_vprintf(struct text *out, const char *format, va_list arguments)
{
	SCOPED(text) words = { 0 };

	text_vprintf(&words, format, arguments);
	escape_for_terminal(out, text_string(&words));
}

void escape_printf(struct text *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	escape_vprintf(out, format, arguments);
	va_end(arguments);
}

void escape_for_json(struct text *out, const char *string)
{
	struct span rest = span_of(string);

	text_add_char(out, '"');
	if (escape_is_plain(rest, '"') && escape_is_plain(rest, '\\')) {
		text_add_span(out, rest);
		rest.start = rest.end;
	}
	while (!span_is_empty(rest)) {
		ucs4_t character;
		struct span bytes = take_character(&rest, &character);

		if (character == '"' || character == '\\')
			text_add_char(out, '\\');
		if (character == BROKEN)
			text_add(out, REPLACEMENT);
		else if (character <= 0xffff && !is_safe_to_show(character))
			text_printf(out, "\\u%04x", (unsigned)character);
		else
			text_add_span(out, bytes);
	}
	text_add_char(out, '"');
}

void escape_for_csv(struct text *out, const char *string)
{
	struct span whole = span_of(string);

	if (is_word(*string) && escape_is_plain(whole, ',') && escape_is_plain(whole, ';') &&
	    escape_is_plain(whole, '"')) {
		text_add_span(out, whole);
		return;
	}
	char first = string[strspn(string, " \n")];
	bool quoted = string[strcspn(string, ",;\"\r\n\t")] || !*string;

	if (quoted)
		text_add_char(out, '"');
	if (first && strchr("=+-@\t\r", first))
		text_add_char(out, '\'');
	for (struct span rest = span_of(string); !span_is_empty(rest);) {
		ucs4_t character;
		struct span bytes = take_character(&rest, &character);

		if (character == '"')
			text_add_char(out, '"');
		text_add_span(out, character == BROKEN ? span_of(REPLACEMENT) : bytes);
	}
	if (quoted)
		text_add_char(out, '"');
}

void escape_for_shell(struct text *out, const char *string)
{
	bool plain = *string != '\0';
	bool showable = true;
	ucs4_t character;

	for (struct span rest = span_of(string); !span_is_empty(rest);) {
		char first = *take_character(&rest, &character).start;

		plain &= is_word(first) || strchr("+,-./:=@%", first);
		showable &= is_safe_to_show(character);
	}
	if (plain) {
		text_add(out, string);
		return;
	}
	text_add(out, showable ? "'" : "$'");
	for (const char *at = string; *at; at++) {
		if (showable && *at == '\'')
			text_add(out, "'\\''");
		else if (showable || is_word(*at))
			text_add_char(out, *at);
		else
			text_printf(out, "\\x%02x", (unsigned char)*at);
	}
	text_add_char(out, '\'');
}

size_t terminal_width(struct span text)
{
	size_t width = 0;

	if (escape_is_plain(text, 0x7f))
		return span_length(text);
	while (!span_is_empty(text)) {
		ucs4_t character;

		take_character(&text, &character);
		width += character < 0x80 ? 1 : (size_t)MAX(uc_width(character, "UTF-8"), 0);
	}
	return width;
}

struct span terminal_prefix(struct span text, size_t width)
{
	const char *end = text.start;

	for (const char *next = end; next < text.end; end = next) {
		do
			next++;
		while (next < text.end && (*next & 0xc0) == 0x80);
		size_t more = terminal_width((struct span){ end, next });
		if (more > width)
			break;
		width -= more;
	}
	return (struct span){ text.start, end };
}
