#include "aggregate/blame.h"

static void blame_reset(struct analysis *analysis)
{
	blame_clear((struct blame *)analysis);
}

static void blame_add(struct analysis *analysis, const struct interval *interval,
		      struct route route)
{
	struct blame *blame = (struct blame *)analysis;

	ledger_add(&blame->ledger, blame->groups.selection, groups_find(&blame->groups, interval),
		   interval, route);
}

static void blame_flush(struct analysis *analysis)
{
	struct blame *blame = (struct blame *)analysis;

	ledger_flush(&blame->ledger, blame->groups.selection->model);
}

void blame_init(struct blame *blame, const struct selection *selection, unsigned by)
{
	*blame = (struct blame){ .analysis = { .wants_holders = true,
					       .reset = blame_reset,
					       .add = blame_add,
					       .flush = blame_flush } };
	groups_init(&blame->groups, selection, by);
}

void blame_clear(struct blame *blame)
{
	groups_clear(&blame->groups);
	ledger_clear(&blame->ledger);
}
