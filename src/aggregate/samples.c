#include "aggregate/samples.h"

#include "base/map.h"

#include <math.h>

#define FRACTION_BITS 7
#define PER_OCTAVE (1U << FRACTION_BITS)
#define BUCKET_LIMIT ((size_t)(64 - FRACTION_BITS) * PER_OCTAVE)
#define BUCKET_STEP 32U
/* Below this many, selecting at once is cheaper than polling first. */
#define FEW_VALUES 512
#define POLL_STEP UINT64_C(32)

static inline size_t value_count(const struct samples *samples)
{
	return samples->brief.count + samples->lengthy.count;
}

static inline int64_t value_at(const struct samples *samples, size_t index)
{
	return UNLIKELY(index >= samples->brief.count) ?
		       samples->lengthy.items[index - samples->brief.count] :
		       samples->brief.items[index];
}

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

__attribute__((noinline)) static void widen(struct samples *samples, unsigned bucket)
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
	for (size_t i = 0; i < value_count(samples); i++)
		samples_count_value(samples, value_at(samples, i));
	free(samples->brief.items);
	free(samples->lengthy.items);
	memset(&samples->brief, 0, sizeof(samples->brief));
	memset(&samples->lengthy, 0, sizeof(samples->lengthy));
}

void samples_clear(struct samples *samples)
{
	free(samples->brief.items);
	free(samples->lengthy.items);
	free(samples->buckets);
}

/* Those up to the limit. It has no branch, as half of them would be mispredicted. */
static size_t move_to_front(int64_t *values, size_t count, int64_t limit)
{
	size_t moved = 0;

	for (size_t at = 0; at < count; at++) {
		int64_t value = values[at];

		values[at] = values[moved];
		values[moved] = value;
		moved += value <= limit;
	}
	return moved;
}

/* The value that would be at `index` if they were sorted. Reorders them. */
static int64_t select_value(int64_t *values, size_t count, size_t index)
{
	uint64_t random = count;

	while (count > 1) {
		int64_t pivot = values[(random = hash_u64(random + 1)) % count];
		size_t below = move_to_front(values, count, pivot - 1);

		if (index < below) {
			count = below;
			continue;
		}
		/* Only a pivot that is the least could keep equal values together for ever. */
		if (!below && index < (below = move_to_front(values, count, pivot)))
			return pivot;
		values += below;
		count -= below;
		index -= below;
	}
	return values[0];
}

/* The middles of the buckets that hold the values at these indexes. */
static void estimate(const struct samples *const *sets, size_t set_count, const uint64_t *indexes,
		     int64_t *results)
{
	uint64_t *counts = alloc_zeroed(BUCKET_LIMIT, sizeof(*counts));

	for (size_t set = 0; set < set_count; set++) {
		const struct samples *samples = sets[set];

		for (size_t i = 0; i < value_count(samples); i++)
			counts[bucket_of(value_at(samples, i))]++;
		for (size_t i = 0; samples->buckets && i < samples->bucket_count; i++)
			counts[samples->first_bucket + i] += samples->buckets[i];
	}
	for (size_t t = 0; t < PERCENTILE_COUNT; t++) {
		uint64_t index = indexes[t];
		unsigned bucket = 0;

		while (index >= counts[bucket] && bucket + 1 < BUCKET_LIMIT)
			index -= counts[bucket++];
		results[t] = middle_of(bucket);
	}
	free(counts);
}

/* The values from `low` to `low + width`, among which a percentile is thought to be. */
struct bracket {
	int64_t low;
	uint64_t width;
	uint64_t reached; /* how many values are at least `low` */
	/* A coarse clock makes many values equal, so those at the ends are only counted. */
	uint64_t at_low;
	uint64_t at_high;
	ARRAY(int64_t) members;
};

#define EVERY_VALUE ((struct bracket){ .width = INT64_MAX })

/* From a poll of the values, with a margin of four standard deviations. */
static void guess_brackets(const struct samples *const *sets, size_t set_count, uint64_t total,
			   const uint64_t *indexes, struct bracket *brackets)
{
	ARRAY(int64_t) poll = { 0 };
	uint64_t random = 0;
	size_t at = 0;

	for (size_t set = 0; set < set_count; at -= value_count(sets[set++]))
		for (; at < value_count(sets[set]);
		     at += 1 + (random = hash_u64(random + 1)) % (2 * POLL_STEP))
			ARRAY_PUSH(&poll, value_at(sets[set], at));
	for (size_t t = 0; poll.items && t < PERCENTILE_COUNT; t++) {
		double share = (double)indexes[t] / (double)total;
		size_t middle = (size_t)(share * (double)poll.count);
		size_t margin = (size_t)(4 * sqrt((double)poll.count * share * (1 - share))) + 4;
		int64_t high = INT64_MAX;

		if (middle >= margin)
			brackets[t].low = select_value(poll.items, poll.count, middle - margin);
		if (middle + margin < poll.count)
			high = select_value(poll.items, poll.count, middle + margin);
		brackets[t].width = (uint64_t)(high - brackets[t].low);
	}
	free(poll.items);
}

static inline void sift(struct bracket *bracket, int64_t value)
{
	uint64_t above = (uint64_t)(value - bracket->low);

	bracket->reached += value >= bracket->low;
	bracket->at_low += !above;
	bracket->at_high += above && above == bracket->width;
	if (above && above < bracket->width)
		ARRAY_PUSH(&bracket->members, value);
}

/* Most values lie outside the first bracket and below the others, and take two comparisons. */
static void gather(const struct samples *samples, struct bracket *brackets)
{
	const uint32_t *const values = samples->brief.items;
	const int64_t upper_low = MIN(brackets[1].low, brackets[2].low);
	const uint64_t width = brackets[0].width;
	const int64_t low = brackets[0].low;
	uint64_t reached = 0;

	for (size_t i = 0, count = samples->brief.count; i < count; i++) {
		if (UNLIKELY((uint64_t)(values[i] - low) <= width || values[i] >= upper_low)) {
			for (size_t t = 0; t < PERCENTILE_COUNT; t++)
				sift(&brackets[t], values[i]);
		} else {
			reached += values[i] >= low;
		}
	}
	brackets[0].reached += reached;
	for (size_t i = 0; i < samples->lengthy.count; i++)
		for (size_t t = 0; t < PERCENTILE_COUNT; t++)
			sift(&brackets[t], samples->lengthy.items[i]);
}

static bool select_from(struct bracket *bracket, uint64_t index, int64_t *result)
{
	if (index < bracket->at_low)
		*result = bracket->low;
	else if (index - bracket->at_low < bracket->members.count)
		*result = select_value(bracket->members.items, bracket->members.count,
				       index - bracket->at_low);
	else
		*result = bracket->low + (int64_t)bracket->width;
	return index < bracket->at_low + bracket->members.count + bracket->at_high;
}

/* False if a bracket misses its value. It leaves them wide open, for another try. */
static bool select_within(const struct samples *const *sets, size_t set_count, uint64_t total,
			  struct bracket *brackets, const uint64_t *indexes, int64_t *results)
{
	bool found = true;

	for (size_t set = 0; set < set_count; set++)
		gather(sets[set], brackets);
	for (size_t t = 0; t < PERCENTILE_COUNT; t++) {
		found &= select_from(&brackets[t], indexes[t] - (total - brackets[t].reached),
				     &results[t]);
		free(brackets[t].members.items);
		brackets[t] = EVERY_VALUE;
	}
	return found;
}

bool samples_percentiles(const struct samples *const *sets, size_t set_count, uint64_t total,
			 const uint32_t millionths[PERCENTILE_COUNT],
			 int64_t results[PERCENTILE_COUNT])
{
	struct bracket brackets[PERCENTILE_COUNT] = { EVERY_VALUE, EVERY_VALUE, EVERY_VALUE };
	uint64_t indexes[PERCENTILE_COUNT];

	for (size_t t = 0; t < PERCENTILE_COUNT; t++)
		indexes[t] = nearest_rank(total, millionths[t]) - 1;
	for (size_t set = 0; set < set_count; set++) {
		if (sets[set]->buckets) {
			estimate(sets, set_count, indexes, results);
			return false;
		}
	}
	if (total >= FEW_VALUES)
		guess_brackets(sets, set_count, total, indexes, brackets);
	if (!select_within(sets, set_count, total, brackets, indexes, results))
		select_within(sets, set_count, total, brackets, indexes, results);
	return true;
}
