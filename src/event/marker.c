/* The text that Android's atrace, and programs that follow it, write to trace_marker. */
#include "event/catalog.h"

/* Android puts the number of a frame, or of its fence, after these. */
static const char *const numbered_slices[] = {
	"Choreographer#doFrame - resynced to ",
	"Choreographer#doFrame ",
	"Choreographer#onVsync ",
	"DrawFrames ",
	"DrawFrame ",
	"onMessageInvalidate ",
	"onMessageRefresh ",
	"commit ",
	"composite ",
	"waiting for GPU completion ",
	"waiting for HWC release ",
	"waiting for presentFence ",
	"Trace GPU completion fence ",
	"Trace HWC release fence ",
	"Trace presentFence fence ",
};

/* Gives the name without the frame's number. Other programs end theirs in "Frame 12". */
static struct span take_frame_number(struct span name, int64_t *number)
{
	struct span stem = name;

	for (size_t i = 0; i < COUNT_OF(numbered_slices) && !span_is_empty(name); i++) {
		struct span rest = name;

		if (*name.start == *numbered_slices[i] && span_take(&rest, numbered_slices[i]) &&
		    span_take_int(&rest, number) && (span_is_empty(rest) || *rest.start == ' '))
			return span_at(name.start, strlen(numbered_slices[i]) - 1);
	}
	while (!span_is_empty(stem) && is_digit(stem.end[-1]))
		stem.end--;
	struct span digits = { stem.end, name.end };
	*number = 0;
	if (span_is_empty(digits) ||
	    !(span_ends(stem, "Frame ") || span_ends(stem, "frame ") ||
	      span_ends(stem, "vsyncId: ")) ||
	    !span_take_int(&digits, number))
		return name;
	return (struct span){ stem.start, stem.end - 1 };
}

/* Takes the number after the last bar. A name may hold bars of its own. */
static bool take_last_number(struct span *text, int64_t *number)
{
	const char *bar = memrchr(text->start, '|', span_length(*text));
	struct span digits = { bar ? bar + 1 : text->end, text->end };

	if (!bar || !span_take_int(&digits, number))
		return false;
	text->end = bar;
	return true;
}

static enum event_kind parse_fields(struct event *event, char letter, struct span *text,
				    struct names *names)
{
	switch (letter) {
	case 'B':
		*text = take_frame_number(*text, &event->marker.number);
		return EVENT_SLICE_BEGIN;
	case 'N':
		span_skip_past(text, "|");
		return EVENT_INSTANT;
	case 'I':
		return EVENT_INSTANT;
	case 'C':
	case 'S':
	case 'F':
		if (!take_last_number(text, &event->marker.number))
			return EVENT_OTHER;
		return letter == 'C' ? EVENT_COUNTER :
		       letter == 'S' ? EVENT_ASYNC_BEGIN :
				       EVENT_ASYNC_END;
	case 'G':
	case 'H':
		if (!take_last_number(text, &event->marker.number))
			return EVENT_OTHER;
		event->marker.track = names_intern(names, span_split(text, '|'));
		return letter == 'G' ? EVENT_ASYNC_BEGIN : EVENT_ASYNC_END;
	default:
		return EVENT_OTHER;
	}
}

void marker_parse(struct event *event, struct span text, struct names *names)
{
	int64_t pid;

	text = span_trimmed(span_split(&text, '\n'));
	event->kind = EVENT_OTHER;
	event->name = event->marker.track = NAME_NONE;
	event->marker.number = 0;
	event->marker.pid = TID_NONE;
	if (span_equals(text, "E") || span_starts(text, "E|")) {
		event->kind = EVENT_SLICE_END;
		return;
	}
	if (span_length(text) < 2 || text.start[1] != '|')
		return;
	char letter = *text.start;
	text.start += 2;
	if (!span_take_int(&text, &pid) || !span_take(&text, "|"))
		return;
	event->marker.pid = tid_checked(pid);
	event->kind = (uint8_t)parse_fields(event, letter, &text, names);
	if (event->kind != EVENT_OTHER)
		event->name = names_intern(names, text);
}
