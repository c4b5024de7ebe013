#include "aggregate/main_holder.h"

#define BLOCK_THREADS 32
/* The totals of a shorter wait are not worth keeping. */
#define LONG_WAIT_SLICES 128

static inline void add_time(struct holder_totals *totals, actor holder, int64_t held_ns)
{
	if (actor_kind(holder) != ACTOR_THREAD) {
		struct share *share = KEYED_FIND_OR_ADD(&totals->others, holder);

		*share = (struct share){ 0, holder, share->held_ns + held_ns };
		return;
	}
	uint32_t number = actor_id(holder) / BLOCK_THREADS;
	struct holder_block *block = &totals->blocks.items[number];
	totals->threads_ns.items[actor_id(holder)] += held_ns;
	if (!block->is_live)
		ARRAY_PUSH(&totals->live, number);
	block->is_live = block->has_changed = true;
}

static void add_slices(struct holder_totals *totals, const struct slice *slices, size_t first,
		       size_t end, int64_t sign)
{
	for (size_t i = first; i < end; i++)
		add_time(totals, slices[i].holder,
			 sign * (slices[i + 1].start_ns - slices[i].start_ns));
}

static void make_room(struct holder_totals *totals, const struct model *model)
{
	ARRAY_EXTEND(&totals->blocks, (size_t)model_threads(model)->limit / BLOCK_THREADS + 1);
	ARRAY_EXTEND(&totals->threads_ns, totals->blocks.count * BLOCK_THREADS);
}

static void empty(struct holder_totals *totals)
{
	foreach (number, &totals->live) {
		memset(&totals->threads_ns.items[(size_t)*number * BLOCK_THREADS], 0,
		       BLOCK_THREADS * sizeof(int64_t));
		totals->blocks.items[*number].is_live = false;
	}
	foreach (share, &totals->others)
		share->held_ns = 0;
	totals->live.count = totals->first = totals->end = 0;
}

static void keep_larger(struct share *largest, struct share share, const struct model *model)
{
	if (share.held_ns >= largest->held_ns && share.held_ns &&
	    shares_compare(&share, largest, model_info(model)->names) < 0)
		*largest = share;
}

static struct share largest_of(struct holder_totals *totals, const struct model *model)
{
	const int64_t *threads_ns = totals->threads_ns.items;
	struct share largest = { 0 };

	foreach (number, &totals->live) {
		struct holder_block *block = &totals->blocks.items[*number];
		const uint32_t first = *number * BLOCK_THREADS;

		if (block->has_changed)
			block->largest = first;
		for (uint32_t id = first; block->has_changed && id < first + BLOCK_THREADS; id++)
			block->largest =
				threads_ns[id] > threads_ns[block->largest] ? id : block->largest;
		block->has_changed = false;
		keep_larger(&largest,
			    (struct share){ 0, actor_of(ACTOR_THREAD, block->largest),
					    threads_ns[block->largest] },
			    model);
	}
	foreach (share, &totals->others)
		keep_larger(&largest, *share, model);
	return largest;
}

/* A part of a wait, in a log that is not empty. */
struct logged_leg {
	const struct slice *slices;
	int64_t start_ns;
	int64_t end_ns;
	size_t first; /* the slices that hold those times */
	size_t last;
};

static struct logged_leg find_leg(const struct slice_log *log, int64_t start_ns, int64_t end_ns)
{
	return (struct logged_leg){ log->items, start_ns, end_ns, slice_log_find(log, start_ns),
				    slice_log_find(log, end_ns) };
}

/* What the leg differs by from the whole slices from its first up to its last. */
static void add_ends(struct holder_totals *totals, const struct logged_leg *leg, int64_t sign)
{
	const struct slice *first = &leg->slices[leg->first];
	const struct slice *last = &leg->slices[leg->last];

	add_time(totals, first->holder, sign * (first->start_ns - leg->start_ns));
	add_time(totals, last->holder, sign * (leg->end_ns - last->start_ns));
}

static size_t distance(size_t a, size_t b)
{
	return a > b ? a - b : b - a;
}

static struct share slide_to(struct holder_totals *totals, const struct selection *selection,
			     const struct logged_leg *leg)
{
	const uint64_t edition = model_holders(selection->model)->edition;

	make_room(totals, selection->model);
	if (totals->edition != edition || totals->trace != selection->trace ||
	    distance(totals->first, leg->first) + distance(totals->end, leg->last) >=
		    leg->last - leg->first) {
		empty(totals);
		totals->first = totals->end = leg->first;
	}
	add_slices(totals, leg->slices, totals->first, leg->first, -1);
	add_slices(totals, leg->slices, leg->first, totals->first, 1);
	add_slices(totals, leg->slices, totals->end, leg->last, 1);
	add_slices(totals, leg->slices, leg->last, totals->end, -1);
	totals->first = leg->first;
	totals->end = leg->last;
	totals->edition = edition;
	totals->trace = selection->trace;
	add_ends(totals, leg, 1);
	struct share largest = largest_of(totals, selection->model);
	add_ends(totals, leg, -1);
	return largest;
}

struct share main_holder_find(struct holder_finder *finder, const struct selection *selection,
			      const struct interval *interval, struct route route)
{
	const struct model *model = selection->model;
	struct holder_totals *totals = &finder->afresh;
	int64_t start_ns = interval->start_ns;

	make_room(totals, model);
	empty(totals);
	if (kind_is_in(interval->kind, KINDS_OF_ROUNDS)) {
		ledger_add(&finder->of_round, selection, 0, interval, (struct route){ 0 });
		foreach (share, &finder->of_round.shares)
			add_time(totals, share->holder, share->held_ns);
		ledger_clear(&finder->of_round);
	}
	for (size_t i = 0; i < route.count; start_ns = route.legs[i++].end_ns) {
		const uint16_t cpu = route.legs[i].cpu;
		const struct slice_log *log = &model_holders(model)->cpus[cpu];

		if (!log->count) {
			add_time(totals, ACTOR_NONE, route.legs[i].end_ns - start_ns);
			continue;
		}
		struct logged_leg leg = find_leg(log, start_ns, route.legs[i].end_ns);
		if (route.count == 1 &&
		    leg.last - leg.first >= LONG_WAIT_SLICES + totals->blocks.count) {
			ARRAY_EXTEND(&finder->cpus, (size_t)cpu + 1);
			return slide_to(&finder->cpus.items[cpu], selection, &leg);
		}
		add_slices(totals, leg.slices, leg.first, leg.last, 1);
		add_ends(totals, &leg, 1);
	}
	return largest_of(totals, model);
}

static void totals_clear(struct holder_totals *totals)
{
	free(totals->threads_ns.items);
	free(totals->blocks.items);
	free(totals->live.items);
	KEYED_CLEAR(&totals->others);
}

void holder_finder_clear(struct holder_finder *finder)
{
	totals_clear(&finder->afresh);
	foreach (totals, &finder->cpus)
		totals_clear(totals);
	free(finder->cpus.items);
	*finder = (struct holder_finder){ 0 };
}
