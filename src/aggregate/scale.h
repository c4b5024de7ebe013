/* The edges of a histogram's buckets. Lower edges are inclusive. */
#pragma once

#include "base/alloc.h"
#include "base/nanos.h"

#define RATIO_DENOMINATOR 1000000
#define RATIO_MINIMUM 1010000
#define RATIO_MAXIMUM (1000 * (int64_t)RATIO_DENOMINATOR)
#define LINEAR_BUCKET_LIMIT 100000

/* Bucket 0 is [0, unit); the edges after it are unit x ratio^k, rounded up. */
struct log_scale {
	ARRAY(int64_t) edges;	    /* from 0 to beyond any duration; equal ones are merged */
	uint32_t first_by_bits[65]; /* the first bucket that a value of so many bits can be in */
};

/* `ratio` is in parts of RATIO_DENOMINATOR. Release with free(scale->edges.items). */
void log_scale_init(struct log_scale *scale, int64_t unit_ns, int64_t ratio);

static inline uint32_t log_scale_bucket(const struct log_scale *scale, int64_t value)
{
	uint32_t bucket = scale->first_by_bits[value ? 64 - __builtin_clzll((uint64_t)value) : 0];

	while (scale->edges.items[bucket + 1] <= value)
		bucket++;
	return bucket;
}

/* Equal buckets from `low` to `high`, which the last one includes. */
struct linear_scale {
	int64_t low_ns;
	int64_t high_ns;
	uint32_t buckets;
};

/* Has fewer buckets than asked if they would be narrower than a nanosecond. */
struct linear_scale linear_scale_of(int64_t low_ns, int64_t high_ns, uint32_t buckets);
uint32_t linear_scale_bucket(const struct linear_scale *scale, int64_t value);
int64_t linear_scale_edge(const struct linear_scale *scale, uint32_t bucket);
