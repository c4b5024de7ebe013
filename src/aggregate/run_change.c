/* Student's t on the logarithms of each run's figures, as latencies vary by ratios. */
#include "aggregate/change.h"

#include <math.h>

#define LEAST_RATIO 1.2
/* A change this large that is not clear wants more runs. */
#define DOUBTFUL_RATIO 2.0

/* That chance exceeds either way once in a hundred times. */
static double critical_t(size_t freedom)
{
	static const double known[] = { 63.657, 9.925, 5.841, 4.604, 4.032,
					3.707,	3.499, 3.355, 3.250, 3.169 };

	return freedom <= COUNT_OF(known) ? known[freedom - 1] : 2.576 + 5.9 / (double)freedom;
}

struct moments {
	size_t count;
	double mean;
	double squares; /* around that */
};

static struct moments moments_of(const struct runs *runs, size_t figure)
{
	struct moments all = { 0 };

	foreach (run, runs) {
		if (run->of[figure] == TIME_NONE)
			continue;
		double value = log((double)MAX(run->of[figure], 1));
		double step = value - all.mean;
		all.mean += step / (double)++all.count;
		all.squares += step * (value - all.mean);
	}
	return all;
}

static enum change judge_figure(const struct runs runs[SIDE_COUNT], size_t figure)
{
	struct moments before = moments_of(&runs[BEFORE], figure);
	struct moments after = moments_of(&runs[AFTER], figure);

	if (!before.count || !after.count || before.count + after.count < 3)
		return CHANGE_TOO_FEW;
	size_t freedom = before.count + after.count - 2;
	double shift = fabs(after.mean - before.mean);
	double error = sqrt((before.squares + after.squares) / (double)freedom *
			    (1 / (double)before.count + 1 / (double)after.count));
	if (shift > log(LEAST_RATIO) && shift > critical_t(freedom) * error)
		return after.mean > before.mean ? CHANGE_WORSE : CHANGE_BETTER;
	return shift > log(DOUBTFUL_RATIO) ? CHANGE_TOO_FEW : CHANGE_NONE;
}

enum change change_judge_runs(const struct runs runs[SIDE_COUNT])
{
	bool has[CHANGE_NEW + 1] = { 0 };

	if (!runs[BEFORE].count || !runs[AFTER].count)
		return runs[BEFORE].count ? CHANGE_GONE : CHANGE_NEW;
	for (size_t figure = 0; figure < COUNT_OF(runs->items->of); figure++)
		has[judge_figure(runs, figure)] = true;
	if (has[CHANGE_WORSE])
		return has[CHANGE_BETTER] ? CHANGE_MIXED : CHANGE_WORSE;
	return has[CHANGE_BETTER]  ? CHANGE_BETTER :
	       has[CHANGE_TOO_FEW] ? CHANGE_TOO_FEW :
				     CHANGE_NONE;
}
