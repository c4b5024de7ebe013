/* The question that the user asks: which intervals, in which groups. */
#pragma once

#include "model/interval.h"
#include "query/moment.h"
#include "query/period_rules.h"

struct range {
	int64_t low;
	int64_t high; /* inclusive */
};

/* An empty list lets everything through. */
struct ranges {
	ARRAY(struct range);
};

struct globs {
	ARRAY(char *);
};

enum group_by {
	BY_PROCESS = 1 << 0,
	BY_THREAD = 1 << 1,
	BY_COMM = 1 << 2,
	BY_NAME = 1 << 3,
	BY_KIND = 1 << 4,
	BY_PRIO = 1 << 5,
	BY_CPU = 1 << 6,
	BY_WINDOW = 1 << 7,
	BY_TRACE = 1 << 8,
	BY_STACK = 1 << 9,
};

struct query {
	kind_set kinds;
	struct ranges tids;
	struct ranges pids;
	struct ranges cpus;
	struct ranges prios;
	struct globs comms;
	struct globs excluded; /* names of threads */
	struct globs names;
	struct globs events; /* for the events themselves */
	int64_t earliest_start_ns;
	int64_t min_ns; /* TIME_NONE if not given */
	int64_t max_ns; /* likewise */
	struct moment begin;
	struct moment end;
	bool gmt;
	int64_t deadline_ns;  /* of a round, or 0 */
	kind_set round_kinds; /* for findings, if `kinds` is for tables of waits beside them */
	int64_t every_ns;     /* 0 for one window */
	struct period_rules *periods; /* in place of such windows; or NULL */
	unsigned by;		      /* enum group_by, without BY_WINDOW */
};

/* In a query's initialiser. */
#define ANY_LENGTH .min_ns = TIME_NONE, .max_ns = TIME_NONE

/* In a question about rounds, the periods are the rounds themselves. */
static inline bool query_has_period_windows(const struct query *query)
{
	return query->periods && !(query->kinds & KINDS_OF_ROUNDS);
}

static inline bool query_has_times(const struct query *query)
{
	return query->begin.kind || query->end.kind;
}

static inline bool query_has_windows(const struct query *query)
{
	return query->every_ns || query_has_period_windows(query);
}

/* Whether it asks for some threads by their ids or names. */
static inline bool query_names_threads(const struct query *query)
{
	return query->tids.count || query->pids.count || query->comms.count;
}

bool ranges_allow(const struct ranges *ranges, int64_t value);
/* A name also matches itself, even if it looks like a pattern. */
bool glob_matches(const char *glob, const char *name);
bool globs_allow(const struct globs *globs, const char *name);
void query_clear(struct query *query);

/*
 * --begin and --end, in a trace that starts at `start_ns`. Both are set even if this fails: one
 * that is not given, or cannot be resolved, is 0 or INT64_MAX.
 */
bool query_resolve_range(const struct query *query, int64_t start_ns, int64_t *begin_ns,
			 int64_t *end_ns, struct error *err);
