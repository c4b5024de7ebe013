/*
 * Behind a long queue, thousands of waits cover the same holders. Those that would be judged alike
 * are pooled, and each stretch of a CPU is judged once for all that wait through it.
 */
#pragma once

#include "why/parts.h"

#define WAIT_POOL_LIMIT 200000

struct pooled_wait {
	struct segment segment;
	uint32_t thread;
	uint32_t group;
	int16_t prio;
};

struct wait_pool {
	const struct history *history;
	/* It gets parts in no order, of which only the cause, the culprit and the times hold. */
	struct part_taker *taker;
	uint32_t group; /* of the part that it is given */
	int64_t weight; /* how many waits have that part */
	ARRAY(struct pooled_wait) waits;
};

/* Splits the whole segment, now or in a later call. */
void wait_pool_add(struct wait_pool *pool, const struct segment *wait, uint32_t thread,
		   uint32_t group);
/* Splits all that are left, and frees the pool's memory. */
void wait_pool_flush(struct wait_pool *pool);
