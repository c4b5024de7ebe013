/* A limit of check, such as p99<200us. */
#pragma once

#include "base/alloc.h"
#include "base/error.h"
#include "base/nanos.h"

enum measure {
	MEASURE_COUNT,
	MEASURE_TOTAL,
	MEASURE_MIN,
	MEASURE_AVG,
	MEASURE_MAX,
	MEASURE_STDEV,
	MEASURE_PERCENTILE
};

struct assertion {
	const char *text;
	enum measure measure;
	uint32_t millionths; /* of a percentile */
	bool is_upper;	     /* the figure must stay below the limit */
	bool allows_equal;
	int64_t limit; /* TIME_NONE for a ratio that has no figure to go by */
	int64_t ratio; /* to a baseline's figure, in millionths; or 0 */
};

struct assertions {
	ARRAY(struct assertion);
};

/* The text must outlive the assertion. */
bool assertion_parse(struct assertion *assertion, const char *text, struct error *err);

/* With the limit that its ratio gives for the baseline's figure, which may be TIME_NONE. */
struct assertion assertion_for_baseline(const struct assertion *assertion, int64_t figure);

static inline struct assertion assertion_of_deadline(int64_t deadline_ns)
{
	return (struct assertion){ "max<=deadline", MEASURE_MAX, 0, true, true, deadline_ns };
}

static inline bool assertion_allows(const struct assertion *assertion, int64_t figure)
{
	if (figure == assertion->limit)
		return assertion->allows_equal;
	return (figure < assertion->limit) == assertion->is_upper;
}
