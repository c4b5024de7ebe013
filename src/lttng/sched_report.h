/* lttng-sched: the ordinary analyses, gathered and then laid out as lttng-analyses' tables. */
#pragma once

#include "aggregate/top.h"
#include "lttng/prio_history.h"
#include "lttng/sched_tables.h"
#include "session/session.h"

/* The total, threads and priorities, in the order of their tables. */
#define GROUPINGS 3

struct lttng_options {
	bool stats;
	bool freq;
	bool log;
	bool top;
	bool total;
	bool per_tid;
	bool per_prio;
	bool series;
	bool has_range;
	bool no_intersection;
	bool mi;
	bool metadata;
	bool test_compatibility;
	bool output_progress;
	bool no_progress;
	bool ignored;
};

struct lttng_report {
	struct session *session;
	const struct lttng_options *options;
	bool has_total_stats;
	int64_t start_ns;
	int64_t end_ns;
	struct prio_history history;
	/* Those that were not asked for stay zeroed. */
	struct stats stats[GROUPINGS];
	struct hist freqs[GROUPINGS];
	struct top top;
};

/* Set the first two members and zero the rest. The model must be settled. */
bool lttng_report_gather(struct lttng_report *report, struct error *err);
void lttng_report_clear(struct lttng_report *report);
/* Reads the trace once more if it has a log. */
bool lttng_report_write(struct lttng_report *report, struct error *err);
