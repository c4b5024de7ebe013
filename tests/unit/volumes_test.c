#include "aggregate/volumes.h"
#include "unit.h"

#define WINDOW_NS 1000
#define LAST_NS 200000

/* It keeps the end of each interval. */
struct ends {
	struct analysis analysis;
	ARRAY(int64_t) ns;
};

static void add_end(struct analysis *analysis, const struct interval *interval, struct route route)
{
	(void)route;
	ARRAY_PUSH(&((struct ends *)analysis)->ns, interval->end_ns);
}

static void init_ends(void *ends, const void *owner)
{
	(void)owner;
	((struct ends *)ends)->analysis.add = add_end;
}

static void move_ends(void *ends, struct shelf *shelf)
{
	SHELF_MOVE(shelf, &((struct ends *)ends)->ns);
}

static void clear_ends(void *ends)
{
	free(((struct ends *)ends)->ns.items);
}

/* An interval ends at each time up to LAST_NS, and then one more comes. Gives the number of runs.
 */
static unsigned run_with_straggler(int64_t straggler_ns, size_t *volume_count)
{
	static const struct volume_type type = { sizeof(struct ends), init_ends, NULL, move_ends,
						 clear_ends };
	const struct selection selection = { .query = &(struct query){ .every_ns = WINDOW_NS } };
	int64_t earlier_window = -1;
	const struct ends *ends;
	SCOPED(volumes) volumes;
	unsigned runs = 0;
	size_t count = 0;

	volumes_init(&volumes, &selection, &type, NULL);
	do {
		struct analysis *analysis = volumes_analysis(&volumes);

		for (int64_t ns = 0; ns <= LAST_NS; ns++)
			analysis->add(
				analysis,
				&(struct interval){ .end_ns = ns < LAST_NS ? ns : straggler_ns },
				(struct route){ 0 });
		runs++;
	} while (!volumes_finish(&volumes));
	for (*volume_count = 0; (ends = volumes_at(&volumes, *volume_count)); ++*volume_count) {
		int64_t last_window = earlier_window;

		foreach (ns, &ends->ns) {
			assert_true(*ns / WINDOW_NS > earlier_window);
			last_window = MAX(last_window, *ns / WINDOW_NS);
		}
		earlier_window = last_window;
		count += ends->ns.count;
	}
	assert_int_equal(count, LAST_NS + 1);
	return runs;
}

static void a_somewhat_late_interval_joins_the_volume_of_its_window(void **state)
{
	size_t volumes;

	(void)state;
	assert_int_equal(run_with_straggler(LAST_NS - 30000, &volumes), 1);
	assert_true(volumes > 2);
}

static void one_for_a_shelved_volume_makes_the_run_start_over(void **state)
{
	size_t volumes;

	(void)state;
	assert_int_equal(run_with_straggler(5, &volumes), 2);
	assert_int_equal(volumes, 1);
}

RUN_TESTS(cmocka_unit_test(a_somewhat_late_interval_joins_the_volume_of_its_window),
	  cmocka_unit_test(one_for_a_shelved_volume_makes_the_run_start_over))
