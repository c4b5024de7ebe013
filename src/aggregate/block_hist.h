/*
 * A histogram of durations for each block of consecutive samples. The blocks show how much the
 * distribution varies over time. Memory does not grow with the number of samples.
 */
#pragma once

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

#define BLOCK_COUNT 12
#define SMALL_BLOCK_LIMIT 48

/* Zeroed is empty. */
struct block_hist {
	uint64_t count;
	ARRAY(uint16_t) buckets; /* each sample's, while there are few */
	/* Later, counts by bucket and small block. The blocks merge in pairs as they fill. */
	uint32_t (*counts)[SMALL_BLOCK_LIMIT];
	uint16_t first_bucket;
	uint16_t bucket_count;
	uint8_t block_bits;
};

void block_hist_add(struct block_hist *hist, int64_t length_ns);
void block_hist_clear(struct block_hist *hist);

/* A bucket is at most 1/32 wider than its least length. */
unsigned block_hist_bucket(int64_t length_ns);
int64_t block_hist_bucket_low(unsigned bucket);

/* How many samples are in a bucket or above it. */
struct tail {
	double count;
	/* The variance of that count between blocks, over that of independent samples. */
	double dispersion;
};

struct tails {
	struct tail *items; /* for the caller to free */
	unsigned first_bucket;
	unsigned end_bucket;
	/* How far the usual length moves between blocks, beyond chance: the standard deviation of
	 * its natural logarithm. */
	double drift;
};

/* Of a histogram that is not empty. */
struct tails block_hist_tails(const struct block_hist *hist);

static inline struct tail tails_at(const struct tails *tails, unsigned bucket)
{
	return bucket >= tails->end_bucket ?
		       (struct tail){ 0 } :
		       tails->items[MAX(bucket, tails->first_bucket) - tails->first_bucket];
}

/* Durations this many times as long as the others are spikes. */
#define SPIKE_RATIO 4

/* The greatest length that clearly more of `tails` reach than of `other`; or 0. */
int64_t excess_length(const struct tails *tails, const struct tails *other);
