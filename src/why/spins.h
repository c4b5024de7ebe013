/*
 * A thread that wants a mutex or an rwsem of the kernel's spins while the owner is on a CPU. No
 * event shows that for an rwsem, and none shows the owner. Samples can show both.
 */
#pragma once

#include "timeline/history.h"

struct spin {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t owner; /* likely; 0 if no spin was found */
};

/* The first one in that part of a run whose owner can be told. */
struct spin spin_find(const struct history *history, uint32_t thread, uint16_t cpu,
		      int64_t start_ns, int64_t end_ns);
