/* The names that are nearest to one that matched nothing. */
#pragma once

#include <stddef.h>

#define SUGGESTION_LIMIT 5

/* Zeroed but for `wanted`, it is empty. The nearest come first. */
struct suggestions {
	const char *wanted;
	const char *names[SUGGESTION_LIMIT];
	unsigned distances[SUGGESTION_LIMIT];
	size_t count;
};

/* Keeps the name, which must outlive the suggestions, if it is among the nearest. */
void suggestions_offer(struct suggestions *suggestions, const char *name);
