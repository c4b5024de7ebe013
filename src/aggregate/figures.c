/* Works out the figures of stats.h from the tallies. */
#include "aggregate/stats.h"

#include "base/workers.h"

#include <math.h>

/* The percentiles of fewer take less time than waking a thread. */
#define WORTH_SHARING 100000

/* n * variance is the sum of squares less sum^2 / n, which is exact but for a remainder. */
static double stdev_of(const struct tally *tally)
{
	wide_uint sum_squared = (wide_uint)tally->total_ns * (wide_uint)tally->total_ns;
	wide_uint whole_part = tally_squares(tally) - sum_squared / tally->count;
	long double spread =
		(long double)whole_part - (long double)(sum_squared % tally->count) / tally->count;

	return (double)sqrtl(MAX(spread, 0) / (tally->count - 1));
}

/* The sum has extras. */
static void add_tally(struct tally *sum, const struct tally *tally)
{
	static const struct tally_extras none;
	const struct tally_extras *extras = tally->extras ?: &none;

	if (!tally->count)
		return;
	if (!sum->count || tally->max_ns > sum->max_ns ||
	    (tally->max_ns == sum->max_ns && tally->max_at_ns < sum->max_at_ns)) {
		sum->max_ns = tally->max_ns;
		sum->max_at_ns = tally->max_at_ns;
		sum->extras->max_trace = extras->max_trace;
	}
	sum->min_ns = sum->count ? MIN(sum->min_ns, tally->min_ns) : tally->min_ns;
	sum->count += tally->count;
	sum->total_ns = add_saturating(sum->total_ns, tally->total_ns);
	sum->self_ns = add_saturating(sum->self_ns, tally->self_ns);
	sum->extras->squares += tally_squares(tally);
	sum->extras->recursive_ns = add_saturating(sum->extras->recursive_ns, extras->recursive_ns);
	sum->extras->late += extras->late;
	delay_tally_add(&sum->extras->delays, extras->delays);
}

/* Of groups that have `total` > 0 intervals. True if they are exact. */
static bool find_percentiles(const struct stats *stats, const uint32_t *groups, size_t count,
			     uint64_t total, const uint32_t millionths[PERCENTILE_COUNT],
			     int64_t results[PERCENTILE_COUNT])
{
	const struct tally *first = &stats->tallies.items[*groups];

	if (count == 1 && !first->extras) {
		for (size_t i = 0; i < PERCENTILE_COUNT; i++)
			results[i] = nearest_rank(total, millionths[i]) > 1 ? first->max_ns :
									      first->min_ns;
		return true;
	}
	if (count == 1)
		return samples_percentiles(&(const struct samples *){ &first->extras->samples }, 1,
					   total, millionths, results);
	AUTO_FREE ARRAY(const struct samples *) sets = { 0 };
	SCOPED(samples) plain = { 0 };
	ARRAY_PUSH(&sets, &plain);
	for (size_t i = 0; i < count; i++) {
		const struct tally *tally = &stats->tallies.items[groups[i]];

		if (tally->extras)
			ARRAY_PUSH(&sets, &tally->extras->samples);
		else
			tally_add_plain_values(&plain, tally);
	}
	return samples_percentiles(sets.items, sets.count, total, millionths, results);
}

struct figures stats_figures(const struct stats *stats, const uint32_t *groups, size_t count)
{
	struct tally_extras extras = { 0 };
	struct tally sum = { .extras = &extras };

	for (size_t i = 0; i < count; i++)
		add_tally(&sum, &stats->tallies.items[groups[i]]);
	if (!sum.count)
		return (struct figures){ .min_ns = TIME_NONE,
					 .avg_ns = TIME_NONE,
					 .max_ns = TIME_NONE,
					 .max_at_ns = TIME_NONE,
					 .stdev_ns = TIME_NONE,
					 .percentiles_ns = { TIME_NONE, TIME_NONE, TIME_NONE },
					 .exact = true };
	double stdev_ns = sum.count > 1 ? stdev_of(&sum) : 0;
	struct figures figures = {
		.count = sum.count,
		.total_ns = sum.total_ns,
		.self_ns = sum.self_ns,
		.outer_ns = stats->groups.selection->query->kinds & KINDS_OF_CALLS ?
				    tally_outer_ns(&sum) :
				    0,
		.min_ns = sum.min_ns,
		.avg_ns = (int64_t)(((uint64_t)sum.total_ns + sum.count / 2) / sum.count),
		.max_ns = sum.max_ns,
		.max_at_ns = sum.max_at_ns,
		.stdev_ns = sum.count > 1 ? llround(MIN(stdev_ns, (double)TIME_LIMIT)) : TIME_NONE,
		.delays = extras.delays,
		.late = extras.late,
		.max_trace = extras.max_trace,
		.exact_stdev_ns = stdev_ns,
	};
	figures.exact = find_percentiles(stats, groups, count, sum.count, USUAL_PERCENTILES,
					 figures.percentiles_ns);
	for (size_t i = 0; i < PERCENTILE_COUNT; i++)
		figures.percentiles_ns[i] =
			MIN(MAX(figures.percentiles_ns[i], sum.min_ns), sum.max_ns);
	return figures;
}

enum { TASK_OF_GROUPS, TASK_OF_TOTAL };

struct figuring {
	const struct stats *stats;
	const uint32_t *groups;
	size_t count;
	struct figures *figures; /* of each group, and then their total */
	unsigned tasks;
	_Atomic unsigned claimed;
};

static void work_out(void *owner, unsigned worker)
{
	struct figuring *job = owner;

	(void)worker;
	for (unsigned task; (task = job->claimed++) < job->tasks;) {
		if (task == TASK_OF_TOTAL)
			job->figures[job->count] =
				stats_figures(job->stats, job->groups, job->count);
		else
			for (size_t i = 0; i < job->count; i++)
				job->figures[i] = stats_figures(job->stats, &job->groups[i], 1);
	}
}

/* The total looks at every value again, so it takes as long as all the groups do. */
struct figures *stats_figures_of_each(const struct stats *stats, const uint32_t *groups,
				      size_t count, bool with_total, unsigned jobs)
{
	struct figuring job = { stats, groups, count,
				alloc_zeroed(count + 1, sizeof(struct figures)), 1 + with_total };

	workers_share(stats->count >= WORTH_SHARING ? MIN(jobs, job.tasks) : 1, work_out, &job);
	return job.figures;
}

int64_t stats_percentile(const struct stats *stats, uint32_t group, uint32_t millionths,
			 bool *exact)
{
	const struct tally *tally = &stats->tallies.items[group];
	int64_t results[PERCENTILE_COUNT];

	*exact = find_percentiles(stats, &group, 1, tally->count,
				  (uint32_t[]){ millionths, millionths, millionths }, results);
	return MIN(MAX(results[0], tally->min_ns), tally->max_ns);
}
