/* Splits a thread's time in one state into parts, by who held the CPU, and finds their causes. */
#pragma once

#include "why/causes/list.h"

struct part_taker {
	void (*take)(struct part_taker *taker, const struct part *part);
};

/* Each splits `whole`, which lies within the evidence's segment and has its times, thread and depth
 * set. */
void parts_of_wait(const struct evidence *evidence, struct part whole, struct part_taker *taker);
void parts_of_late_timer(const struct evidence *evidence, struct part whole,
			 struct part_taker *taker);
void parts_of_run(const struct evidence *evidence, struct part whole, struct part_taker *taker);
