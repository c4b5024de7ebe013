/* Walks a copy of a user stack with libdw, by the call frame information of the mapped files. */
#pragma once

#include "base/cursor.h"
#include "symbols/stacks.h"

#define UNWIND_REGISTER_LIMIT 32

struct stack_copy {
	uint64_t registers[UNWIND_REGISTER_LIMIT]; /* by their numbers in DWARF */
	unsigned register_count;
	uint64_t pc;
	uint64_t sp;
	struct span bytes; /* from there up */
};

/* From the innermost frame out. */
struct address_list {
	size_t count;
	uint64_t items[STACK_DEPTH_LIMIT];
};

/* The registers that a walk needs, as a mask of perf's; 0 for a machine that is not known. */
uint64_t unwind_registers(const char *architecture);
/* Takes those of the mask, as a sample of perf's has them. False for such a machine. */
bool stack_copy_init(struct stack_copy *copy, const char *architecture, uint64_t mask,
		     struct cursor registers, struct cursor bytes);

struct unwinder;

/* For one thread. */
struct unwinder *unwinder_new(struct modules *modules);
void unwinder_free(struct unwinder *unwinder);
/* Gives the frames as far as they can be found, and at least the first. */
void unwinder_walk(struct unwinder *unwinder, struct user_address user,
		   const struct stack_copy *copy, struct address_list *addresses);
/* The same without the library, if a recent walk went through the same frames. */
bool unwinder_recall(struct unwinder *unwinder, uint32_t space, const struct stack_copy *copy,
		     struct address_list *addresses);
