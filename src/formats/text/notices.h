/* The lines of a text trace that are not events: its header, loss notices and call stacks. */
#pragma once

#include "event/reader.h"

/* What such lines say about the whole trace. */
struct notices {
	bool from_trace_cmd;
	unsigned cpus;
	uint64_t stated_events;
	uint64_t stated_losses;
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
/* True if the line is one that tools print beside events. */
bool notices_take(struct notices *notices, struct span line);
void notices_merge(struct notices *into, const struct notices *more);
