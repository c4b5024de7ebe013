#include "base/sort.h"

#include "base/map.h"

#include <assert.h>
#include <stdbool.h>

#define DIGIT_BITS 11
#define DIGITS ((size_t)1 << DIGIT_BITS)
#define FEW 48

static void sort_few(int64_t *times, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		int64_t time = times[i];
		size_t place = i;

		for (; place && times[place - 1] > time; place--)
			times[place] = times[place - 1];
		times[place] = time;
	}
}

static void sort_by_digit(int64_t *to, const int64_t *from, size_t count, uint64_t least,
			  unsigned shift)
{
	size_t places[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		places[(((uint64_t)from[i] - least) >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[places[(((uint64_t)from[i] - least) >> shift) % DIGITS]++] = from[i];
}

void sort_times(int64_t *times, size_t count)
{
	int64_t least = INT64_MAX;
	int64_t most = INT64_MIN;
	bool is_sorted = true;
	int64_t *sides[2] = { times };
	unsigned pass = 0;

	if (count <= FEW) {
		sort_few(times, count);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		is_sorted &= times[i] >= most;
		least = MIN(least, times[i]);
		most = MAX(most, times[i]);
	}
	if (is_sorted)
		return;
	sides[1] = alloc_resize(NULL, count, sizeof(*times));
	for (uint64_t rest = (uint64_t)most - (uint64_t)least; rest; rest >>= DIGIT_BITS, pass++)
		sort_by_digit(sides[!(pass % 2)], sides[pass % 2], count, (uint64_t)least,
			      pass * DIGIT_BITS);
	if (pass % 2)
		memcpy(times, sides[1], count * sizeof(*times));
	free(sides[1]);
}

/* Moves the values up to the limit, and counts them. A branch would often be mispredicted. */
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

int64_t select_value(int64_t *values, size_t count, size_t index)
{
	uint64_t random = count;

	assert(index < count && values);
	while (count > 1) {
		int64_t pivot =
			values[(size_t)((wide_uint)(random = hash_u64(random + 1)) * count >> 64)];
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
