/*
 * Durations kept for their percentiles: one by one, or counted in buckets 1/128 of an octave wide,
 * whose middles are within 0.4% of any member.
 */
#pragma once

#include "base/alloc.h"
#include "base/nanos.h"

#include <stdbool.h>
#include <stdint.h>

/* Zeroed is empty. */
struct samples {
	/* Nearly all values take 32 bits. Their blocks never move, as fresh memory is slow. */
	struct value_block *blocks; /* the newest first */
	uint32_t *next;		    /* the free part of the newest */
	uint32_t *end;
	ARRAY(int64_t) long_ones; /* those above 4.29 s */
	uint32_t *buckets;
	uint16_t first_bucket;
	uint16_t bucket_count;
	bool is_condensed; /* the values are no longer kept */
};

void samples_add_slowly(struct samples *samples, int64_t value);
/* Trades the values for buckets. */
void samples_condense(struct samples *samples);
void samples_clear(struct samples *samples);

static inline void samples_add(struct samples *samples, int64_t value)
{
	if (samples->next != samples->end && (uint64_t)value <= UINT32_MAX)
		*samples->next++ = (uint32_t)value;
	else
		samples_add_slowly(samples, value);
}

enum percentile { P50, P99, P999, PERCENTILE_COUNT };

#define MILLION 1000000
#define USUAL_PERCENTILES ((const uint32_t[]){ 500000, 990000, 999000 })

/* Counted from 1. */
static inline uint64_t nearest_rank(uint64_t total, uint32_t millionths)
{
	return (uint64_t)(((wide_uint)total * millionths + MILLION - 1) / MILLION);
}

/* Nearest-rank percentiles, in rising order, of sets that hold `total` > 0. True if exact. */
bool samples_percentiles(const struct samples *const *sets, size_t set_count, uint64_t total,
			 const uint32_t millionths[PERCENTILE_COUNT],
			 int64_t results[PERCENTILE_COUNT]);
