/* Whether one set of durations clearly has more long ones than another. docs/compare.md states the
 * rules. */
#pragma once

#include "aggregate/block_hist.h"

/* Durations this many times as long as the others are spikes. */
#define SPIKE_RATIO 4

/* The greatest length that clearly more of `tails` reach than of `other`; or 0. */
int64_t excess_length(const struct tails *tails, const struct tails *other);
