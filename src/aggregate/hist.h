/* The distribution of each group, and who held the CPU for each bucket. */
#pragma once

#include "aggregate/ledger.h"
#include "aggregate/scale.h"
#include "aggregate/volumes.h"

struct hist_options {
	int64_t ratio; /* in parts of RATIO_DENOMINATOR; 0 for a linear scale */
	int64_t unit_ns;
	int64_t overflow_ns; /* the lower edge of a last bucket that has no upper one; or 0 */
	uint32_t buckets;
	bool uniform;
	bool blame;
};

#define HIST_DEFAULTS \
	((struct hist_options){ .ratio = 2 * (int64_t)RATIO_DENOMINATOR, .unit_ns = NS_PER_US })

struct hist_group {
	uint64_t count;
	int64_t total_ns;
	int64_t min_ns;
	int64_t max_ns;
	struct linear_scale linear;
};

struct bucket {
	int64_t low_ns;
	int64_t high_ns; /* TIME_NONE for the overflow */
	uint64_t count;
	int64_t total_ns;
	const struct share *shares; /* largest first */
	size_t share_count;
};

/* A bucket that is not empty. */
struct hist_cell {
	uint64_t count;
	int64_t total_ns;
	uint32_t first_share;
	uint32_t share_count;
};

struct hist {
	struct analysis analysis;
	struct hist_options options;
	struct groups groups;
	ARRAY(struct hist_group) by_group;
	struct hist_group overall;
	struct log_scale log;
	bool measuring;			     /* the extremes, for a linear scale */
	KEYED_ARRAY(struct hist_cell) cells; /* by group and bucket */
	struct ledger ledger;		     /* an account for each cell */
};

/* With a log scale, the analysis is then ready to be part of another. */
void hist_init(struct hist *hist, const struct selection *selection, unsigned by,
	       const struct hist_options *options);
/* A linear scale needs the extremes first, so for that this reads the trace. */
bool hist_measure(struct hist *hist, struct selection *selection, struct error *err);
/* After the last interval, if the buckets are to have shares. */
void hist_finish(struct hist *hist);
void hist_move(struct hist *hist, struct shelf *shelf);
/* For a uniform scale over several volumes: widens the extremes of `overall` to the histogram's. */
void hist_take_in_extremes(struct hist_group *overall, const struct hist *hist);
void hist_clear(struct hist *hist);

struct bucket_range {
	uint32_t first;
	uint32_t end;
};

/* The buckets to show for a group; none if there is no such group. */
struct bucket_range hist_range(const struct hist *hist, uint32_t group);
struct bucket hist_bucket(const struct hist *hist, uint32_t group, uint32_t bucket);
