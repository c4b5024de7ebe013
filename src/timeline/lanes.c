#include "timeline/lanes.h"

#include "base/alloc.h"
#include "base/scratch.h"

#include <unistd.h>

#define STAYS_PER_FOLD 16
#define FOLDS_PER_FOLD 4
#define LEVEL_LIMIT 24
#define PAGE_FOLDS 64
#define PENDING_PAGES 256

struct page {
	struct fold folds[PAGE_FOLDS];
};

/* Its folds lie in pages, but for those of the last, which may be few. */
struct level {
	ARRAY(uint32_t) pages;
	ARRAY(struct fold) last;
};

struct lane {
	struct fold whole;
	struct level *levels; /* from the one just above the stays; NULL for a short lane */
	uint8_t level_count;
	uint8_t rule;
};

struct lanes {
	struct store *store;
	ARRAY(struct lane) all;
	int fd;
	uint32_t written; /* pages */
	ARRAY(struct page) pending;
	struct error failure;
	/* A walk reads each level from one end to the other, so one page for each is enough. */
	struct page cache[LEVEL_LIMIT];
	uint32_t cached[LEVEL_LIMIT]; /* plus one */
};

static inline bool outshines(const struct fold *fold, const struct fold *other, enum star_rule rule)
{
	if (rule >= STAR_HIGHEST && other->star_length_ns)
		return fold->star_who > other->star_who;
	return fold->star_length_ns > other->star_length_ns;
}

inline void fold_add(struct fold *fold, const struct fold *more, enum star_rule rule)
{
	if (!fold->count)
		fold->start_ns = more->start_ns;
	fold->end_ns = more->end_ns;
	for (size_t tone = 0; tone < TONE_COUNT; tone++)
		fold->totals_ns[tone] += more->totals_ns[tone];
	fold->count = (uint32_t)MIN((uint64_t)fold->count + more->count, UINT32_MAX);
	if (outshines(more, fold, rule)) {
		fold->star_start_ns = more->star_start_ns;
		fold->star_length_ns = more->star_length_ns;
		fold->star_shade = more->star_shade;
		fold->star_who = more->star_who;
	}
}

static inline void fold_add_stay(struct fold *fold, const struct stay *stay, enum star_rule rule)
{
	static const uint8_t tones[] = { SHADE_BUSY,	SHADE_WOKEN, SHADE_PREEMPTED, SHADE_ASLEEP,
					 SHADE_BLOCKED, SHADE_WOKEN, SHADE_ASLEEP,    SHADE_BUSY };
	int64_t length_ns = stay->end_ns - stay->start_ns;
	unsigned tone = tones[stay->kind];
	bool shines = (uint64_t)length_ns > fold->star_length_ns;

	if (rule == STAR_LONGEST_WAIT)
		shines &= tone == SHADE_WOKEN || tone == SHADE_PREEMPTED;
	else if (rule == STAR_LONGEST_BUSY)
		shines &= tone != SHADE_ASLEEP;
	else
		shines = !fold->count || stay->who > fold->star_who;
	if (!fold->count)
		fold->start_ns = stay->start_ns;
	fold->end_ns = stay->end_ns;
	fold->totals_ns[tone] += stay->kind == SHADE_INSTANT ? 0 : length_ns;
	fold->count += rule == STAR_OF_INSTANTS ? stay->who : 1;
	if (shines) {
		fold->star_start_ns = stay->start_ns;
		fold->star_length_ns = (uint64_t)length_ns;
		fold->star_shade = stay->kind;
		fold->star_who = stay->who;
	}
}

struct fold fold_of(const struct stay *stay, enum star_rule rule)
{
	struct fold fold = { 0 };

	fold_add_stay(&fold, stay, rule);
	return fold;
}

struct lanes *lanes_new(void)
{
	struct lanes *lanes = NEW(struct lanes);

	lanes->store = store_new(1);
	return lanes;
}

void lanes_free(struct lanes *lanes)
{
	if (!lanes)
		return;
	for (struct lane *lane = lanes->all.items; lane < lanes->all.items + lanes->all.count;
	     lane++) {
		for (size_t level = 0; level < lane->level_count; level++) {
			free(lane->levels[level].pages.items);
			free(lane->levels[level].last.items);
		}
		free(lane->levels);
	}
	if (lanes->fd)
		close(lanes->fd);
	store_free(lanes->store);
	free(lanes->all.items);
	free(lanes->pending.items);
	free(lanes);
}

uint32_t lanes_add(struct lanes *lanes, enum star_rule rule)
{
	ARRAY_PUSH(&lanes->all, (struct lane){ .rule = (uint8_t)rule });
	return (uint32_t)lanes->all.count - 1;
}

void lanes_put(struct lanes *lanes, uint32_t lane, const struct stay *stay)
{
	store_add(lanes->store, 0, lane, stay);
}

enum star_rule lanes_rule(const struct lanes *lanes, uint32_t lane)
{
	return lanes->all.items[lane].rule;
}

const struct fold *lanes_whole(const struct lanes *lanes, uint32_t lane)
{
	return &lanes->all.items[lane].whole;
}

int64_t lanes_end(const struct lanes *lanes, uint32_t lane)
{
	return store_end(lanes->store, 0, lane);
}

bool lanes_check(const struct lanes *lanes, struct error *err)
{
	return store_check(lanes->store, err) &&
	       (!error_is_set(&lanes->failure) || error_set(err, "%s", lanes->failure.text));
}

static size_t level_size(const struct level *level)
{
	return level->pages.count * PAGE_FOLDS + level->last.count;
}

static void close_page(struct lanes *lanes, struct level *level)
{
	ARRAY_PUSH(&level->pages, lanes->written + (uint32_t)lanes->pending.count);
	ARRAY_RESERVE(&lanes->pending, lanes->pending.count + 1);
	memcpy(&lanes->pending.items[lanes->pending.count++], level->last.items,
	       sizeof(struct page));
	level->last.count = 0;
	if (lanes->pending.count < PENDING_PAGES)
		return;
	if (!error_is_set(&lanes->failure))
		scratch_append(&lanes->fd, lanes->pending.items,
			       lanes->pending.count * sizeof(struct page), &lanes->failure);
	lanes->written += (uint32_t)lanes->pending.count;
	lanes->pending.count = 0;
}

/* The fold under way at each level. */
struct builder {
	struct lanes *lanes;
	struct lane *lane;
	struct level levels[LEVEL_LIMIT];
	struct fold open[LEVEL_LIMIT + 1];
};

static void close_fold(struct builder *builder, size_t height)
{
	struct level *level = &builder->levels[height];

	ARRAY_PUSH(&level->last, builder->open[height]);
	fold_add(&builder->open[height + 1], &builder->open[height], builder->lane->rule);
	builder->open[height] = (struct fold){ 0 };
	if (level->last.count == PAGE_FOLDS)
		close_page(builder->lanes, level);
	if (level_size(level) % FOLDS_PER_FOLD == 0)
		close_fold(builder, height + 1);
}

static void build(struct lanes *lanes, uint32_t number)
{
	struct lane *lane = &lanes->all.items[number];
	struct builder builder = { lanes, lane };
	const enum star_rule rule = lane->rule;
	const struct stay *stays;
	size_t height = 0;
	size_t seen = 0;
	size_t count;

	for (int64_t time_ns = 0;
	     (count = store_find_run(lanes->store, 0, number, time_ns, &stays));
	     time_ns = stays[count - 1].end_ns) {
		for (size_t i = 0; i < count; i++) {
			fold_add_stay(&builder.open[0], &stays[i], rule);
			if (++seen % STAYS_PER_FOLD == 0)
				close_fold(&builder, 0);
		}
	}
	for (; level_size(&builder.levels[height]); height++)
		if (builder.open[height].count)
			close_fold(&builder, height);
	lane->whole = builder.open[height];
	lane->level_count = (uint8_t)height;
	if (height) {
		lane->levels = alloc_zeroed(height, sizeof(*lane->levels));
		memcpy(lane->levels, builder.levels, height * sizeof(*lane->levels));
	}
}

void lanes_finish(struct lanes *lanes)
{
	for (uint32_t lane = 0; lane < lanes->all.count; lane++)
		build(lanes, lane);
}

/* Valid until another fold of its height is asked for. NULL if the file has failed. */
static const struct fold *fold_at(struct lanes *lanes, const struct lane *lane, size_t height,
				  size_t place)
{
	const struct level *level = &lane->levels[height];
	uint32_t page;

	if (place / PAGE_FOLDS == level->pages.count)
		return &level->last.items[place % PAGE_FOLDS];
	page = level->pages.items[place / PAGE_FOLDS];
	if (page >= lanes->written)
		return &lanes->pending.items[page - lanes->written].folds[place % PAGE_FOLDS];
	if (lanes->cached[height] != page + 1 &&
	    pread(lanes->fd, &lanes->cache[height], sizeof(struct page),
		  (off_t)(page * sizeof(struct page))) != (ssize_t)sizeof(struct page)) {
		error_set_first(&lanes->failure, "cannot read a temporary file back");
		return NULL;
	}
	lanes->cached[height] = page + 1;
	return &lanes->cache[height].folds[place % PAGE_FOLDS];
}

static void walk_stays(struct lanes *lanes, uint32_t lane, const struct fold *fold,
		       struct lane_walker *walker)
{
	int64_t end_ns = MIN(fold->end_ns, walker->end_ns);
	const struct stay *stays;
	size_t found = store_find_run(lanes->store, 0, lane, MAX(fold->start_ns, walker->start_ns),
				      &stays);
	size_t count = 0;

	while (count < found && stays[count].start_ns < end_ns)
		count++;
	for (size_t i = 0; i < count && !walker->done; i++)
		walker->take_stay(walker, &stays[walker->backward ? count - 1 - i : i]);
}

_Static_assert(STORE_RUN_STAYS % STAYS_PER_FOLD == 0, "a fold's stays lie in one run");

/* `height` is how many levels lie below the fold, and `place` its place in its own. */
static void walk_fold(struct lanes *lanes, uint32_t number, const struct fold *fold, size_t height,
		      size_t place, struct lane_walker *walker)
{
	const struct lane *lane = &lanes->all.items[number];
	size_t first = place * FOLDS_PER_FOLD;
	size_t count;

	if (!fold || fold->end_ns <= walker->start_ns || fold->start_ns >= walker->end_ns ||
	    walker->take_fold(walker, fold))
		return;
	if (!height) {
		walk_stays(lanes, number, fold, walker);
		return;
	}
	count = MIN(level_size(&lane->levels[height - 1]) - first, FOLDS_PER_FOLD);
	for (size_t i = 0; i < count && !walker->done; i++) {
		size_t child = first + (walker->backward ? count - 1 - i : i);

		walk_fold(lanes, number, fold_at(lanes, lane, height - 1, child), height - 1, child,
			  walker);
	}
}

void lanes_walk(struct lanes *lanes, uint32_t lane, struct lane_walker *walker)
{
	walk_fold(lanes, lane, &lanes->all.items[lane].whole, lanes->all.items[lane].level_count, 0,
		  walker);
}
