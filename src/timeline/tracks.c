#include "timeline/tracks.h"

#include "base/workers.h"

#include <pthread.h>

#define SEGMENTS_PER_NODE 16
#define NODES_PER_NODE 4
#define LEVEL_LIMIT 24
#define PAGE_NODES 32
#define WORKER_LIMIT 4

struct page {
	struct summary_node nodes[PAGE_NODES];
};

/* Its summary nodes lie in pages, of which the last may be short. */
struct level {
	ARRAY(uint64_t) pages; /* their offsets in the store */
	size_t size;
};

struct track {
	struct summary_node whole;
	struct level *levels; /* from the one just above the segments; NULL for a short track */
	uint8_t level_count;
	uint8_t rule;
};

struct tracks {
	struct store *store;
	struct store *pages;
	ARRAY(struct track) all;
	/* A walk reads each level from one end to the other, so one page for each is enough. */
	struct page cache[LEVEL_LIMIT];
	uint64_t cached[LEVEL_LIMIT]; /* the offset after each; 0 for none */
};

static inline bool has_longer(const struct summary_node *node, const struct summary_node *other,
			      enum longest_rule rule)
{
	if ((rule == LONGEST_BY_VALUE || rule == LONGEST_BY_COUNT) && other->longest_length_ns)
		return node->longest_who > other->longest_who;
	return node->longest_length_ns > other->longest_length_ns;
}

inline void summary_node_add(struct summary_node *node, const struct summary_node *more,
			     enum longest_rule rule)
{
	if (!node->count)
		node->start_ns = more->start_ns;
	node->end_ns = more->end_ns;
	for (size_t tone = 0; tone < TONE_COUNT; tone++)
		node->totals_ns[tone] += more->totals_ns[tone];
	node->count = (uint32_t)MIN((uint64_t)node->count + more->count, UINT32_MAX);
	if (has_longer(more, node, rule)) {
		node->longest_start_ns = more->longest_start_ns;
		node->longest_length_ns = more->longest_length_ns;
		node->longest_state = more->longest_state;
		node->longest_who = more->longest_who;
	}
}

static inline void summary_node_add_segment(struct summary_node *node,
					    const struct segment *segment, enum longest_rule rule)
{
	static const uint8_t tones[] = {
		[SEGMENT_STATE_BUSY] = SEGMENT_STATE_BUSY,
		[SEGMENT_STATE_WOKEN] = SEGMENT_STATE_WOKEN,
		[SEGMENT_STATE_PREEMPTED] = SEGMENT_STATE_PREEMPTED,
		[SEGMENT_STATE_ASLEEP] = SEGMENT_STATE_ASLEEP,
		[SEGMENT_STATE_BLOCKED] = SEGMENT_STATE_BLOCKED,
		[SEGMENT_STATE_NEW] = SEGMENT_STATE_WOKEN,
		[SEGMENT_STATE_STOPPED] = SEGMENT_STATE_ASLEEP,
		[SEGMENT_STATE_INSTANT] = SEGMENT_STATE_BUSY,
	};
	int64_t length_ns = segment->end_ns - segment->start_ns;
	unsigned tone = tones[segment->kind];
	bool is_longest = (uint64_t)length_ns > node->longest_length_ns;

	if (rule == LONGEST_WAIT)
		is_longest &= tone == SEGMENT_STATE_WOKEN || tone == SEGMENT_STATE_PREEMPTED;
	else if (rule == LONGEST_BUSY)
		is_longest &= tone != SEGMENT_STATE_ASLEEP;
	else
		is_longest = !node->count || segment->who > node->longest_who;
	if (!node->count)
		node->start_ns = segment->start_ns;
	node->end_ns = segment->end_ns;
	node->totals_ns[tone] += segment->kind == SEGMENT_STATE_INSTANT ? 0 : length_ns;
	node->count += rule == LONGEST_BY_COUNT ? segment->who : 1;
	if (is_longest) {
		node->longest_start_ns = segment->start_ns;
		node->longest_length_ns = (uint64_t)length_ns;
		node->longest_state = segment->kind;
		node->longest_who = segment->who;
	}
}

struct summary_node summary_node_of(const struct segment *segment, enum longest_rule rule)
{
	struct summary_node node = { 0 };

	summary_node_add_segment(&node, segment, rule);
	return node;
}

struct tracks *tracks_new(void)
{
	struct tracks *tracks = NEW(struct tracks);

	tracks->store = store_new();
	tracks->pages = store_new();
	return tracks;
}

void tracks_free(struct tracks *tracks)
{
	if (!tracks)
		return;
	foreach (track, &tracks->all) {
		for (size_t level = 0; level < track->level_count; level++)
			free(track->levels[level].pages.items);
		free(track->levels);
	}
	store_free(tracks->store);
	store_free(tracks->pages);
	free(tracks->all.items);
	free(tracks);
}

uint32_t tracks_add(struct tracks *tracks, enum longest_rule rule)
{
	ARRAY_PUSH(&tracks->all, (struct track){ .rule = (uint8_t)rule });
	return (uint32_t)tracks->all.count - 1;
}

void tracks_put(struct tracks *tracks, uint32_t track, const struct segment *segment)
{
	int64_t *end_ns = &tracks->all.items[track].whole.end_ns;

	if (segment->end_ns <= MAX(segment->start_ns, *end_ns))
		return;
	*end_ns = segment->end_ns;
	store_add_in_turn(tracks->store, 0, track, segment);
}

struct store *tracks_store(const struct tracks *tracks)
{
	return tracks->store;
}

bool tracks_find(struct tracks *tracks, uint32_t track, int64_t time_ns, struct segment *segment)
{
	return store_find(tracks->store, 0, track, time_ns, segment);
}

const struct summary_node *tracks_whole(const struct tracks *tracks, uint32_t track)
{
	return &tracks->all.items[track].whole;
}

int64_t tracks_end(const struct tracks *tracks, uint32_t track)
{
	return tracks->all.items[track].whole.end_ns;
}

bool tracks_check(const struct tracks *tracks, struct error *err)
{
	return store_check(tracks->store, err) && store_check(tracks->pages, err);
}

/* Workers take one track after another. */
struct building {
	struct tracks *tracks;
	struct store *views[WORKER_LIMIT];
	_Atomic uint32_t next_track;
	pthread_mutex_t pages_lock;
};

/* The summary node under way at each level. */
struct builder {
	struct building *building;
	struct track *track;
	struct level levels[LEVEL_LIMIT];
	struct summary_node open[LEVEL_LIMIT + 1];
	struct page *pages; /* by level: the one that is being filled */
};

static void keep_page(struct builder *builder, size_t height, size_t nodes)
{
	struct building *building = builder->building;

	pthread_mutex_lock(&building->pages_lock);
	ARRAY_PUSH(&builder->levels[height].pages,
		   store_keep(building->tracks->pages, &builder->pages[height],
			      nodes * sizeof(struct summary_node)));
	pthread_mutex_unlock(&building->pages_lock);
}

static void close_node(struct builder *builder, size_t height)
{
	struct level *level = &builder->levels[height];

	builder->pages[height].nodes[level->size++ % PAGE_NODES] = builder->open[height];
	summary_node_add(&builder->open[height + 1], &builder->open[height], builder->track->rule);
	builder->open[height] = (struct summary_node){ 0 };
	if (level->size % PAGE_NODES == 0)
		keep_page(builder, height, PAGE_NODES);
	if (level->size % NODES_PER_NODE == 0)
		close_node(builder, height + 1);
}

static void build(struct building *building, struct store *view, uint32_t number)
{
	struct track *track = &building->tracks->all.items[number];
	struct page pages[LEVEL_LIMIT];
	struct builder builder = { building, track, .pages = pages };
	const enum longest_rule rule = track->rule;
	const struct segment *segments;
	size_t height = 0;
	size_t seen = 0;
	size_t count;

	for (int64_t time_ns = 0; (count = store_find_run(view, 0, number, time_ns, &segments));
	     time_ns = segments[count - 1].end_ns) {
		for (size_t i = 0; i < count; i++) {
			summary_node_add_segment(&builder.open[0], &segments[i], rule);
			if (++seen % SEGMENTS_PER_NODE == 0)
				close_node(&builder, 0);
		}
	}
	for (; builder.levels[height].size; height++) {
		if (builder.open[height].count)
			close_node(&builder, height);
		if (builder.levels[height].size % PAGE_NODES)
			keep_page(&builder, height, builder.levels[height].size % PAGE_NODES);
	}
	track->whole = builder.open[height];
	track->level_count = (uint8_t)height;
	if (height) {
		track->levels = alloc_zeroed(height, sizeof(*track->levels));
		memcpy(track->levels, builder.levels, height * sizeof(*track->levels));
	}
}

static void build_tracks(void *owner, unsigned worker)
{
	struct building *building = owner;

	for (uint32_t track; (track = building->next_track++) < building->tracks->all.count;)
		build(building, building->views[worker], track);
}

void tracks_finish(struct tracks *tracks, unsigned jobs)
{
	struct building building = { tracks, .pages_lock = PTHREAD_MUTEX_INITIALIZER };
	unsigned workers = store_is_large(tracks->store) ? MIN(jobs, WORKER_LIMIT) : 1;

	store_seal(tracks->store);
	for (unsigned i = 0; i < workers; i++)
		building.views[i] = store_new_scanning_view(tracks->store);
	workers_share(workers, build_tracks, &building);
	for (unsigned i = 0; i < workers; i++)
		store_free(building.views[i]);
}

/* Valid until another summary node of its height is asked for. NULL if the file has failed. */
static const struct summary_node *node_at(struct tracks *tracks, const struct track *track,
					  size_t height, size_t place)
{
	const struct level *level = &track->levels[height];
	struct page *page = &tracks->cache[height];
	uint64_t offset = level->pages.items[place / PAGE_NODES];
	size_t size = MIN(level->size - place / PAGE_NODES * PAGE_NODES, PAGE_NODES) *
		      sizeof(struct summary_node);

	if (tracks->cached[height] != offset + size &&
	    !store_read(tracks->pages, offset, page, size))
		return NULL;
	tracks->cached[height] = offset + size;
	return &page->nodes[place % PAGE_NODES];
}

static void walk_segments(struct tracks *tracks, uint32_t track, const struct summary_node *node,
			  struct track_walker *walker)
{
	int64_t end_ns = MIN(node->end_ns, walker->stretch.end_ns);
	const struct segment *segments;
	size_t found = store_find_run(tracks->store, 0, track,
				      MAX(node->start_ns, walker->stretch.start_ns), &segments);
	size_t count = 0;

	while (count < found && segments[count].start_ns < end_ns)
		count++;
	for (size_t i = 0; i < count && !walker->done; i++)
		walker->take_segment(walker, &segments[walker->backward ? count - 1 - i : i]);
}

_Static_assert(STORE_RUN_SEGMENTS % SEGMENTS_PER_NODE == 0, "a node's segments lie in one run");

/* `height` is how many levels lie below the summary node, and `place` its place in its own. */
static void walk_node(struct tracks *tracks, uint32_t number, const struct summary_node *node,
		      size_t height, size_t place, struct track_walker *walker)
{
	const struct track *track = &tracks->all.items[number];
	size_t first = place * NODES_PER_NODE;

	if (!node || node->end_ns <= walker->stretch.start_ns ||
	    node->start_ns >= walker->stretch.end_ns || walker->take_node(walker, node))
		return;
	if (!height) {
		walk_segments(tracks, number, node, walker);
		return;
	}
	size_t count = MIN(track->levels[height - 1].size - first, NODES_PER_NODE);
	for (size_t i = 0; i < count && !walker->done; i++) {
		size_t child = first + (walker->backward ? count - 1 - i : i);

		walk_node(tracks, number, node_at(tracks, track, height - 1, child), height - 1,
			  child, walker);
	}
}

void tracks_walk(struct tracks *tracks, uint32_t track, struct track_walker *walker)
{
	const struct track *own = &tracks->all.items[track];

	walker->rule = own->rule;
	walk_node(tracks, track, &own->whole, own->level_count, 0, walker);
}
