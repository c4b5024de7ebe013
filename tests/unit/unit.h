/* cmocka, with the headers that it needs before it. */
#pragma once

#include "base/map.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The same numbers on every run. */
static inline uint64_t next_random(uint64_t *state)
{
	return hash_u64(hash_u64(++*state));
}
