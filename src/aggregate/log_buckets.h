/* Buckets of durations that double in width with each octave. An octave has 1 << `bits`. */
#pragma once

#include "base/alloc.h"

#include <stdint.h>

static inline unsigned log_bucket(int64_t value, unsigned bits)
{
	unsigned shift = 63 - bits - (unsigned)__builtin_clzll((uint64_t)value | 1U << bits);

	return (shift << bits) + (unsigned)(value >> shift);
}

static inline int64_t log_bucket_width(unsigned bucket, unsigned bits)
{
	return INT64_C(1) << (MAX(bucket >> bits, 1) - 1);
}

static inline int64_t log_bucket_low(unsigned bucket, unsigned bits)
{
	return (bucket - ((MAX(bucket >> bits, 1) - 1) << bits)) * log_bucket_width(bucket, bits);
}
