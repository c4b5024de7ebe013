#include "formats/text/body.h"

static void add_field(struct detail *detail, struct span name, struct span value)
{
	struct span rest = value;
	uint64_t number;

	/* "runtime=5 [ns]" is a number too. */
	if (span_take_number(&rest, &number) &&
	    (span_is_empty(rest) || span_starts(rest, " [") || span_equals(rest, ",")))
		detail_add_number(detail, SCOPE_PAYLOAD, name,
				  span_starts(value, "0x") ? FORM_HEX : FORM_SIGNED,
				  (int64_t)number);
	else
		detail_add_text(detail, SCOPE_PAYLOAD, name, value);
}

/* A value runs up to the next word that has an equals sign. */
static void add_pairs(struct detail *detail, struct span text)
{
	struct span name = { NULL, NULL };
	struct span value = text;

	while (!span_is_empty(text)) {
		struct span word = span_split(&text, ' ');
		struct span key = span_take_word(&word);

		if (span_is_empty(key) || !span_take(&word, "=")) {
			value.end = word.end;
			continue;
		}
		if (name.start)
			add_field(detail, name, value);
		name = key;
		value = word;
	}
	if (name.start)
		add_field(detail, name, value);
}

struct detail *describe_line(struct trace_info *info, const struct line_header *header,
			     const struct event *event)
{
	const char *type = names_text(info->types, event->type);
	struct detail *detail = detail_pool_take(info->details);
	struct span wording = span_trimmed(header->body);

	if (header->dialect == DIALECT_GRAPH && span_take(&wording, "/* ") &&
	    span_ends(wording, " */"))
		wording.end -= strlen(" */");
	/* The label is the first word, or the second after perf's period. */
	for (struct span rest = wording, label;
	     rest.start < wording.start + 64 && !span_is_empty(rest);) {
		label = span_split(&rest, ' ');
		if (span_ends(label, ":") && span_equals(catalog_bare_name(label), type)) {
			detail->name_at = detail_add_string(
				detail, (struct span){ label.start, label.end - 1 });
			wording = span_trimmed(rest);
			break;
		}
	}
	if (strcmp(type, "print") == 0)
		span_take(&wording, "tracing_mark_write: ");
	detail->wording_at = detail_add_string(detail, wording);
	add_pairs(detail, wording);
	detail_add_text(detail, SCOPE_PAYLOAD, span_of("buf"), wording);
	return detail;
}

name_id unescape_name(struct names *names, name_id name)
{
	SCOPED(text) plain = { 0 };

	if (!name || !strchr(names_text(names, name), '\\'))
		return name;
	for (struct span rest = span_of(names_text(names, name)); !span_is_empty(rest);) {
		struct span digits = { rest.start + MIN(span_length(rest), 2),
				       rest.start + MIN(span_length(rest), 4) };
		uint64_t byte;

		if (span_take(&rest, "\\n")) {
			byte = '\n';
		} else if (span_take(&rest, "\\t")) {
			byte = '\t';
		} else if (span_starts(rest, "\\x") && span_take_hex(&digits, &byte)) {
			rest.start = digits.start;
		} else {
			byte = (uint8_t)*rest.start;
			rest.start += span_starts(rest, "\\\\") ? 2 : 1;
		}
		text_add_char(&plain, (char)byte);
	}
	return names_intern(names, text_span(&plain));
}
