#include "event/marker.h"

void marker_parse(struct event *event, struct span text, struct names *names)
{
	int64_t pid;

	text = span_trimmed(span_split(&text, '\n'));
	event->kind = EVENT_OTHER;
	event->name = NAME_NONE;
	event->call.duration_ns = TIME_NONE;
	event->call.identity = 0;
	event->call.depth = DEPTH_NONE;
	if (span_equals(text, "E") || span_starts(text, "E|")) {
		event->kind = EVENT_SLICE_END;
	} else if (span_take(&text, "B|") && span_take_int(&text, &pid) && span_take(&text, "|")) {
		event->kind = EVENT_SLICE_BEGIN;
		event->name = names_intern(names, text);
	}
}
