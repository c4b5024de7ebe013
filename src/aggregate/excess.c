/* Whether one set of durations clearly has more long ones than another. See docs/compare.md. */
#include "aggregate/block_hist.h"

#include <math.h>

/* Chance gives this once in a thousand times. */
#define SIGNIFICANT_G 10.83

/* A shift must measure at least this much, in length and in the odds of reaching a length... */
#define SHIFT_RATIO 1.2
#define SHIFT_ODDS 2
/* ...and must be proved to exceed this, which is less, so that jitter does not hide it. */
#define PROVED_RATIO 1.04

/*
 * A trace that drifts within itself also drifts more slowly than its blocks can show, and the share
 * of long durations moves further than the usual length does. Drift past the limit is taken for
 * phases of the workload, which both traces go through.
 */
#define DRIFT_LIMIT 0.15
#define DRIFT_IN_ODDS 6
/* An estimate from a few blocks is often this high for independent samples. */
#define CHANCE_DISPERSION 1.1

#define SPIKE_ODDS 8

struct proportion {
	double some;
	double all;
	double dispersion;
};

static struct proportion reaching(const struct tails *tails, double length_ns)
{
	struct tail tail = tails_at(tails, block_hist_bucket((int64_t)length_ns));

	return (struct proportion){ tail.count, tails->items[0].count, tail.dispersion };
}

static struct proportion multiply_odds(struct proportion share, double factor)
{
	share.some *= factor * share.all / (factor * share.some + share.all - share.some);
	return share;
}

static bool has_greater_odds(struct proportion share, struct proportion other, double factor)
{
	return share.some * (other.all - other.some) >
	       factor * other.some * (share.all - share.some);
}

static double likelihood_term(double seen, double expected)
{
	return seen > 0 ? seen * log(seen / expected) : 0;
}

static double deviance(struct proportion share, double expected)
{
	return 2 * (likelihood_term(share.some, share.all * expected) +
		    likelihood_term(share.all - share.some, share.all * (1 - expected)));
}

/* The statistic of the G-test, for independent samples. It is 0 unless `share` is the larger. */
static double g_statistic(struct proportion share, struct proportion other)
{
	double pooled = (share.some + other.some) / (share.all + other.all);

	return has_greater_odds(share, other, 1) ?
		       deviance(share, pooled) + deviance(other, pooled) :
		       0;
}

static double binomial_variance(struct proportion share)
{
	return share.some * (1 - share.some / share.all);
}

/* How many correlated samples are worth one independent sample. */
static double design_effect(struct proportion share, struct proportion other)
{
	double weight = binomial_variance(share);
	double other_weight = binomial_variance(other);
	double sum = weight * share.dispersion + other_weight * other.dispersion;

	return sum > 0 ? fmax(1, sum / (weight + other_weight) / CHANCE_DISPERSION) : 1;
}

static bool has_shift(const struct tails *tails, const struct tails *other, double length_ns)
{
	double drift = fmin(hypot(tails->drift, other->drift), DRIFT_LIMIT);
	struct proportion share = reaching(tails, length_ns);
	struct proportion near = reaching(other, length_ns / (PROVED_RATIO * exp(drift)));

	return has_greater_odds(share, reaching(other, length_ns / SHIFT_RATIO), 1) &&
	       has_greater_odds(share, near, SHIFT_ODDS) &&
	       g_statistic(share, multiply_odds(near, exp(DRIFT_IN_ODDS * drift))) >
		       SIGNIFICANT_G * design_effect(share, near);
}

/* Spikes that the other trace all but lacks count one by one, even if they come in one burst. */
static bool has_spikes(const struct tails *tails, const struct tails *other, double length_ns)
{
	struct proportion share = reaching(tails, length_ns);
	struct proportion far = reaching(other, length_ns / SPIKE_RATIO);

	return has_greater_odds(share, far, SPIKE_ODDS) && g_statistic(share, far) > SIGNIFICANT_G;
}

int64_t excess_length(const struct tails *tails, const struct tails *other)
{
	for (unsigned bucket = tails->end_bucket; bucket-- > tails->first_bucket;) {
		int64_t length_ns = block_hist_bucket_low(bucket);

		if (tails_at(tails, bucket).count > tails_at(tails, bucket + 1).count &&
		    (has_spikes(tails, other, (double)length_ns) ||
		     has_shift(tails, other, (double)length_ns)))
			return length_ns;
	}
	return 0;
}
