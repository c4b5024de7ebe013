#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sorts in ascending order, with a radix sort on the bits in which they differ. */
void sort_times(int64_t *times, size_t count);
/* The value that would be at `index` if they were sorted. Reorders them. */
int64_t select_value(int64_t *values, size_t count, size_t index);

/*
 * A binary search for the first `place` from `from` on at which `is_past` holds, or `end` if there
 * is none. It must hold at every later place too.
 */
#define FIRST_WHERE(place, from, end, is_past)                          \
	({                                                              \
		size_t low_ = (from);                                   \
		for (size_t high_ = (end); low_ < high_;) {             \
			const size_t place = low_ + (high_ - low_) / 2; \
			if (is_past)                                    \
				high_ = (place);                        \
			else                                            \
				low_ = (place) + 1;                     \
		}                                                       \
		low_;                                                   \
	})
