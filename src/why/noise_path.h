/* The parts of a latency tracer's sample, from the noise that the tracer logged on its CPU. */
#pragma once

#include "why/delays.h"
#include "why/parts.h"

/* Gives parts that tile the sample, oldest first. */
void noise_path_walk(const struct history *history, const struct delay *sample,
		     struct part_taker *taker);
/* The last clue of that type within the sample, or just after it. False if there is none. */
bool noise_clue_of(const struct history *history, const struct delay *sample, enum noise_type type,
		   struct segment *clue);
