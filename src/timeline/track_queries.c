#include "timeline/track_queries.h"

#include "base/alloc.h"

struct lister {
	struct track_walker walker;
	const struct grain *grain;
	struct piece_taker *taker;
	enum longest_rule rule;
	struct summary_node held;
	struct segment lone; /* all that is held, if it has an end */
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
	lister->held = (struct summary_node){ 0 };
	lister->lone.end_ns = 0;
}

static void hold(struct lister *lister, const struct summary_node *node,
		 const struct segment *segment)
{
	if (lister->held.count && (node->end_ns - lister->held.start_ns > lister->grain->step_ns ||
				   is_exact(lister->grain, lister->held.start_ns, node->end_ns)))
		release(lister);
	lister->lone = segment && !lister->held.count ? *segment : (struct segment){ 0 };
	summary_node_add(&lister->held, node, lister->rule);
}

static bool list_node(struct track_walker *walker, const struct summary_node *node)
{
	struct lister *lister = (struct lister *)walker;

	if (node->end_ns - node->start_ns > lister->grain->step_ns || node->count == 1 ||
	    is_exact(lister->grain, node->start_ns, node->end_ns))
		return false;
	hold(lister, node, NULL);
	return true;
}

static void list_segment(struct track_walker *walker, const struct segment *segment)
{
	struct lister *lister = (struct lister *)walker;
	struct summary_node node = summary_node_of(segment, lister->rule);

	hold(lister, &node, segment);
}

void track_list_pieces(struct tracks *tracks, uint32_t track, struct time_range stretch,
		       const struct grain *grain, struct piece_taker *taker)
{
	struct lister lister = { { stretch.start_ns, stretch.end_ns, .take_node = list_node,
				   .take_segment = list_segment },
				 grain,
				 taker,
				 tracks_rule(tracks, track) };

	tracks_walk(tracks, track, &lister.walker);
	release(&lister);
}

struct adder {
	struct track_walker walker;
	enum longest_rule rule;
	struct summary_node sum;
};

static bool add_node(struct track_walker *walker, const struct summary_node *node)
{
	struct adder *adder = (struct adder *)walker;

	if (node->start_ns < walker->start_ns || node->end_ns > walker->end_ns)
		return false;
	summary_node_add(&adder->sum, node, adder->rule);
	return true;
}

static void add_segment(struct track_walker *walker, const struct segment *segment)
{
	struct segment clipped = *segment;
	struct summary_node node;

	clipped.start_ns = MAX(segment->start_ns, walker->start_ns);
	clipped.end_ns = MIN(segment->end_ns, walker->end_ns);
	node = summary_node_of(&clipped, ((struct adder *)walker)->rule);
	add_node(walker, &node);
}

struct summary_node track_totals(struct tracks *tracks, uint32_t track, struct time_range stretch)
{
	struct adder adder = { { stretch.start_ns, stretch.end_ns, .take_node = add_node,
				 .take_segment = add_segment },
			       tracks_rule(tracks, track) };

	tracks_walk(tracks, track, &adder.walker);
	return adder.sum;
}

struct finder {
	struct track_walker walker;
	enum longest_rule rule;
	int64_t limit_ns;
	struct segment found;
};

static bool open_every_node(struct track_walker *walker, const struct summary_node *node)
{
	(void)walker;
	(void)node;
	return false;
}

static void find_any(struct track_walker *walker, const struct segment *segment)
{
	((struct finder *)walker)->found = *segment;
	walker->done = true;
}

static void find_active(struct track_walker *walker, const struct segment *segment)
{
	if (segment->kind != SEGMENT_STATE_ASLEEP && segment->kind != SEGMENT_STATE_STOPPED)
		find_any(walker, segment);
}

int64_t track_next_activity(struct tracks *tracks, uint32_t track, int64_t time_ns)
{
	struct finder finder = { { time_ns, INT64_MAX, .take_node = open_every_node,
				   .take_segment = find_active } };

	tracks_walk(tracks, track, &finder.walker);
	return finder.walker.done ? MAX(finder.found.start_ns, time_ns) : INT64_MAX;
}

static bool skip_short(struct track_walker *walker, const struct summary_node *node)
{
	return (int64_t)node->longest_length_ns < ((struct finder *)walker)->limit_ns;
}

static void find_long(struct track_walker *walker, const struct segment *segment)
{
	struct summary_node node = summary_node_of(segment, ((struct finder *)walker)->rule);

	if (segment->start_ns >= walker->start_ns && !skip_short(walker, &node))
		find_any(walker, segment);
}

bool track_find_long(struct tracks *tracks, uint32_t track, struct time_range stretch, bool last,
		     int64_t limit_ns, struct segment *segment)
{
	struct finder finder = { { stretch.start_ns, stretch.end_ns, last, false, skip_short,
				   find_long },
				 tracks_rule(tracks, track),
				 MAX(limit_ns, 1) };

	tracks_walk(tracks, track, &finder.walker);
	*segment = finder.found;
	return finder.walker.done;
}

bool track_segment_at(struct tracks *tracks, uint32_t track, int64_t time_ns,
		      struct segment *segment)
{
	struct finder finder = { { time_ns, time_ns + 1, .take_node = open_every_node,
				   .take_segment = find_any } };

	tracks_walk(tracks, track, &finder.walker);
	*segment = finder.found;
	return finder.walker.done;
}
