#include "aggregate/percentiles.h"
#include "unit.h"

#define COUNT 50000

static int compare(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void condensed_percentiles_are_within_half_a_percent(void **state)
{
	static const size_t ranks[PERCENTILE_COUNT] = { 25000, 49500, 49950 };
	static int64_t values[COUNT];
	uint64_t random = 0;

	(void)state;
	for (unsigned bits = 4; bits < 62; bits += 3) {
		struct samples halves[2] = { 0 };
		const struct samples *sets[] = { &halves[0], &halves[1] };
		int64_t results[PERCENTILE_COUNT];

		for (size_t i = 0; i < COUNT; i++) {
			values[i] = (int64_t)(next_random(&random) >> (64 - bits) >> i % 4);
			samples_add(&halves[i % 2], values[i]);
			if (i == COUNT / 2)
				samples_condense(&halves[0]);
		}
		qsort(values, COUNT, sizeof(*values), compare);
		assert_false(samples_percentiles(sets, 2, COUNT, USUAL_PERCENTILES, results));
		for (size_t i = 0; i < PERCENTILE_COUNT; i++) {
			int64_t exact = values[ranks[i] - 1];

			assert_in_range(results[i], exact - exact / 200, exact + exact / 200);
		}
		samples_clear(&halves[0]);
		samples_clear(&halves[1]);
	}
}

static void exact_percentiles_are_those_of_a_sort(void **state)
{
	static int64_t values[COUNT];
	uint64_t random = 0;

	(void)state;
	for (size_t count = 1; count <= COUNT; count += count / 8 + 1) {
		struct samples thirds[3] = { 0 };
		const struct samples *sets[] = { &thirds[0], &thirds[1], &thirds[2] };
		int64_t results[PERCENTILE_COUNT];

		/* From two values that repeat to nearly all distinct. */
		for (size_t i = 0; i < count; i++) {
			values[i] = (int64_t)(next_random(&random) >> (63 - count % 40));
			samples_add(&thirds[i % 5 ? 2 : 0], values[i]);
		}
		qsort(values, count, sizeof(*values), compare);
		assert_true(samples_percentiles(sets, 3, count, USUAL_PERCENTILES, results));
		assert_int_equal(results[P50], values[(count + 1) / 2 - 1]);
		assert_int_equal(results[P99], values[count - count / 100 - 1]);
		assert_int_equal(results[P999], values[count - count / 1000 - 1]);
		samples_clear(&thirds[0]);
		samples_clear(&thirds[2]);
	}
}

RUN_TESTS(cmocka_unit_test(exact_percentiles_are_those_of_a_sort),
	  cmocka_unit_test(condensed_percentiles_are_within_half_a_percent))
