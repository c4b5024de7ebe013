/*
 * A BPF program on sched_switch that fires a perf event when a thread is blocked or stopped. A
 * filter on perf's own tracepoint does the same, but only after perf has built a record for every
 * switch.
 */
#pragma once

#include <stdbool.h>

struct block_filter;

/* NULL unless this is x86-64 with Linux 5.18 or later, and BPF is allowed. */
struct block_filter *block_filter_attach(unsigned cpus);
/* The event is a PERF_COUNT_SW_BPF_OUTPUT on that CPU. Sets errno if it fails. */
bool block_filter_connect(struct block_filter *filter, unsigned cpu, int event_fd);
void block_filter_detach(struct block_filter *filter);
