#include "aggregate/block_hist.h"

#include "aggregate/log_buckets.h"

#include <math.h>

#define FRACTION_BITS 5
#define PER_OCTAVE (1U << FRACTION_BITS)
#define FIRST_BLOCK_BITS 9
/* Up to this many samples take less room one by one. */
#define LISTED_LIMIT ((uint64_t)SMALL_BLOCK_LIMIT << FIRST_BLOCK_BITS)
/* Spikes are not drift, so this share at either end is clipped. */
#define CLIPPED_SHARE 0.1
/* Independent samples give blocks that vary this much more than expected once in forty times. */
#define CHANCE_VARIANCE 2

unsigned block_hist_bucket(int64_t length_ns)
{
	return log_bucket(length_ns, FRACTION_BITS);
}

int64_t block_hist_bucket_low(unsigned bucket)
{
	return log_bucket_low(bucket, FRACTION_BITS);
}

/* The range grows by whole octaves, so the counts are seldom copied. */
__attribute__((noinline)) static void widen(struct block_hist *hist, unsigned bucket)
{
	unsigned first = bucket / PER_OCTAVE * PER_OCTAVE;
	unsigned end = first + PER_OCTAVE;

	if (hist->bucket_count) {
		first = MIN(first, hist->first_bucket);
		end = MAX(end, (unsigned)hist->first_bucket + hist->bucket_count);
	}
	if (hist->counts) {
		uint32_t(*counts)[SMALL_BLOCK_LIMIT] = alloc_zeroed(end - first, sizeof(*counts));

		memcpy(counts + (hist->first_bucket - first), hist->counts,
		       hist->bucket_count * sizeof(*counts));
		free(hist->counts);
		hist->counts = counts;
	}
	hist->first_bucket = (uint16_t)first;
	hist->bucket_count = (uint16_t)(end - first);
}

static void count_listed(struct block_hist *hist)
{
	hist->counts = alloc_zeroed(hist->bucket_count, sizeof(*hist->counts));
	hist->block_bits = FIRST_BLOCK_BITS;
	for (size_t i = 0; i < hist->buckets.count; i++)
		hist->counts[hist->buckets.items[i] - hist->first_bucket][i >> FIRST_BLOCK_BITS]++;
	free(hist->buckets.items);
	memset(&hist->buckets, 0, sizeof(hist->buckets));
}

__attribute__((noinline)) static void merge_blocks(struct block_hist *hist)
{
	if (!hist->counts)
		count_listed(hist);
	for (unsigned i = 0; i < hist->bucket_count; i++) {
		uint32_t *counts = hist->counts[i];

		for (size_t block = 0; block < SMALL_BLOCK_LIMIT; block++)
			counts[block] = block < SMALL_BLOCK_LIMIT / 2 ?
						counts[2 * block] + counts[2 * block + 1] :
						0;
	}
	hist->block_bits++;
}

void block_hist_add(struct block_hist *hist, int64_t length_ns)
{
	unsigned bucket = block_hist_bucket(length_ns);

	if (UNLIKELY(bucket - hist->first_bucket >= hist->bucket_count))
		widen(hist, bucket);
	if (hist->count < LISTED_LIMIT) {
		ARRAY_PUSH(&hist->buckets, (uint16_t)bucket);
	} else {
		if (UNLIKELY(hist->count >> hist->block_bits >= SMALL_BLOCK_LIMIT))
			merge_blocks(hist);
		hist->counts[bucket - hist->first_bucket][hist->count >> hist->block_bits]++;
	}
	hist->count++;
}

void block_hist_clear(struct block_hist *hist)
{
	free(hist->buckets.items);
	free(hist->counts);
}

/* Pearson's chi-squared for each degree of freedom. */
static double dispersion_of(const uint64_t *counts, const uint64_t *sizes, double share)
{
	unsigned blocks = 0;
	double sum = 0;

	for (size_t block = 0; share < 1 && block < BLOCK_COUNT; block++) {
		double expected = share * (double)sizes[block];
		double error = (double)counts[block] - expected;

		if (expected > 0) {
			sum += error * error / (expected * (1 - share));
			blocks++;
		}
	}
	return blocks > 1 ? sum / (blocks - 1) : 0;
}

/* A one-way analysis of variance of the logarithms. `counts` are cumulative from the top. */
static double drift_of(const struct tails *tails, uint64_t (*counts)[BLOCK_COUNT])
{
	const double all = tails->items[0].count;
	double sums[BLOCK_COUNT] = { 0 };
	double level = 0; /* the logarithm, from that of the clipped minimum */
	double squares = 0;
	double between = 0;
	double sum = 0;

	if (all < 2 * BLOCK_COUNT)
		return 0;
	for (unsigned i = 1; i < tails->end_bucket - tails->first_bucket; i++) {
		double low = (double)block_hist_bucket_low(tails->first_bucket + i);
		double count = tails->items[i].count;

		if (count < CLIPPED_SHARE * all || count > (1 - CLIPPED_SHARE) * all)
			continue;
		double step = log(
			low / (double)MAX(block_hist_bucket_low(tails->first_bucket + i - 1), 1));
		squares += count * step * (2 * level + step);
		level += step;
		sum += count * step;
		for (size_t block = 0; block < BLOCK_COUNT; block++)
			sums[block] += (double)counts[i][block] * step;
	}
	for (size_t block = 0; block < BLOCK_COUNT; block++)
		between += sums[block] * sums[block] / (double)counts[0][block];
	return sqrt(fmax(0, (between - sum * sum / all) / (BLOCK_COUNT - 1) -
				    CHANCE_VARIANCE * (squares - between) / (all - BLOCK_COUNT)) /
		    (all / BLOCK_COUNT));
}

struct tails block_hist_tails(const struct block_hist *hist)
{
	uint64_t(*counts)[BLOCK_COUNT] = alloc_zeroed(hist->bucket_count, sizeof(*counts));
	const uint64_t small_blocks =
		hist->counts ? ((hist->count - 1) >> hist->block_bits) + 1 : 0;
	struct tails tails = { alloc_zeroed(hist->bucket_count, sizeof(struct tail)),
			       hist->first_bucket,
			       (unsigned)hist->first_bucket + hist->bucket_count };

	for (size_t i = 0; i < hist->buckets.count; i++)
		counts[hist->buckets.items[i] - hist->first_bucket]
		      [i * BLOCK_COUNT / hist->count]++;
	for (unsigned i = hist->bucket_count; i--;) {
		for (size_t small = 0; small < small_blocks; small++)
			counts[i][small * BLOCK_COUNT / small_blocks] += hist->counts[i][small];
		for (size_t block = 0; block < BLOCK_COUNT; block++) {
			counts[i][block] += i + 1 < hist->bucket_count ? counts[i + 1][block] : 0;
			tails.items[i].count += (double)counts[i][block];
		}
	}
	for (unsigned i = 0; i < hist->bucket_count; i++)
		tails.items[i].dispersion =
			i && tails.items[i].count == tails.items[i - 1].count ?
				tails.items[i - 1].dispersion :
				dispersion_of(counts[i], counts[0],
					      tails.items[i].count / (double)hist->count);
	tails.drift = drift_of(&tails, counts);
	free(counts);
	return tails;
}
