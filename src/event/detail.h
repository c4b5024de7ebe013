/*
 * Every field of an event, by name: the slow path. When a pass asks for details, a reader puts an
 * EVENT_DETAIL just before each event, with the same time and CPU so that the two stay together.
 */
#pragma once

#include "base/text.h"
#include "event/event.h"

/* In the header of what `whylate events` prints, for the reader of text to find. */
#define ESCAPED_NAMES_NOTICE "# whylate events: backslashes and control bytes in names are escaped"

/* In the order in which a bare name is looked for. */
enum field_scope {
	SCOPE_PAYLOAD,
	SCOPE_CONTEXT,
	SCOPE_STREAM_CONTEXT,
	SCOPE_HEADER,
	SCOPE_PACKET_CONTEXT,
	SCOPE_PACKET_HEADER,
	SCOPE_ANY,
};

enum field_form { FORM_SIGNED, FORM_UNSIGNED, FORM_HEX, FORM_REAL, FORM_TEXT };

struct detail_field {
	uint32_t name_at; /* in the detail's strings */
	uint32_t text_at; /* likewise; also a number's label, if it is not 0 */
	uint8_t scope;
	uint8_t form;
	union {
		int64_t number;
		double real;
	};
};

struct detail {
	ARRAY(struct detail_field) fields;
	struct text strings;
	uint32_t name_at;    /* the event's name as the trace has it, if not 0 */
	uint32_t wording_at; /* its fields as the trace words them, if not 0 */
};

static inline void detail_clear(struct detail *detail)
{
	free(detail->fields.items);
	text_clear(&detail->strings);
}

/* Owns the details of a pass. Any thread may use it. */
struct detail_pool;

struct detail_pool *detail_pool_new(void);
void detail_pool_free(struct detail_pool *pool);
struct detail *detail_pool_take(struct detail_pool *pool);
void detail_pool_return(struct detail_pool *pool, struct detail *detail);

uint32_t detail_add_string(struct detail *detail, struct span text);
/* The field is valid until the next is added. */
struct detail_field *detail_add_number(struct detail *detail, enum field_scope scope,
				       struct span name, enum field_form form, int64_t number);
void detail_add_text(struct detail *detail, enum field_scope scope, struct span name,
		     struct span text);
/* The first of `names`, which have spaces between them; or NULL. */
const struct detail_field *detail_find(const struct detail *detail, enum field_scope scope,
				       const char *names);

static inline const char *detail_string(const struct detail *detail, uint32_t at)
{
	return detail->strings.items + at;
}

/* Moves the event to `event[1]`, and puts its detail in its place. */
static inline void event_prepend_detail(struct event *event, struct detail *detail)
{
	event[1] = *event;
	event->kind = EVENT_DETAIL;
	event->name = NAME_NONE;
	event->type = 0;
	event->detail = detail;
}
