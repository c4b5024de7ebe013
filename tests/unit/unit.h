/* cmocka, with the headers that it needs before it. */
#pragma once

#include "base/map.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Defines main(), which runs each cmocka_unit_test() that is given. */
#define RUN_TESTS(...)                                             \
	int main(void)                                             \
	{                                                          \
		const struct CMUnitTest tests[] = { __VA_ARGS__ }; \
		return cmocka_run_group_tests(tests, NULL, NULL);  \
	}

/* The same numbers on every run. */
static inline uint64_t next_random(uint64_t *state)
{
	return hash_u64(hash_u64(++*state));
}
