/* Walks a copy of a user stack with libdw, by the call frame information of the mapped files. */
#pragma once

#include "symbols/stacks.h"

#define UNWIND_REGISTER_LIMIT 32

struct stack_copy {
	uint64_t registers[UNWIND_REGISTER_LIMIT]; /* by their numbers in DWARF */
	unsigned register_count;
	uint64_t pc;
	uint64_t sp;
	struct span bytes; /* from there up */
};

struct unwinder;

/* For one thread. */
struct unwinder *unwinder_new(struct stacks *stacks);
void unwinder_free(struct unwinder *unwinder);
/* Adds the frames as far as they can be found, and at least the first. */
void unwinder_walk(struct unwinder *unwinder, struct user_address user,
		   const struct stack_copy *copy, struct frame_list *frames);
