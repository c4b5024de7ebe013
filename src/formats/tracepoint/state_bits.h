/* What the bits of prev_state mean, as sched_switch's own print format tells. */
#pragma once

#include "base/span.h"

struct state_bits {
	bool known;
	uint64_t preempted;
	char letters[16]; /* by bit; 0 where the format names none */
};

void state_bits_parse(struct state_bits *bits, struct span print_format);
/* An enum task_state. */
uint16_t state_bits_decode(const struct state_bits *bits, uint64_t raw);
