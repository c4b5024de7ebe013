#include "timeline/store.h"
#include "unit.h"

#define TRACKS 7
#define MEMORY ((size_t)3 << 20)

/* It takes about 15 bytes. */
static struct segment segment_at(uint64_t number)
{
	uint64_t bits = hash_u64(number + 1);

	return (struct segment){ (int64_t)number * 1000, (int64_t)(number * 1000 + bits % 999 + 1),
				 (int64_t)(bits >> 33), (uint32_t)bits };
}

static void check_all(struct store *store, uint64_t count)
{
	struct segment found;

	for (uint64_t number = 0; number < count; number++) {
		struct segment expected = segment_at(number);

		assert_true(store_find(store, 0, (uint32_t)(number % TRACKS), expected.start_ns,
				       &found));
		assert_memory_equal(&found, &expected, sizeof(found));
	}
}

static struct store *store_of(uint64_t count)
{
	struct store *store = store_new();

	store_allow_memory(store, MEMORY);
	for (uint64_t number = 0; number < count; number++) {
		struct segment segment = segment_at(number);

		store_add(store, 0, (uint32_t)(number % TRACKS), &segment);
	}
	return store;
}

static void segments_are_found_in_memory_and_in_the_file(void **state)
{
	(void)state;
	for (uint64_t count = 30; count < MEMORY / 5; count *= 5) {
		struct store *store = store_of(count);
		struct store *view = store_new_view(store);

		check_all(store, count);
		check_all(view, count);
		store_free(view);
		store_free(store);
	}
}

static void only_a_store_that_outgrows_its_memory_needs_a_file(void **state)
{
	struct error err;

	(void)state;
	setenv("TMPDIR", "/dev/null", true);
	struct store *small = store_of(MEMORY / 20);
	struct store *large = store_of(MEMORY / 10);
	assert_true(store_check(small, &err));
	assert_false(store_check(large, &err));
	store_free(small);
	store_free(large);
}

RUN_TESTS(cmocka_unit_test(segments_are_found_in_memory_and_in_the_file),
	  cmocka_unit_test(only_a_store_that_outgrows_its_memory_needs_a_file))
