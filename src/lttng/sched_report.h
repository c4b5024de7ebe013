/* lttng-sched: the ordinary analyses, gathered and then laid out as lttng-analyses' tables. */
#pragma once

#include "aggregate/top.h"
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

struct prio_use {
	int16_t prio;
	uint32_t times;
};

struct prio_list {
	ARRAY(struct prio_use); /* in order of appearance */
	int16_t latest;
};

/* The priorities that each thread took on, from its first part in a chosen wait. */
struct prio_history {
	struct analysis analysis;
	const struct threads *threads;
	ARRAY(struct prio_list) by_thread;
	int64_t first_ns; /* of the events that it saw; TIME_NONE if there were none */
	int64_t last_ns;
};

void prio_history_init(struct prio_history *history, const struct selection *selection);
void prio_history_clear(struct prio_history *history);

struct lttng_report {
	struct session *session;
	const struct lttng_options *options;
	bool has_total_stats;
	int64_t start_ns;
	int64_t end_ns;
	struct prio_history history;
	/* Those that were not asked for stay empty. */
	struct stats stats[GROUPINGS];
	struct hist freqs[GROUPINGS];
	struct top top;
	ARRAY(name_id) first_names; /* by group of the statistics of threads */
};

/* Set the first two members and zero the rest. The model must be settled. */
bool lttng_report_gather(struct lttng_report *report, struct error *err);
void lttng_report_clear(struct lttng_report *report);
/* Reads the trace once more if it has a log. */
bool lttng_report_write(struct lttng_report *report, struct error *err);
