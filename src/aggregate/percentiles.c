#include "aggregate/percentiles.h"

#include "aggregate/log_buckets.h"
#include "base/sort.h"

#define FRACTION_BITS 7
#define BUCKET_LIMIT ((size_t)(64 - FRACTION_BITS) << FRACTION_BITS)
#define BUCKET_STEP 32U
/* Below this many, selecting at once is cheaper than counting by bucket first. */
#define FEW_VALUES 512
#define LARGEST_BLOCK 8192
/* A full block of this size is counted while it is in the cache. Buckets outweigh a smaller one. */
#define COUNTED_BLOCK 512

struct value_block {
	struct value_block *older;
	uint32_t size;
	bool is_counted; /* in the buckets */
	uint32_t values[];
};

static const uint32_t *end_of(const struct samples *samples, const struct value_block *block)
{
	return block == samples->blocks ? samples->next : block->values + block->size;
}

NOINLINE static void widen(struct samples *samples, unsigned bucket)
{
	unsigned first = bucket / BUCKET_STEP * BUCKET_STEP;
	unsigned end = first + BUCKET_STEP;

	if (samples->buckets) {
		first = MIN(first, samples->first_bucket);
		end = MAX(end, (unsigned)samples->first_bucket + samples->bucket_count);
	}
	uint32_t *buckets = alloc_zeroed(end - first, sizeof(*buckets));
	if (samples->buckets)
		memcpy(buckets + (samples->first_bucket - first), samples->buckets,
		       samples->bucket_count * sizeof(*buckets));
	free(samples->buckets);
	samples->buckets = buckets;
	samples->first_bucket = (uint16_t)first;
	samples->bucket_count = (uint16_t)(end - first);
}

static inline void count_value(struct samples *samples, int64_t value)
{
	unsigned bucket = log_bucket(value, FRACTION_BITS);

	if (UNLIKELY(bucket - samples->first_bucket >= samples->bucket_count))
		widen(samples, bucket);
	samples->buckets[bucket - samples->first_bucket]++;
}

static void count_block(struct samples *samples, struct value_block *block)
{
	for (const uint32_t *at = block->values, *end = end_of(samples, block); at < end; at++)
		count_value(samples, *at);
	block->is_counted = true;
}

static void add_block(struct samples *samples)
{
	uint32_t size = samples->blocks ? MIN(samples->blocks->size * 3 / 2, LARGEST_BLOCK) : 4;
	struct value_block *block = alloc_resize(NULL, 1, sizeof(*block) + size * sizeof(uint32_t));

	if (samples->blocks && samples->blocks->size >= COUNTED_BLOCK)
		count_block(samples, samples->blocks);
	*block = (struct value_block){ samples->blocks, size };
	samples->blocks = block;
	samples->next = block->values;
	samples->end = block->values + size;
}

void samples_add_slowly(struct samples *samples, int64_t value)
{
	if (samples->is_condensed) {
		count_value(samples, value);
	} else if ((uint64_t)value > UINT32_MAX) {
		ARRAY_PUSH(&samples->long_ones, value);
	} else {
		add_block(samples);
		*samples->next++ = (uint32_t)value;
	}
}

void samples_condense(struct samples *samples)
{
	for (struct value_block *block = samples->blocks; block; block = block->older)
		if (!block->is_counted)
			count_block(samples, block);
	for (size_t i = 0; i < samples->long_ones.count; i++)
		count_value(samples, samples->long_ones.items[i]);
	struct samples values = { samples->blocks, .long_ones = samples->long_ones };

	samples_clear(&values);
	*samples = (struct samples){
		.buckets = samples->buckets, samples->first_bucket, samples->bucket_count, true
	};
}

void samples_clear(struct samples *samples)
{
	for (struct value_block *block; (block = samples->blocks); free(block))
		samples->blocks = block->older;
	free(samples->long_ones.items);
	free(samples->buckets);
}

/* The values from `low` to `low + width`, among which a percentile is the one at `index`. */
struct range {
	int64_t low;
	uint64_t width;
	uint64_t index;
	ARRAY(int64_t) members;
	uint32_t *repeats; /* of each value instead, if the range has more members than values */
};

static void add_counts(const struct samples *samples, uint64_t *counts)
{
	for (const struct value_block *block = samples->blocks; block; block = block->older)
		for (const uint32_t *at = block->values, *end = end_of(samples, block);
		     !block->is_counted && at < end; at++)
			counts[log_bucket(*at, FRACTION_BITS)]++;
	for (size_t i = 0; i < samples->long_ones.count; i++)
		counts[log_bucket(samples->long_ones.items[i], FRACTION_BITS)]++;
	for (size_t i = 0; i < samples->bucket_count; i++)
		counts[samples->first_bucket + i] += samples->buckets[i];
}

/* Narrows each range, which held every value, to one bucket. */
static void find_buckets(const struct samples *const *sets, size_t set_count, bool is_exact,
			 struct range *ranges)
{
	AUTO_FREE uint64_t *counts = alloc_zeroed(BUCKET_LIMIT, sizeof(*counts));
	unsigned bucket = 0;
	uint64_t below = 0;

	for (size_t set = 0; set < set_count; set++)
		add_counts(sets[set], counts);
	for (struct range *range = ranges; range < ranges + PERCENTILE_COUNT; range++) {
		while (below + counts[bucket] <= range->index && bucket + 1 < BUCKET_LIMIT)
			below += counts[bucket++];
		range->index -= below;
		range->low = log_bucket_low(bucket, FRACTION_BITS);
		range->width = (uint64_t)log_bucket_width(bucket, FRACTION_BITS) - 1;
		if (is_exact && counts[bucket] > range->width)
			range->repeats = alloc_zeroed(range->width + 1, sizeof(uint32_t));
	}
}

static void gather_value(struct range *ranges, int64_t value)
{
	for (struct range *range = ranges; range < ranges + PERCENTILE_COUNT; range++) {
		if ((uint64_t)(value - range->low) > range->width)
			continue;
		if (range->repeats)
			range->repeats[value - range->low]++;
		else
			ARRAY_PUSH(&range->members, value);
	}
}

static int64_t select_from(struct range *range)
{
	int64_t offset = 0;

	if (!range->repeats)
		return select_value(range->members.items, range->members.count, range->index);
	while (range->index >= range->repeats[offset])
		range->index -= range->repeats[offset++];
	return range->low + offset;
}

/* Most values lie outside the first range and below the others, and take two comparisons. */
static void gather(const struct samples *samples, struct range *ranges)
{
	const int64_t upper_low = ranges[1].low;
	const uint64_t width = ranges[0].width;
	const int64_t low = ranges[0].low;

	for (const struct value_block *block = samples->blocks; block; block = block->older)
		for (const uint32_t *at = block->values, *end = end_of(samples, block); at < end;
		     at++)
			if (UNLIKELY((uint64_t)(*at - low) <= width || *at >= upper_low))
				gather_value(ranges, *at);
	for (size_t i = 0; i < samples->long_ones.count; i++)
		gather_value(ranges, samples->long_ones.items[i]);
}

/* Of a few values, the high percentiles are the largest. */
static void select_among_few(const struct samples *const *sets, size_t set_count,
			     const uint32_t millionths[PERCENTILE_COUNT],
			     int64_t results[PERCENTILE_COUNT])
{
	int64_t values[FEW_VALUES];
	int64_t largest = 0;
	size_t count = 0;

	for (size_t set = 0; set < set_count; set++) {
		for (const struct value_block *block = sets[set]->blocks; block;
		     block = block->older)
			for (const uint32_t *at = block->values, *end = end_of(sets[set], block);
			     at < end; at++)
				values[count++] = *at;
		foreach (value, &sets[set]->long_ones)
			values[count++] = *value;
	}
	for (size_t i = 0; i < count; i++)
		largest = MAX(largest, values[i]);
	for (size_t t = 0; t < PERCENTILE_COUNT; t++) {
		size_t rank = nearest_rank(count, millionths[t]);

		results[t] = rank == count ? largest : select_value(values, count, rank - 1);
	}
}

bool samples_percentiles(const struct samples *const *sets, size_t set_count, uint64_t total,
			 const uint32_t millionths[PERCENTILE_COUNT],
			 int64_t results[PERCENTILE_COUNT])
{
	struct range ranges[PERCENTILE_COUNT];
	bool is_exact = true;

	for (size_t set = 0; set < set_count; set++)
		is_exact &= !sets[set]->is_condensed;
	if (total < FEW_VALUES && is_exact) {
		select_among_few(sets, set_count, millionths, results);
		return true;
	}
	for (size_t t = 0; t < PERCENTILE_COUNT; t++)
		ranges[t] = (struct range){ 0, INT64_MAX, nearest_rank(total, millionths[t]) - 1 };
	find_buckets(sets, set_count, is_exact, ranges);
	for (size_t set = 0; is_exact && set < set_count; set++)
		gather(sets[set], ranges);
	for (size_t t = 0; t < PERCENTILE_COUNT; t++) {
		struct range *range = &ranges[t];

		results[t] = is_exact ? select_from(range) :
					range->low + (int64_t)((range->width + 1) / 2);
		free(range->members.items);
		free(range->repeats);
	}
	return is_exact;
}
