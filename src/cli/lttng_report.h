/* lttng-sched: the ordinary views, gathered and then laid out as lttng-analyses' tables. */
#pragma once

#include "aggregate/top.h"
#include "cli/session.h"
#include "lttng/prio_history.h"
#include "lttng/sched_tables.h"

/* The total, threads and priorities, in the order of their tables. */
#define GROUPINGS 3

struct lttng_report {
	struct session *session;
	bool has_total_stats;
	int64_t start_ns;
	int64_t end_ns;
	struct prio_history history;
	/* Those that were not asked for stay zeroed. */
	struct stats stats[GROUPINGS];
	struct hist freqs[GROUPINGS];
	struct top top;
};

/* Reads the trace once more if it has a log. */
bool lttng_report_write(struct lttng_report *report, struct error *err);
