#include "aggregate/hist.h"

static bool knows_groups(const struct hist *hist)
{
	return !hist->options.ratio && !hist->measuring;
}

static void hist_reset(struct analysis *analysis)
{
	struct hist *hist = (struct hist *)analysis;

	KEYED_CLEAR(&hist->cells);
	ledger_clear(&hist->ledger);
	if (knows_groups(hist))
		return;
	groups_clear(&hist->groups);
	hist->by_group.count = 0;
	hist->overall = (struct hist_group){ 0 };
}

static inline void measure(struct hist_group *group, int64_t length_ns)
{
	group->min_ns = group->count ? MIN(group->min_ns, length_ns) : length_ns;
	group->max_ns = MAX(group->max_ns, length_ns);
	group->total_ns = add_saturating(group->total_ns, length_ns);
	group->count++;
}

static uint32_t plain_bucket(const struct hist *hist, uint32_t group, int64_t length_ns)
{
	return hist->options.ratio ?
		       log_scale_bucket(&hist->log, length_ns) :
		       linear_scale_bucket(&hist->by_group.items[group].linear, length_ns);
}

/* UINT32_MAX if there is none. */
static uint32_t overflow_bucket(const struct hist *hist, uint32_t group)
{
	if (!hist->options.overflow_ns)
		return UINT32_MAX;
	return hist->options.ratio ?
		       log_scale_bucket(&hist->log, hist->options.overflow_ns - 1) + 1 :
		       hist->by_group.items[group].linear.buckets;
}

static inline uint32_t bucket_of(const struct hist *hist, uint32_t group, int64_t length_ns)
{
	return UNLIKELY(hist->options.overflow_ns && length_ns >= hist->options.overflow_ns) ?
		       overflow_bucket(hist, group) :
		       plain_bucket(hist, group, length_ns);
}

static void hist_add(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct hist *hist = (struct hist *)analysis;
	uint32_t group = groups_find(&hist->groups, interval);
	int64_t length_ns = interval_length(interval);

	ARRAY_EXTEND(&hist->by_group, (size_t)group + 1);
	if (!knows_groups(hist)) {
		measure(&hist->by_group.items[group], length_ns);
		measure(&hist->overall, length_ns);
	}
	if (hist->measuring)
		return;
	uint64_t key = (uint64_t)group << 32 | bucket_of(hist, group, length_ns);
	struct hist_cell *cell = KEYED_FIND_OR_ADD(&hist->cells, key);
	cell->count++;
	cell->total_ns = add_saturating(cell->total_ns, length_ns);
	if (analysis->wants_holders)
		ledger_add(&hist->ledger, hist->groups.selection,
			   (uint32_t)(cell - hist->cells.items), interval, route);
}

static void hist_flush(struct analysis *analysis)
{
	struct hist *hist = (struct hist *)analysis;

	ledger_flush(&hist->ledger, hist->groups.selection->model);
}

static void choose_linear_scales(struct hist *hist)
{
	const struct query *query = hist->groups.selection->query;

	foreach (group, &hist->by_group) {
		const struct hist_group *extremes = hist->options.uniform ? &hist->overall : group;

		int64_t low_ns = query->min_ns != TIME_NONE ? query->min_ns : extremes->min_ns;
		int64_t high_ns = query->max_ns != TIME_NONE ? query->max_ns : extremes->max_ns;

		if (hist->options.overflow_ns) {
			high_ns = hist->options.overflow_ns;
			low_ns = low_ns < high_ns ? low_ns : 0;
		}
		group->linear = linear_scale_of(low_ns, high_ns, hist->options.buckets);
	}
}

void hist_init(struct hist *hist, const struct selection *selection, unsigned by,
	       const struct hist_options *options)
{
	*hist = (struct hist){ .analysis = { .wants_holders = options->ratio && options->blame,
					     .add_batch = analysis_add_each,
					     .reset = hist_reset,
					     .add = hist_add,
					     .flush = hist_flush },
			       .options = *options,
			       .measuring = !options->ratio };
	groups_init(&hist->groups, selection, by);
	if (options->ratio)
		log_scale_init(&hist->log, options->unit_ns, options->ratio);
}

void hist_finish(struct hist *hist)
{
	const struct model *model = hist->groups.selection->model;

	ledger_finish(&hist->ledger, model);
	ledger_sort(&hist->ledger, model);
	for (uint32_t i = 0; i < hist->ledger.shares.count; i++) {
		struct hist_cell *cell = &hist->cells.items[hist->ledger.shares.items[i].account];

		if (!cell->share_count++)
			cell->first_share = i;
	}
}

bool hist_measure(struct hist *hist, struct selection *selection, struct error *err)
{
	if (!hist->measuring)
		return true;
	if (!selection_run(selection, &hist->analysis, err))
		return false;
	choose_linear_scales(hist);
	hist->measuring = false;
	hist->analysis.wants_holders = hist->options.blame;
	return true;
}

void hist_move(struct hist *hist, struct shelf *shelf)
{
	struct map *index = &hist->cells.index;
	size_t slots = index->slots ? index->mask + 1 : 0;

	SHELF_MOVE(shelf, &hist->groups.keys);
	SHELF_MOVE(shelf, &hist->by_group);
	SHELF_MOVE(shelf, &hist->cells);
	SHELF_MOVE(shelf, &hist->ledger.shares);
	index->slots = shelf_move(shelf, index->slots, &slots, sizeof(*index->slots));
	index->mask = slots - 1;
}

void hist_take_in_extremes(struct hist_group *overall, const struct hist *hist)
{
	foreach (group, &hist->by_group) {
		measure(overall, group->min_ns);
		measure(overall, group->max_ns);
	}
}

void hist_clear(struct hist *hist)
{
	KEYED_CLEAR(&hist->cells);
	ledger_clear(&hist->ledger);
	groups_clear(&hist->groups);
	free(hist->by_group.items);
	free(hist->log.edges.items);
}

struct bucket_range hist_range(const struct hist *hist, uint32_t group)
{
	if (group >= hist->by_group.count)
		return (struct bucket_range){ 0 };
	const struct hist_group *own = &hist->by_group.items[group];
	const struct hist_group *extremes = hist->options.uniform ? &hist->overall : own;

	if (!hist->options.ratio)
		return (struct bucket_range){ 0, own->linear.buckets +
							 (hist->options.overflow_ns != 0) };
	return (struct bucket_range){ bucket_of(hist, group, extremes->min_ns),
				      bucket_of(hist, group, extremes->max_ns) + 1 };
}

static int64_t edge_of(const struct hist *hist, uint32_t group, uint32_t bucket)
{
	uint32_t overflow = overflow_bucket(hist, group);

	if (bucket >= overflow)
		return bucket == overflow ? hist->options.overflow_ns : TIME_NONE;
	return hist->options.ratio ? hist->log.edges.items[bucket] :
				     linear_scale_edge(&hist->by_group.items[group].linear, bucket);
}

struct bucket hist_bucket(const struct hist *hist, uint32_t group, uint32_t bucket)
{
	static const struct hist_cell empty;
	const struct hist_cell *cell =
		KEYED_FIND(&hist->cells, (uint64_t)group << 32 | bucket) ?: &empty;

	return (struct bucket){ edge_of(hist, group, bucket),
				edge_of(hist, group, bucket + 1),
				cell->count,
				cell->total_ns,
				cell->share_count ? hist->ledger.shares.items + cell->first_share :
						    NULL,
				cell->share_count };
}
