/* Splits a thread's time in one state into parts, by who held the CPU, and finds their causes. */
#pragma once

#include "why/causes/list.h"

struct part_taker {
	void (*take)(struct part_taker *taker, const struct part *part);
};

/*
 * `whole` lies within the evidence's segment. Only its times, thread, depth, priorities and
 * `unsure_waker` pass to the parts.
 */
void parts_split(const struct evidence *evidence, enum part_activity activity,
		 const struct part *whole, struct part_taker *taker);
