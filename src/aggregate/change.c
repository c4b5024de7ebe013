#include "aggregate/change.h"

#define FEWEST_FOR_CHANGE 10
#define FEWEST_FOR_NONE 20
#define STRIKING_RATIO 2
/* A change among lengths this many times shorter does not offset one among the longer. */
#define NEGLIGIBLE_RATIO 10

#define STALL_RATIO 10
#define STALL_PERIODS 10
#define LONGEST_PERIOD_NS (10 * NS_PER_MS)
/* A finished wait is one spike among many samples, until it is this long. */
#define FINISHED_STALL_NS NS_PER_S

static int64_t longest_of(const struct series *series, const struct figures *figures)
{
	return MAX(series->open_ns, figures->count ? figures->max_ns : 0);
}

/*
 * A starved thread gives no more samples. One wait stands for them if it is far longer than any in
 * the series, and the thread would have run many times meanwhile.
 */
static bool is_stall(int64_t length_ns, const struct series *series, const struct figures *figures)
{
	if (!figures->count || length_ns < SHORTEST_STALL_NS)
		return false;
	int64_t period_ns =
		(series->last_end_ns - series->first_start_ns) / (int64_t)figures->count;
	return length_ns / STALL_RATIO > figures->max_ns &&
	       length_ns / STALL_PERIODS >= MIN(period_ns, LONGEST_PERIOD_NS);
}

/* The length of a stall that this side has and the other lacks; or 0. */
static int64_t stall_of(const struct series *series, const struct figures *figures, size_t side)
{
	int64_t length_ns = longest_of(&series[side], &figures[side]);

	return (series[side].open_ns || length_ns >= FINISHED_STALL_NS) &&
			       is_stall(length_ns, &series[!side], &figures[!side]) &&
			       length_ns / STALL_RATIO > series[!side].open_ns ?
		       length_ns :
		       0;
}

/* Finds for each side the greatest length that it clearly has more of. */
static void find_excess(const struct series *series, int64_t *excess_ns)
{
	if (MIN(series[BEFORE].lengths.count, series[AFTER].lengths.count) < FEWEST_FOR_CHANGE)
		return;
	struct tails before = block_hist_tails(&series[BEFORE].lengths);
	struct tails after = block_hist_tails(&series[AFTER].lengths);

	excess_ns[BEFORE] = excess_length(&before, &after);
	excess_ns[AFTER] = excess_length(&after, &before);
	free(before.items);
	free(after.items);
}

/* The maximum of a heavy tail varies more, so that needs a greater ratio. */
static bool has_striking_maximum(int64_t longest_ns, const struct figures *other)
{
	double tail_ratio = (double)other->max_ns / (double)MAX(other->percentiles_ns[P99], 1);

	return (double)longest_ns >
	       (double)other->max_ns * MIN(MAX(tail_ratio, STRIKING_RATIO), SPIKE_RATIO);
}

static bool has_too_few(const struct series *series, const struct figures *figures)
{
	for (size_t side = 0; side < SIDE_COUNT; side++)
		if (figures[!side].count < FEWEST_FOR_NONE ||
		    has_striking_maximum(longest_of(&series[side], &figures[side]),
					 &figures[!side]))
			return true;
	return false;
}

/* Too few samples lie there to prove a change, but they do contradict the opposite one. */
static bool has_shorter_tail(const struct series *series, const struct figures *figures,
			     size_t side)
{
	return figures[side].count && figures[!side].count &&
	       figures[side].percentiles_ns[P99] <
		       figures[!side].percentiles_ns[P99] / STRIKING_RATIO &&
	       longest_of(&series[side], &figures[side]) < figures[!side].max_ns / STRIKING_RATIO;
}

enum change change_judge(const struct series series[SIDE_COUNT],
			 const struct figures figures[SIDE_COUNT], bool of_waits)
{
	int64_t excess_ns[SIDE_COUNT] = { 0 };

	if (!series[BEFORE].lengths.count || !series[AFTER].lengths.count)
		return series[BEFORE].lengths.count ? CHANGE_GONE : CHANGE_NEW;
	find_excess(series, excess_ns);
	for (size_t side = 0; of_waits && side < SIDE_COUNT; side++)
		excess_ns[side] = MAX(excess_ns[side], stall_of(series, figures, side));
	if (!excess_ns[BEFORE] && !excess_ns[AFTER])
		return has_too_few(series, figures) ? CHANGE_TOO_FEW : CHANGE_NONE;
	size_t slower = excess_ns[AFTER] > excess_ns[BEFORE] ? AFTER : BEFORE;
	if (excess_ns[!slower] > excess_ns[slower] / NEGLIGIBLE_RATIO ||
	    has_shorter_tail(series, figures, slower))
		return CHANGE_MIXED;
	/* A side that ends in a stall of unknown length cannot be called the faster. */
	if (!figures[!slower].count ||
	    is_stall(series[!slower].open_ns, &series[!slower], &figures[!slower]))
		return CHANGE_TOO_FEW;
	return slower == AFTER ? CHANGE_WORSE : CHANGE_BETTER;
}
