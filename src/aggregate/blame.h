/* Who held the CPU during each group's waits. */
#pragma once

#include "aggregate/ledger.h"
#include "query/groups.h"

struct blame {
	struct analysis analysis;
	struct groups groups;
	struct ledger ledger; /* an account for each group */
};

void blame_init(struct blame *blame, const struct selection *selection, unsigned by);
void blame_clear(struct blame *blame);
