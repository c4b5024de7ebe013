#include "timeline/tracks.h"

#include "base/alloc.h"

struct lister {
	struct track_walker walker;
	const struct grain *grain;
	struct piece_taker *taker;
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
	summary_node_add(&lister->held, node, lister->walker.rule);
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
	struct summary_node node = summary_node_of(segment, walker->rule);

	hold((struct lister *)walker, &node, segment);
}

void track_list_pieces(struct tracks *tracks, uint32_t track, struct time_range stretch,
		       const struct grain *grain, struct piece_taker *taker)
{
	struct lister lister = { { stretch, list_node, list_segment }, grain, taker };

	tracks_walk(tracks, track, &lister.walker);
	release(&lister);
}

struct adder {
	struct track_walker walker;
	struct summary_node sum;
};

static bool add_node(struct track_walker *walker, const struct summary_node *node)
{
	if (node->start_ns < walker->stretch.start_ns || node->end_ns > walker->stretch.end_ns)
		return false;
	summary_node_add(&((struct adder *)walker)->sum, node, walker->rule);
	return true;
}

static void add_segment(struct track_walker *walker, const struct segment *segment)
{
	struct segment clipped = *segment;

	clipped.start_ns = MAX(segment->start_ns, walker->stretch.start_ns);
	clipped.end_ns = MIN(segment->end_ns, walker->stretch.end_ns);
	struct summary_node node = summary_node_of(&clipped, walker->rule);
	add_node(walker, &node);
}

struct summary_node track_totals(struct tracks *tracks, uint32_t track, struct time_range stretch)
{
	struct adder adder = { { stretch, add_node, add_segment } };

	tracks_walk(tracks, track, &adder.walker);
	return adder.sum;
}

int64_t track_next_activity(struct tracks *tracks, uint32_t track, int64_t time_ns)
{
	struct segment segment = { .end_ns = time_ns };

	while (tracks_find(tracks, track, segment.end_ns, &segment))
		if (segment.kind != SEGMENT_STATE_ASLEEP && segment.kind != SEGMENT_STATE_STOPPED)
			return MAX(segment.start_ns, time_ns);
	return INT64_MAX;
}

struct finder {
	struct track_walker walker;
	int64_t limit_ns;
	struct segment *found;
};

static bool skip_short(struct track_walker *walker, const struct summary_node *node)
{
	return (int64_t)node->longest_length_ns < ((struct finder *)walker)->limit_ns;
}

static void find_long(struct track_walker *walker, const struct segment *segment)
{
	struct summary_node node = summary_node_of(segment, walker->rule);

	*((struct finder *)walker)->found = *segment;
	walker->done = segment->start_ns >= walker->stretch.start_ns && !skip_short(walker, &node);
}

bool track_find_long(struct tracks *tracks, uint32_t track, struct time_range stretch, bool last,
		     int64_t limit_ns, struct segment *segment)
{
	struct finder finder = { { stretch, skip_short, find_long, last },
				 MAX(limit_ns, 1),
				 segment };

	tracks_walk(tracks, track, &finder.walker);
	return finder.walker.done;
}
