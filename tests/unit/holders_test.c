#include "model/holders.h"
#include "unit.h"

#define HOLDERS 5
#define SLICES 100000

static int64_t held_since(const struct slice_log *log, int64_t since_ns, actor holder)
{
	int64_t held_ns = 0;

	for (size_t i = slice_log_find(log, since_ns); i + 1 < log->count; i++)
		if (log->items[i].holder == holder)
			held_ns +=
				log->items[i + 1].start_ns - MAX(log->items[i].start_ns, since_ns);
	return held_ns;
}

static void a_starved_thread_does_not_keep_the_log_long(void **state)
{
	struct holders *holders = NEW(struct holders);
	int64_t pins[] = { 300001, 1234, 0 };
	int64_t before[2][HOLDERS];
	uint64_t random = 0;

	(void)state;
	for (int i = 0; i < SLICES; i++) {
		pins[2] += (int64_t)(next_random(&random) % 20);
		holders_set(holders, 0, pins[2], (actor)(next_random(&random) % HOLDERS));
	}
	for (actor holder = 0; holder < HOLDERS; holder++) {
		before[0][holder] = held_since(&holders->cpus[0], 1234, holder);
		before[1][holder] = held_since(&holders->cpus[0], 300001, holder);
	}
	holders_compact(holders, pins, COUNT_OF(pins), 0);
	assert_in_range(holders->cpus[0].count, 1, COUNT_OF(pins) * (HOLDERS + 1));
	for (actor holder = 0; holder < HOLDERS; holder++) {
		assert_int_equal(held_since(&holders->cpus[0], 1234, holder), before[0][holder]);
		assert_int_equal(held_since(&holders->cpus[0], 300001, holder), before[1][holder]);
	}
	holders_free(holders);
}

RUN_TESTS(cmocka_unit_test(a_starved_thread_does_not_keep_the_log_long))
