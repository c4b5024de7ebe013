/* Count, sum, extremes, spread and percentiles for each group. */
#pragma once

#include "aggregate/percentiles.h"
#include "query/groups.h"

#define EXACT_PERCENTILE_LIMIT 2000000

/* Of the handlers whose raising or queueing was seen. */
struct delay_tally {
	uint64_t count;
	int64_t total_ns;
	int64_t max_ns;
};

static inline void delay_tally_add(struct delay_tally *sum, struct delay_tally more)
{
	sum->count += more.count;
	sum->total_ns = add_saturating(sum->total_ns, more.total_ns);
	sum->max_ns = MAX(sum->max_ns, more.max_ns);
}

/* What a group with one or two plain intervals can do without. There may be a million such. */
struct tally_extras {
	wide_uint squares;
	struct samples samples;
	int64_t recursive_ns; /* of the calls that are */
	uint64_t late;	      /* rounds */
	struct delay_tally delays;
	uint32_t max_trace;
};

struct tally {
	uint64_t count;
	int64_t total_ns;
	int64_t self_ns;
	int64_t min_ns;
	int64_t max_ns;
	int64_t max_at_ns;	     /* the end of the first that long */
	struct tally_extras *extras; /* or NULL */
};

static inline wide_uint square_of(int64_t length_ns)
{
	return (wide_uint)(uint64_t)length_ns * (uint64_t)length_ns;
}

static inline wide_uint tally_squares(const struct tally *tally)
{
	if (tally->extras)
		return tally->extras->squares;
	return square_of(tally->min_ns) + (tally->count > 1 ? square_of(tally->max_ns) : 0);
}

/* Recursion counts once. */
static inline int64_t tally_outer_ns(const struct tally *tally)
{
	return tally->total_ns - (tally->extras ? tally->extras->recursive_ns : 0);
}

/* Those of a tally without extras, which are its least and its greatest. */
void tally_add_plain_values(struct samples *samples, const struct tally *tally);

struct stats {
	struct analysis analysis;
	struct groups groups;
	ARRAY(struct tally) tallies; /* by group */
	uint64_t count;
};

/* What cannot be known from too few intervals is TIME_NONE. */
struct figures {
	uint64_t count;
	int64_t total_ns;
	int64_t self_ns;
	int64_t outer_ns; /* of the calls that are not recursive */
	int64_t min_ns;
	int64_t avg_ns;
	int64_t max_ns;
	int64_t max_at_ns;
	int64_t stdev_ns;
	int64_t percentiles_ns[PERCENTILE_COUNT];
	struct delay_tally delays;
	uint64_t late;
	uint32_t max_trace;
	double exact_stdev_ns; /* not rounded */
	bool exact;	       /* the percentiles */
};

void stats_init(struct stats *stats, const struct selection *selection, unsigned by);
void stats_clear(struct stats *stats);
/* Adds an interval, and gives its group. */
uint32_t stats_take(struct stats *stats, const struct interval *interval);
/* Keeps the groups, and forgets their intervals. These must be all that have any. */
void stats_empty(struct stats *stats, const uint32_t *groups, size_t count);
/* Gives each chosen thread of the selection's members that has no interval a group of its own. */
void stats_add_idle_threads(struct stats *stats, struct selection *selection);

/* figures.c: */

/* The figures of these groups together. */
struct figures stats_figures(const struct stats *stats, const uint32_t *groups, size_t count);
/* Those of each of these groups, then if wanted those of all together. The caller frees them. */
struct figures *stats_figures_of_each(const struct stats *stats, const uint32_t *groups,
				      size_t count, bool with_total, unsigned jobs);
/* Of a group that is not empty. */
int64_t stats_percentile(const struct stats *stats, uint32_t group, uint32_t millionths,
			 bool *exact);
