/* The lines of a text trace that are not events: its header and loss notices. */
#pragma once

#include "event/reader.h"

/* What such lines say about one recording. */
struct notices {
	bool from_trace_cmd;
	unsigned cpus;
	uint64_t kept_events; /* in the kernel's buffer */
	uint64_t written_events;
	bool overwritten;
	char kernel[64];
};

struct loss_notice {
	struct span buffer;
	int64_t cpu;
	int64_t count; /* 0 if it is not given */
};

/* "CPU:1 [LOST 412 EVENTS]" from the kernel, or "CPU:1 [412 EVENTS DROPPED]" from trace-cmd. */
bool loss_notice_parse(struct span line, struct loss_notice *loss);
/* True for a line that every tool prints just once, at the top. */
bool starts_recording(struct span line);
/* True if the line is one that tools print beside events. */
bool notices_take(struct notices *notices, struct span line);
void notices_merge(struct notices *into, const struct notices *more);

/* What the header of the irqsoff, preemptoff or preemptirqsoff tracer says. Zeroed is none. */
struct section_notice {
	const char *tracer;
	int64_t length_ns;
	char function[128];
};

void section_notice_take(struct section_notice *notice, struct span line);

/* False for any line but a PROCESS_NOTICE or a THREAD_NOTICE. */
bool process_notice_parse(struct span line, struct names *names, struct event *note);
