#include "analysis/samples.h"

#include "base/map.h"

#define FRACTION_BITS 7
#define PER_OCTAVE (1U << FRACTION_BITS)
#define BUCKET_LIMIT ((size_t)(64 - FRACTION_BITS) * PER_OCTAVE)
#define BUCKET_STEP 32U
/* Below this many, selecting at once is cheaper than counting first. */
#define FEW_VALUES 4096

static inline unsigned bucket_of(int64_t value)
{
	unsigned shift =
		63 - FRACTION_BITS - (unsigned)__builtin_clzll((uint64_t)value | PER_OCTAVE);

	return shift * PER_OCTAVE + (unsigned)(value >> shift);
}

static unsigned shift_of(unsigned bucket)
{
	return MAX(bucket / PER_OCTAVE, 1) - 1;
}

static int64_t middle_of(unsigned bucket)
{
	unsigned shift = shift_of(bucket);

	return ((int64_t)(bucket - shift * PER_OCTAVE) << shift) + (INT64_C(1) << shift) / 2;
}

static void widen(struct samples *samples, unsigned bucket)
{
	unsigned first = bucket / BUCKET_STEP * BUCKET_STEP;
	unsigned end = first + BUCKET_STEP;
	uint32_t *buckets;

	if (samples->buckets) {
		first = MIN(first, samples->first_bucket);
		end = MAX(end, (unsigned)samples->first_bucket + samples->bucket_count);
	}
	buckets = alloc_zeroed(end - first, sizeof(*buckets));
	if (samples->buckets)
		memcpy(buckets + (samples->first_bucket - first), samples->buckets,
		       samples->bucket_count * sizeof(*buckets));
	free(samples->buckets);
	samples->buckets = buckets;
	samples->first_bucket = (uint16_t)first;
	samples->bucket_count = (uint16_t)(end - first);
}

void samples_count_value(struct samples *samples, int64_t value)
{
	unsigned bucket = bucket_of(value);

	if (UNLIKELY(!samples->buckets || bucket - samples->first_bucket >= samples->bucket_count))
		widen(samples, bucket);
	samples->buckets[bucket - samples->first_bucket]++;
}

void samples_condense(struct samples *samples)
{
	for (size_t i = 0; i < samples->values.count; i++)
		samples_count_value(samples, samples->values.items[i]);
	free(samples->values.items);
	memset(&samples->values, 0, sizeof(samples->values));
}

void samples_clear(struct samples *samples)
{
	free(samples->values.items);
	free(samples->buckets);
}

/* The value that would be at `index` if they were sorted. Reorders them. */
static int64_t select_value(int64_t *values, size_t count, size_t index)
{
	uint64_t random = count;

	while (count > 1) {
		int64_t pivot = values[(random = hash_u64(random + 1)) % count];
		size_t above = count;
		size_t below = 0;

		for (size_t at = 0; at < above;) {
			int64_t value = values[at];

			if (value > pivot) {
				values[at] = values[--above];
				values[above] = value;
			} else if (value < pivot) {
				values[at++] = values[below];
				values[below++] = value;
			} else {
				at++;
			}
		}
		if (index >= below && index < above)
			return pivot;
		if (index < below) {
			count = below;
		} else {
			values += above;
			count -= above;
			index -= above;
		}
	}
	return values[0];
}

struct target {
	uint64_t index;	 /* among all values; then among those of the bucket */
	unsigned bucket; /* that holds it */
	ARRAY(int64_t) members;
};

static void find_buckets(const struct samples *const *sets, size_t set_count,
			 struct target *targets)
{
	uint64_t *counts = alloc_zeroed(BUCKET_LIMIT, sizeof(*counts));

	for (size_t set = 0; set < set_count; set++) {
		const struct samples *samples = sets[set];

		for (size_t i = 0; i < samples->values.count; i++)
			counts[bucket_of(samples->values.items[i])]++;
		for (size_t i = 0; i < samples->bucket_count; i++)
			counts[samples->first_bucket + i] += samples->buckets[i];
	}
	for (struct target *target = targets; target < targets + PERCENTILE_COUNT; target++)
		while (target->index >= counts[target->bucket] && target->bucket + 1 < BUCKET_LIMIT)
			target->index -= counts[target->bucket++];
	free(counts);
}

static void gather(const struct samples *samples, struct target *targets, bool whole)
{
	const int64_t *const end = samples->values.items + samples->values.count;
	int64_t lows[PERCENTILE_COUNT];
	uint64_t widths[PERCENTILE_COUNT];

	for (size_t t = 0; t < PERCENTILE_COUNT; t++) {
		widths[t] = whole ? UINT64_MAX : UINT64_C(1) << shift_of(targets[t].bucket);
		lows[t] = whole ? 0 : middle_of(targets[t].bucket) - (int64_t)(widths[t] / 2);
	}
	for (const int64_t *value = samples->values.items; value < end; value++) {
#pragma GCC unroll 3
		for (size_t t = 0; t < PERCENTILE_COUNT; t++)
			if (UNLIKELY((uint64_t)(*value - lows[t]) < widths[t]))
				ARRAY_PUSH(&targets[t].members, *value);
	}
}

bool samples_percentiles(const struct samples *const *sets, size_t set_count, uint64_t total,
			 const uint32_t millionths[PERCENTILE_COUNT],
			 int64_t results[PERCENTILE_COUNT])
{
	struct target targets[PERCENTILE_COUNT] = { 0 };
	bool exact = true;
	bool whole;

	for (size_t set = 0; set < set_count; set++)
		exact &= !sets[set]->buckets;
	for (size_t t = 0; t < PERCENTILE_COUNT; t++)
		targets[t].index = nearest_rank(total, millionths[t]) - 1;
	whole = exact && total < FEW_VALUES;
	if (!whole)
		find_buckets(sets, set_count, targets);
	for (size_t set = 0; exact && set < set_count; set++)
		if (sets[set]->values.count)
			gather(sets[set], targets, whole);
	for (size_t t = 0; t < PERCENTILE_COUNT; t++) {
		results[t] = targets[t].members.count ?
				     select_value(targets[t].members.items,
						  targets[t].members.count, targets[t].index) :
				     middle_of(targets[t].bucket);
		free(targets[t].members.items);
	}
	return exact;
}
