#include "why/round_causes.h"

#include "why/findings.h"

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

/* An interval does not say where a frame was handed over, or that a tracer has measured it. */
static struct delay delay_of_interval(const struct rounds *rounds, const struct interval *interval)
{
	enum round_track track = interval->kind == KIND_FRAME ? TRACK_OF_FRAMES : TRACK_OF_ROUNDS;
	struct round_cursor at = { interval->thread, track, interval->end_ns - 1 };

	if (track == TRACK_OF_FRAMES || rounds->baselines.items[interval->thread].sample)
		while (rounds_next(rounds, &at, -1) && at.round.end_ns <= interval->end_ns)
			if (at.round.start_ns == interval->start_ns)
				return delay_of_round(rounds, &at.round);
	return (struct delay){ interval->start_ns, interval->end_ns, .thread = interval->thread };
}

static void add_round(struct analysis *analysis, const struct interval *round, struct route route)
{
	struct cause_totals *totals = &((struct round_causes *)analysis)->found;
	struct round_adder adder = { { add_part }, totals, groups_find(&totals->groups, round) };
	const struct rounds *rounds = totals->groups.selection->rounds;
	struct delay delay = delay_of_interval(rounds, round);

	(void)route;
	path_walk(&rounds->history, &delay, PATH_OF_ROUND, &adder.taker);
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
