/* sched_switch's prev_state in one encoding: that of kernels since 4.20, with 0 for R. */
#pragma once

#include "base/span.h"

enum task_state {
	STATE_SLEEPING = 1,    /* S */
	STATE_BLOCKED = 2,     /* D */
	STATE_STOPPED = 4,     /* T */
	STATE_TRACED = 8,      /* t */
	STATE_DEAD = 16,       /* X */
	STATE_ZOMBIE = 32,     /* Z */
	STATE_PARKED = 64,     /* P */
	STATE_IDLE = 128,      /* I */
	STATE_PREEMPTED = 256, /* + */
	/* Without the kernel's version, PARKED may mean dead, and PREEMPTED may mean parked. */
	STATE_UNSURE = 512,
};

/* From letters such as "D|K" or "R+". Returns -1 for other text. */
int task_state_of_letters(struct span letters);
/* From a raw value of an unknown kernel. */
uint16_t task_state_of_number(uint64_t raw);
