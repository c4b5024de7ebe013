#include "event/reorder.h"
#include "unit.h"

#define BATCH 7000
#define BATCHES 60

/* Gives how many it took. Each event's tid is its place in the input. */
static size_t check_taken(struct reorder *reorder, bool drain, struct event *last)
{
	struct event *events;
	size_t total = 0;

	for (size_t count; (count = reorder_take(reorder, drain ? 0 : REORDER_WINDOW, &events));
	     total += count) {
		for (size_t i = 0; i < count; *last = events[i++])
			assert_true(
				events[i].time_ns > last->time_ns ||
				(events[i].time_ns == last->time_ns && events[i].tid > last->tid));
	}
	return total;
}

static void overlapping_batches_come_out_in_stable_order(void **state)
{
	static struct event batch[BATCH];
	struct reorder *reorder = reorder_new();
	struct event last = { .time_ns = -1 };
	uint64_t random = 0;
	size_t taken = 0;

	(void)state;
	for (int32_t place = 0; place < BATCH * BATCHES; place++) {
		batch[place % BATCH] = (struct event){
			.time_ns = place / 8 + (int64_t)(next_random(&random) % 5000), .tid = place
		};
		if (place % BATCH < BATCH - 1)
			continue;
		events_sort(batch, BATCH);
		reorder_add(reorder, batch, BATCH);
		taken += check_taken(reorder, false, &last);
	}
	assert_int_equal(taken, BATCH * BATCHES - REORDER_WINDOW);
	assert_int_equal(check_taken(reorder, true, &last), REORDER_WINDOW);
	reorder_free(reorder);
}

RUN_TESTS(cmocka_unit_test(overlapping_batches_come_out_in_stable_order))
