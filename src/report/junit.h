/* The results of check as JUnit's XML, which CI servers show. */
#pragma once

#include "aggregate/checks.h"
#include "base/text.h"

/* Zeroed is empty. */
struct junit {
	struct text cases;
	size_t count;
	size_t failures;
	size_t errors; /* undecided cases, which must not pass for skipped ones */
};

void junit_add(struct junit *junit, const char *group, const char *name, enum result result,
	       const char *message);
/* Writes the document, and clears the rest. */
void junit_finish(struct junit *junit, struct text *explanation, struct text *out);
