#include "timeline/lane_queries.h"

#include "base/alloc.h"

struct lister {
	struct lane_walker walker;
	const struct grain *grain;
	struct piece_taker *taker;
	enum star_rule rule;
	struct fold held;
	struct stay lone; /* all that is held, if it has an end */
};

static bool is_exact(const struct grain *grain, int64_t start_ns, int64_t end_ns)
{
	for (size_t i = 0; i < grain->exact_count; i++)
		if (grain->exact[i].start_ns < end_ns && grain->exact[i].end_ns > start_ns)
			return true;
	return false;
}

static void release(struct lister *lister)
{
	if (lister->lone.end_ns)
		lister->taker->take(lister->taker, &lister->lone, NULL);
	else if (lister->held.count)
		lister->taker->take(lister->taker, NULL, &lister->held);
	lister->held = (struct fold){ 0 };
	lister->lone.end_ns = 0;
}

static void hold(struct lister *lister, const struct fold *fold, const struct stay *stay)
{
	if (lister->held.count && (fold->end_ns - lister->held.start_ns > lister->grain->step_ns ||
				   is_exact(lister->grain, lister->held.start_ns, fold->end_ns)))
		release(lister);
	lister->lone = stay && !lister->held.count ? *stay : (struct stay){ 0 };
	fold_add(&lister->held, fold, lister->rule);
}

static bool list_fold(struct lane_walker *walker, const struct fold *fold)
{
	struct lister *lister = (struct lister *)walker;

	if (fold->end_ns - fold->start_ns > lister->grain->step_ns || fold->count == 1 ||
	    is_exact(lister->grain, fold->start_ns, fold->end_ns))
		return false;
	hold(lister, fold, NULL);
	return true;
}

static void list_stay(struct lane_walker *walker, const struct stay *stay)
{
	struct lister *lister = (struct lister *)walker;
	struct fold fold = fold_of(stay, lister->rule);

	hold(lister, &fold, stay);
}

void lane_list_pieces(struct lanes *lanes, uint32_t lane, struct stretch stretch,
		      const struct grain *grain, struct piece_taker *taker)
{
	struct lister lister = { { stretch.start_ns, stretch.end_ns, .take_fold = list_fold,
				   .take_stay = list_stay },
				 grain,
				 taker,
				 lanes_rule(lanes, lane) };

	lanes_walk(lanes, lane, &lister.walker);
	release(&lister);
}

struct adder {
	struct lane_walker walker;
	enum star_rule rule;
	struct fold sum;
};

static bool add_fold(struct lane_walker *walker, const struct fold *fold)
{
	struct adder *adder = (struct adder *)walker;

	if (fold->start_ns < walker->start_ns || fold->end_ns > walker->end_ns)
		return false;
	fold_add(&adder->sum, fold, adder->rule);
	return true;
}

static void add_stay(struct lane_walker *walker, const struct stay *stay)
{
	struct stay clipped = *stay;
	struct fold fold;

	clipped.start_ns = MAX(stay->start_ns, walker->start_ns);
	clipped.end_ns = MIN(stay->end_ns, walker->end_ns);
	fold = fold_of(&clipped, ((struct adder *)walker)->rule);
	add_fold(walker, &fold);
}

struct fold lane_totals(struct lanes *lanes, uint32_t lane, struct stretch stretch)
{
	struct adder adder = { { stretch.start_ns, stretch.end_ns, .take_fold = add_fold,
				 .take_stay = add_stay },
			       lanes_rule(lanes, lane) };

	lanes_walk(lanes, lane, &adder.walker);
	return adder.sum;
}

struct finder {
	struct lane_walker walker;
	enum star_rule rule;
	int64_t limit_ns;
	struct stay found;
};

static bool open_every_fold(struct lane_walker *walker, const struct fold *fold)
{
	(void)walker;
	(void)fold;
	return false;
}

static void find_any(struct lane_walker *walker, const struct stay *stay)
{
	((struct finder *)walker)->found = *stay;
	walker->done = true;
}

static void find_active(struct lane_walker *walker, const struct stay *stay)
{
	if (stay->kind != SHADE_ASLEEP && stay->kind != SHADE_STOPPED)
		find_any(walker, stay);
}

int64_t lane_next_activity(struct lanes *lanes, uint32_t lane, int64_t time_ns)
{
	struct finder finder = { { time_ns, INT64_MAX, .take_fold = open_every_fold,
				   .take_stay = find_active } };

	lanes_walk(lanes, lane, &finder.walker);
	return finder.walker.done ? MAX(finder.found.start_ns, time_ns) : INT64_MAX;
}

static bool skip_short(struct lane_walker *walker, const struct fold *fold)
{
	return (int64_t)fold->star_length_ns < ((struct finder *)walker)->limit_ns;
}

static void find_long(struct lane_walker *walker, const struct stay *stay)
{
	struct fold fold = fold_of(stay, ((struct finder *)walker)->rule);

	if (stay->start_ns >= walker->start_ns && !skip_short(walker, &fold))
		find_any(walker, stay);
}

bool lane_find_long(struct lanes *lanes, uint32_t lane, struct stretch stretch, bool last,
		    int64_t limit_ns, struct stay *stay)
{
	struct finder finder = { { stretch.start_ns, stretch.end_ns, last, false, skip_short,
				   find_long },
				 lanes_rule(lanes, lane),
				 MAX(limit_ns, 1) };

	lanes_walk(lanes, lane, &finder.walker);
	*stay = finder.found;
	return finder.walker.done;
}

bool lane_stay_at(struct lanes *lanes, uint32_t lane, int64_t time_ns, struct stay *stay)
{
	struct finder finder = { { time_ns, time_ns + 1, .take_fold = open_every_fold,
				   .take_stay = find_any } };

	lanes_walk(lanes, lane, &finder.walker);
	*stay = finder.found;
	return finder.walker.done;
}
