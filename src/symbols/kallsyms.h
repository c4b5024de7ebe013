/*
 * The text of a kallsyms. The kernel lists its own symbols by address, and few of them are ever
 * looked up, so those lines are searched where they stand.
 */
#pragma once

#include "base/text.h"

struct kernel_symbol {
	uint64_t address;
	struct span name;
};

/* Zeroed is empty. */
struct kallsyms {
	struct text text;
	uint64_t distance; /* by which the kernel was moved, which leaves out the modules */
	const char *sorted_end;
	/* Every few sorted lines, the first symbol at an address. */
	ARRAY(struct kallsyms_mark {
		uint64_t address; /* as listed */
		const char *line;
	})
	marks;
};

/* Takes lines until one has a symbol. False at their end. */
bool kallsyms_next(struct span *lines, uint64_t distance, struct kernel_symbol *symbol);
/* Of the first symbol of that name, or 0. The name may be NULL. */
uint64_t kallsyms_address(const struct kallsyms *kallsyms, const char *name);
/* Makes the text searchable as far as it is sorted, and gives the lines after that. */
struct span kallsyms_index(struct kallsyms *kallsyms);
/* The first of the sorted symbols that are nearest at or below the address. Zeroed is none. */
struct kernel_symbol kallsyms_find(const struct kallsyms *kallsyms, uint64_t address);
void kallsyms_clear(struct kallsyms *kallsyms);
