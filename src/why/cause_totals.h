/* An analysis that adds up the chosen waits by group, cause and culprit. */
#pragma once

#include "query/groups.h"
#include "why/parts.h"

struct cause_total {
	int64_t total_ns;
	uint32_t group;
	actor by;
	const struct cause *cause;
};

struct cause_totals {
	struct groups groups;
	KEYED_ARRAY(struct cause_total) totals; /* see cause_totals_next() */
	struct cause_adder *adder;
};

void cause_totals_add(struct cause_totals *totals, struct cause_total more);
/* Runs the selection. Clear the totals whether or not it succeeds. */
bool cause_totals_run(struct cause_totals *totals, struct selection *selection, unsigned by,
		      struct error *err);
/* Makes the groups and totals those of the next windows of --every, or else of all groups. False at
 * the end.
 */
bool cause_totals_next(struct cause_totals *totals);
/* False if a temporary file has failed. */
bool cause_totals_check(const struct cause_totals *totals, struct error *err);
void cause_totals_clear(struct cause_totals *totals);
