#include "aggregate/assertion.h"

#include "aggregate/percentiles.h"

static bool take_measure(struct assertion *assertion, struct span word)
{
	static const char *const names[] = {
		[MEASURE_COUNT] = "count", [MEASURE_TOTAL] = "total", [MEASURE_MIN] = "min",
		[MEASURE_AVG] = "avg",	   [MEASURE_MAX] = "max",     [MEASURE_STDEV] = "stdev",
	};
	int64_t millionths;

	if (span_ends(word, "_ns"))
		word.end -= strlen("_ns");
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		assertion->measure = (enum measure)i;
		if (names[i] && span_equals(word, names[i]))
			return true;
	}
	assertion->measure = MEASURE_PERCENTILE;
	if (span_equals(word, "p999")) /* as stats calls it */
		word = span_of("p99.9");
	if (!span_take(&word, "p") || !nanos_parse_decimal(word, MILLION / 100, &millionths) ||
	    millionths <= 0 || millionths > MILLION)
		return false;
	assertion->millionths = (uint32_t)millionths;
	if (millionths == MILLION)
		assertion->measure = MEASURE_MAX;
	return true;
}

bool assertion_parse(struct assertion *assertion, const char *text, struct error *err)
{
	const char *sign = text + strcspn(text, "<>");
	struct span limit = span_of(sign + (*sign != '\0'));

	*assertion = (struct assertion){ text, .is_upper = *sign == '<',
					 .allows_equal = span_take(&limit, "=") };
	limit = span_trimmed(limit);
	if (!*sign)
		return error_set(
			err, "needs <, <=, > or >=, in quotes for the shell, as in 'p99<200us'");
	if (!take_measure(assertion, span_trimmed((struct span){ text, sign })))
		return error_set(err, "must start with count, total, min, avg, max, stdev, or a "
				      "percentile such as p99.9");
	if (span_ends(limit, "x")) {
		limit.end--;
		assertion->limit = TIME_NONE;
		return (nanos_parse_decimal(limit, MILLION, &assertion->ratio) &&
			assertion->ratio > 0) ||
		       error_set(err, "needs a ratio above 0, as in 'p99<1.2x'");
	}
	if (assertion->measure == MEASURE_COUNT)
		return (span_take_int(&limit, &assertion->limit) && span_is_empty(limit) &&
			assertion->limit >= 0) ||
		       error_set(err, "needs a whole number for a count");
	return nanos_parse_duration(limit, &assertion->limit) ||
	       error_set(err, "needs a duration with its unit, as in 'max<1ms'");
}

struct assertion assertion_for_baseline(const struct assertion *assertion, int64_t figure)
{
	struct assertion own = *assertion;
	wide_int scaled = (wide_int)figure * assertion->ratio;
	/* Figures are whole numbers, so rounding this way changes no result. */
	bool rounds_up = assertion->is_upper != assertion->allows_equal;

	if (assertion->ratio && figure != TIME_NONE)
		own.limit = time_clamped((scaled + (rounds_up ? MILLION - 1 : 0)) / MILLION);
	return own;
}
