#include "why/round_causes.h"

#include "why/path.h"

struct round_adder {
	struct part_taker taker;
	struct cause_totals *totals;
	uint32_t group;
};

static void add_part(struct part_taker *taker, const struct part *part)
{
	struct round_adder *adder = (struct round_adder *)taker;

	cause_totals_add(adder->totals,
			 (struct cause_total){ part->end_ns - part->start_ns, adder->group,
					       part->by, part->cause });
}

static void add_round(struct analysis *analysis, const struct interval *round, struct route route)
{
	struct cause_totals *totals = &((struct round_causes *)analysis)->found;
	struct round_adder adder = { { add_part }, totals, groups_find(&totals->groups, round) };

	(void)route;
	path_walk(&totals->groups.selection->rounds->history,
		  &(struct delay){ round->start_ns, round->end_ns, .thread = round->thread },
		  PATH_OF_ROUND, &adder.taker);
}

static void init(void *volume, const void *owner)
{
	*(struct round_causes *)volume =
		(struct round_causes){ { .wants_holders = true, .add = add_round },
				       { *(const struct groups *)owner } };
}

static void move(void *volume, struct shelf *shelf)
{
	struct cause_totals *totals = &((struct round_causes *)volume)->found;

	SHELF_MOVE(shelf, &totals->groups.keys);
	SHELF_MOVE(shelf, &totals->totals);
}

static void clear(void *volume)
{
	struct cause_totals *totals = &((struct round_causes *)volume)->found;

	groups_clear(&totals->groups);
	KEYED_CLEAR(&totals->totals);
}

const struct volume_type round_causes_type = { sizeof(struct round_causes), init, NULL, move,
					       clear };
