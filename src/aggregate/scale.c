#include "aggregate/scale.h"

/*
 * unit x ratio^k is kept exactly, as a whole part and digits of fraction in base RATIO_DENOMINATOR.
 * A float would put 1000 x 1.33 a hair above 1330, and the edge at 1331.
 */
struct power {
	wide_uint whole;
	ARRAY(uint32_t) fraction; /* most significant first */
};

static bool multiply(struct power *power, uint64_t ratio)
{
	uint64_t carry = 0;
	bool inexact = false;

	ARRAY_PUSH(&power->fraction, 0);
	for (size_t i = power->fraction.count - 1; i > 0; i--) {
		carry += power->fraction.items[i - 1] * ratio;
		power->fraction.items[i] = (uint32_t)(carry % RATIO_DENOMINATOR);
		inexact |= power->fraction.items[i] != 0;
		carry /= RATIO_DENOMINATOR;
	}
	wide_uint whole = power->whole * ratio + carry;
	power->fraction.items[0] = (uint32_t)(whole % RATIO_DENOMINATOR);
	power->whole = whole / RATIO_DENOMINATOR;
	return inexact || power->fraction.items[0];
}

void log_scale_init(struct log_scale *scale, int64_t unit_ns, int64_t ratio)
{
	struct power power = { .whole = (wide_uint)unit_ns };
	uint32_t bucket = 0;

	*scale = (struct log_scale){ 0 };
	ARRAY_PUSH(&scale->edges, 0);
	ARRAY_PUSH(&scale->edges, unit_ns);
	while (scale->edges.items[scale->edges.count - 1] <= TIME_LIMIT) {
		bool inexact = multiply(&power, (uint64_t)ratio);
		int64_t edge = (int64_t)MIN(power.whole + inexact, INT64_MAX);

		if (edge > scale->edges.items[scale->edges.count - 1])
			ARRAY_PUSH(&scale->edges, edge);
	}
	free(power.fraction.items);
	for (unsigned bits = 1; bits < 63; bits++) {
		while (scale->edges.items[bucket + 1] <= INT64_C(1) << (bits - 1))
			bucket++;
		scale->first_by_bits[bits] = bucket;
	}
}

struct linear_scale linear_scale_of(int64_t low_ns, int64_t high_ns, uint32_t buckets)
{
	return (struct linear_scale){ low_ns, high_ns,
				      (uint32_t)MAX(MIN(high_ns - low_ns, (int64_t)buckets), 1) };
}

uint32_t linear_scale_bucket(const struct linear_scale *scale, int64_t value)
{
	if (value >= scale->high_ns)
		return scale->buckets - 1;
	return (uint32_t)((wide_int)MAX(value - scale->low_ns, 0) * scale->buckets /
			  MAX(scale->high_ns - scale->low_ns, 1));
}

int64_t linear_scale_edge(const struct linear_scale *scale, uint32_t bucket)
{
	wide_int scaled = (wide_int)(scale->high_ns - scale->low_ns) * bucket;

	return scale->low_ns + (int64_t)((scaled + scale->buckets - 1) / scale->buckets);
}
