#include "base/workers.h"
#include "unit.h"

#include <sched.h>

#define WORKERS 4

static void note_cpus(void *owner, unsigned worker)
{
	sched_getaffinity(0, sizeof(cpu_set_t), (cpu_set_t *)owner + worker);
}

static void assert_workers_have(const cpu_set_t *expected)
{
	cpu_set_t found[WORKERS] = { 0 };

	workers_share(WORKERS, note_cpus, found);
	for (size_t i = 0; i < WORKERS; i++)
		assert_true(CPU_EQUAL(&found[i], expected));
}

static void workers_have_the_affinity_of_their_caller(void **state)
{
	cpu_set_t all;
	cpu_set_t one;

	(void)state;
	assert_int_equal(sched_getaffinity(0, sizeof(all), &all), 0);
	assert_workers_have(&all);
	CPU_ZERO(&one);
	CPU_SET((size_t)sched_getcpu(), &one);
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
	assert_workers_have(&one);
}

RUN_TESTS(cmocka_unit_test(workers_have_the_affinity_of_their_caller))
