/* An event's fields by name, the same whichever tracer recorded it. */
#pragma once

#include "event/reader.h"

enum value_kind { VALUE_MISSING, VALUE_NUMBER, VALUE_TEXT };

struct value {
	enum value_kind kind;
	long double number; /* which holds any 64-bit integer exactly */
	const char *text;
	const char *alias; /* another text that it also equals, or NULL */
};

/* Its bare name, with the trace's own as the alias. */
struct value event_name_value(const struct described_event *described);
struct value event_field_value(const struct described_event *described, enum field_scope scope,
			       const char *name);
