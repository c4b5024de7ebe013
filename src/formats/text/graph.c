#include "formats/text/header.h"

#include "event/catalog.h"

int64_t graph_duration(struct span column)
{
	int64_t duration_ns;

	column = span_trimmed(column);
	if (!span_ends(column, "us"))
		return TIME_NONE;
	column.end -= strlen("us");
	while (!span_is_empty(column) && !is_digit(*column.start))
		column.start++;
	return nanos_parse_decimal(span_trimmed(column), NS_PER_US, &duration_ns) ? duration_ns :
										    TIME_NONE;
}

static name_id first_word(struct span text, struct names *names)
{
	const char *end = text.start;

	while (end < text.end && *end != '(' && *end != ' ')
		end++;
	return end > text.start ? names_intern(names, (struct span){ text.start, end }) : NAME_NONE;
}

void graph_parse_call(struct span call, int64_t duration_ns, struct names *names,
		      struct event *event)
{
	const char *start = call.start;

	span_skip_blanks(&call);
	event->call.duration_ns = duration_ns;
	event->call.identity = 0;
	event->call.depth = (int32_t)MAX((call.start - start) / 2 - 1, 0);
	event->kind = span_take(&call, "}") ? EVENT_GRAPH_EXIT : EVENT_GRAPH_ENTRY;
	event->name = NAME_NONE;
	/* An exit's comment may hold the name, the value that it returned, or both. */
	if (event->kind == EVENT_GRAPH_ENTRY ||
	    (span_take(&call, " /* ") && !span_starts(call, "=") && !span_starts(call, "ret=")))
		event->name = first_word(call, names);
}

static int32_t tid_at_end(struct span task)
{
	int64_t tid;

	task.start = span_through_last(task, '-').end;
	return span_take_int(&task, &tid) ? tid_checked(tid) : TID_NONE;
}

bool graph_parse_switch(struct span line, int64_t time_ns, struct event *event)
{
	const char *arrow = span_find(line, " => ");
	int64_t cpu;

	span_skip_blanks(&line);
	if (!arrow || !span_take_int(&line, &cpu) || !span_take(&line, ") ") || line.start > arrow)
		return false;
	*event = (struct event){ time_ns,
				 tid_at_end((struct span){ line.start, arrow }),
				 TID_NONE,
				 .cpu = cpu_checked(cpu),
				 .kind = EVENT_GRAPH_SWITCH,
				 .task = { tid_at_end((struct span){ arrow, line.end }) } };
	return event->tid != TID_NONE && event->task.tid != TID_NONE;
}
