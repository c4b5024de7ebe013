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
	KEYED_ARRAY(struct cause_total) totals;
};

/* Runs the selection. Clear the totals whether or not it succeeds. */
bool cause_totals_run(struct cause_totals *totals, struct selection *selection, unsigned by,
		      struct error *err);
void cause_totals_clear(struct cause_totals *totals);
