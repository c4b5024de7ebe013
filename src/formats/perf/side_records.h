/* The kernel's records other than samples: losses, threads' names and births, and switches. */
#pragma once

#include "event/reader.h"
#include "formats/perf/attr.h"

struct side_records {
	struct trace_info *info;
	uint16_t switch_type; /* for switch records; 0 if the tracepoint was recorded */
	bool in_namespace;    /* so that its notes of threads are of no use */
};

/* The event has its time already. Gives the number of events that it made, up to two. */
size_t side_record_decode(const struct side_records *side, const struct perf_attr *attr,
			  struct perf_record record, struct event *event);
