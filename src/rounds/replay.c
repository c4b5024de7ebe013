#include "rounds/rounds.h"

/* Each thread's next round, with the earliest end on top. */
struct heap {
	ARRAY(struct round_cursor);
};

static bool comes_first(const struct round_cursor *a, const struct round_cursor *b)
{
	return (COMPARE(a->round.end_ns, b->round.end_ns) ?:
			COMPARE(a->thread, b->thread)	  ?:
							    COMPARE(a->track, b->track)) < 0;
}

static void sift_down(struct heap *heap, size_t at)
{
	struct round_cursor moved = heap->items[at];

	for (size_t child = 2 * at + 1; child < heap->count; at = child, child = 2 * at + 1) {
		child += child + 1 < heap->count &&
			 comes_first(&heap->items[child + 1], &heap->items[child]);
		if (comes_first(&moved, &heap->items[child]))
			break;
		heap->items[at] = heap->items[child];
	}
	heap->items[at] = moved;
}

/* That of the sleep in which its thread waited for work. */
static stack_id stack_before(const struct history *history, const struct round *round)
{
	struct segment sleep;

	return round->thread < history->stacks.count &&
			       history_at(history, TRACK_STATES, round->thread, round->start_ns - 1,
					  &sleep) ?
		       history_stack(history, round->thread, &sleep) :
		       STACK_NONE;
}

/* Statistics exclude a round that the trace shows only in part, but it is a lower bound. */
static void deliver(const struct rounds *rounds, const struct round *round,
		    struct analysis *analysis)
{
	struct interval interval = rounds_interval(rounds, round);

	if (!kind_is_in(interval.kind, analysis->kinds))
		return;
	interval.context.stack = stack_before(&rounds->history, round);
	if (!(round->flags & ROUND_INCOMPLETE))
		analysis->add(analysis, &interval, (struct route){ 0 });
	else if (round_is_lower_bound(round))
		analysis->add_open(analysis, &interval, (struct route){ 0 });
	if ((round->flags & ROUND_CUT) && model_survey(rounds->history.model)->gaps.count)
		analysis->leave_out(analysis, &interval);
}

void rounds_replay(const struct rounds *rounds, struct analysis *analysis)
{
	AUTO_FREE struct heap heap = { 0 };

	for (uint32_t id = 1; id < rounds->baselines.count; id++) {
		for (size_t i = 0; i < COUNT_OF(whole_tracks); i++) {
			struct round_cursor cursor = { id, whole_tracks[i] };

			if (rounds_next(rounds, &cursor, -1))
				ARRAY_PUSH(&heap, cursor);
		}
	}
	for (size_t at = heap.count / 2; at--;)
		sift_down(&heap, at);
	while (heap.count && !analysis->done) {
		deliver(rounds, &heap.items->round, analysis);
		if (!rounds_next(rounds, heap.items, -1))
			*heap.items = heap.items[--heap.count];
		sift_down(&heap, 0);
	}
}

void rounds_replay_open(const struct rounds *rounds, struct analysis *analysis)
{
	int64_t end_ns = model_survey(rounds->history.model)->end_ns;

	for (uint32_t id = 1; id < rounds->baselines.count; id++)
		for (size_t i = 0; i < COUNT_OF(whole_tracks); i++)
			for (struct round_cursor at = { id, whole_tracks[i], end_ns - 1 };
			     rounds_next(rounds, &at, -1);)
				if (at.round.flags & ROUND_OPEN)
					deliver(rounds, &at.round, analysis);
}
