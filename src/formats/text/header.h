/* The columns that start an event's line, in every dialect: task, CPU, flags and time. */
#pragma once

#include "event/reader.h"

enum dialect {
	DIALECT_FTRACE,	 /* also trace-cmd report and atrace */
	DIALECT_LATENCY, /* the kernel's latency-format */
	DIALECT_PERF,
	DIALECT_GRAPH,
};

struct line_header {
	struct span buffer; /* empty for the top one */
	struct span comm;   /* a NULL start if the line does not give one */
	struct span body;   /* all that follows the header */
	int64_t time_ns;
	int64_t duration_ns; /* function_graph's column, or TIME_NONE */
	int64_t cpu;	     /* -1 if the line does not give one */
	int32_t tid;
	int32_t pid;
	enum event_context context;
	bool wants_rescheduling;
	enum time_unit time_unit;
	enum dialect dialect;
	const char *time_start; /* of the digits, in a line whose time is "SECONDS.FRACTION:" */
};

bool line_header_parse(struct span line, struct line_header *header);

static inline bool line_is_event(struct span line)
{
	struct line_header header;

	return line_header_parse(line, &header);
}

/* Takes "SECONDS.FRACTION". */
static inline bool take_seconds(struct span *text, int64_t *time_ns)
{
	static const int64_t ns_per_digit[] = { 0,     100000000, 10000000, 1000000, 100000,
						10000, 1000,	  100,	    10,	     1 };
	int64_t fraction;
	int64_t seconds;

	if (!span_take_int(text, &seconds) || !span_take(text, "."))
		return false;
	const char *fraction_start = text->start;
	if (!span_take_int(text, &fraction) || text->start - fraction_start > 9 || fraction < 0 ||
	    seconds < 0 || seconds >= TIME_LIMIT / NS_PER_S)
		return false;
	*time_ns = seconds * NS_PER_S + fraction * ns_per_digit[text->start - fraction_start];
	return true;
}

/* graph.c: function_graph's lines, as the kernel and trace-cmd print them. */

/* "+ 20.373 us", or TIME_NONE. */
int64_t graph_duration(struct span column);
/* `call` is all after the last bar, indentation included. It sets the kind and the call. */
void graph_parse_call(struct span call, int64_t duration_ns, struct names *names,
		      struct event *event);
/* " 0)  sh-1  =>  cat-2", which tells whose calls follow. */
bool graph_parse_switch(struct span line, int64_t time_ns, struct event *event);
