/* What a tracker needs to print an event's fields for `events`. The caller escapes the text. */
#pragma once

#include "event/detail.h"

#include <inttypes.h>

struct event_line {
	struct text *out;
	const struct event *event;
	const struct detail *detail;
	const struct names *names;
	const char *type; /* the event's name */
	size_t start;	  /* of the fields, in `out` */
};

static inline const char *line_name(const struct event_line *line, name_id name)
{
	return name ? names_text(line->names, name) : "";
}

/* Some words, and then a number. */
static inline void line_add_number(const struct event_line *line, const char *words, int64_t number)
{
	text_add(line->out, words);
	text_add_int(line->out, number);
}

/* These two give a field that the record lacks, by any of its names. */
static inline int64_t line_number(const struct event_line *line, const char *names,
				  int64_t otherwise)
{
	const struct detail_field *field = detail_find(line->detail, SCOPE_PAYLOAD, names);

	return field && field->form != FORM_REAL && field->form != FORM_TEXT ? field->number :
									       otherwise;
}

static inline const char *line_text(const struct event_line *line, const char *names)
{
	const struct detail_field *field = detail_find(line->detail, SCOPE_PAYLOAD, names);

	return field && field->text_at ? detail_string(line->detail, field->text_at) : "";
}

/* NAME=VALUE, after a space unless it is the first. */
static inline void line_add_field(const struct event_line *line, const struct detail_field *field)
{
	text_add(line->out, line->out->count > line->start ? " " : "");
	text_add(line->out, detail_string(line->detail, field->name_at));
	text_add_char(line->out, '=');
	if (field->text_at)
		text_add(line->out, detail_string(line->detail, field->text_at));
	else if (field->form == FORM_REAL)
		text_printf(line->out, "%.17g", field->real);
	else if (field->form == FORM_SIGNED || (field->form == FORM_UNSIGNED && field->number >= 0))
		text_add_int(line->out, field->number);
	else
		text_printf(line->out, field->form == FORM_HEX ? "0x%" PRIx64 : "%" PRIu64,
			    (uint64_t)field->number);
}
