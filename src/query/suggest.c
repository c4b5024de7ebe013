#include "query/suggest.h"

#include "base/alloc.h"

#include <ctype.h>

#define COMPARED_LENGTH 64
#define TOO_FAR 1000U

/* Edits that turn `part` into some stretch of `whole`, ignoring case. A swap is one edit. */
static unsigned edits_within(const char *part, size_t part_length, const char *whole)
{
	unsigned rows[3][COMPARED_LENGTH + 1] = { { 0 } };
	size_t length = strnlen(whole, COMPARED_LENGTH);
	unsigned best = TOO_FAR;

	for (size_t i = 1; i <= part_length; i++) {
		const unsigned *before = rows[(i + 1) % 3];
		const unsigned *above = rows[(i + 2) % 3];
		unsigned *row = rows[i % 3];

		row[0] = (unsigned)i;
		for (size_t j = 1; j <= length; j++) {
			unsigned differs = tolower((unsigned char)part[i - 1]) !=
					   tolower((unsigned char)whole[j - 1]);

			row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + differs);
			if (i > 1 && j > 1 && part[i - 1] == whole[j - 2] &&
			    part[i - 2] == whole[j - 1])
				row[j] = MIN(row[j], before[j - 2] + 1);
		}
	}
	for (size_t j = 0; j <= length; j++)
		best = MIN(best, rows[part_length % 3][j]);
	return best;
}

static unsigned distance_of(const char *wanted, const char *name)
{
	size_t wanted_length = strnlen(wanted, COMPARED_LENGTH);
	size_t length = strnlen(name, COMPARED_LENGTH);
	unsigned edits = edits_within(wanted, wanted_length, name);

	/* The kernel cuts a long name short. */
	if (length >= 8 && length < wanted_length)
		edits = MIN(edits, edits_within(name, length, wanted));
	if (edits > MIN(wanted_length / 3, 3) || !length)
		return TOO_FAR;
	return edits * COMPARED_LENGTH +
	       (unsigned)(MAX(length, wanted_length) - MIN(length, wanted_length));
}

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
	unsigned distance = name ? distance_of(suggestions->wanted, name) : TOO_FAR;
	size_t at = 0;

	if (distance == TOO_FAR)
		return;
	for (; at < suggestions->count && suggestions->distances[at] <= distance; at++) {
		int order = strcmp(suggestions->names[at], name);

		if (!order)
			return;
		if (order > 0 && suggestions->distances[at] == distance)
			break;
	}
	if (at == SUGGESTION_LIMIT)
		return;
	suggestions->count = MIN(suggestions->count + 1, SUGGESTION_LIMIT);
	for (size_t i = suggestions->count - 1; i > at; i--) {
		suggestions->names[i] = suggestions->names[i - 1];
		suggestions->distances[i] = suggestions->distances[i - 1];
	}
	suggestions->names[at] = name;
	suggestions->distances[at] = distance;
}
