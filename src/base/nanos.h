/* Time as integer nanoseconds. No float ever holds one. */
#pragma once

#include "base/span.h"

#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

#define TIME_NONE INT64_MIN
/* Times lie from 0 to this (the year 2116), so that their differences cannot overflow. */
#define TIME_LIMIT (INT64_MAX / 2)

__extension__ typedef __int128 wide_int;
__extension__ typedef unsigned __int128 wide_uint;

/* Only a damaged trace could reach the limit. */
static inline int64_t add_saturating(int64_t sum, int64_t more)
{
	return __builtin_add_overflow(sum, more, &sum) ? INT64_MAX : sum;
}

static inline int64_t time_clamped(wide_int time_ns)
{
	if (time_ns < 0)
		return 0;
	return time_ns > TIME_LIMIT ? TIME_LIMIT : (int64_t)time_ns;
}

int64_t nanos_of_clock(clockid_t clock);
/* Nanoseconds in "ns", "us", "µs", "ms", "s", "m" or "h"; 0 for anything else. */
int64_t nanos_of_unit(struct span unit);
/* A decimal such as "1.25" in the given unit, rounded to a nanosecond. */
bool nanos_parse_decimal(struct span text, int64_t unit_ns, int64_t *ns);
/* A decimal with its unit, such as "250us" or "1.5 s". */
bool nanos_parse_duration(struct span text, int64_t *ns);
