/* function_graph's lines, as the kernel and trace-cmd print them. */
#pragma once

#include "event/event.h"

/* "+ 20.373 us", or TIME_NONE. */
int64_t graph_duration(struct span column);
/* `call` is all after the last bar, indentation included. It sets the kind and the call. */
void graph_parse_call(struct span call, int64_t duration_ns, struct names *names,
		      struct event *event);
/* " 0)  sh-1  =>  cat-2", which tells whose calls follow. */
bool graph_parse_switch(struct span line, int64_t time_ns, struct event *event);
