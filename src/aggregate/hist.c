#include "aggregate/hist.h"

static void forget_counts(struct hist *hist)
{
	hist->cells.count = 0;
	map_clear(&hist->cell_positions);
	ledger_clear(&hist->ledger);
}

static bool knows_groups(const struct hist *hist)
{
	return !hist->options.ratio && !hist->measuring;
}

static void hist_reset(struct analysis *analysis)
{
	struct hist *hist = (struct hist *)analysis;

	forget_counts(hist);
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

static void hist_add(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct hist *hist = (struct hist *)analysis;
	uint32_t group = groups_find(&hist->groups, interval);
	int64_t length_ns = interval_length(interval);
	struct hist_cell *cell;
	uint32_t position;
	uint64_t key;

	ARRAY_EXTEND(&hist->by_group, (size_t)group + 1);
	if (!knows_groups(hist)) {
		measure(&hist->by_group.items[group], length_ns);
		measure(&hist->overall, length_ns);
	}
	if (hist->measuring)
		return;
	key = (uint64_t)group << 32 |
	      (hist->options.ratio ?
		       log_scale_bucket(&hist->log, length_ns) :
		       linear_scale_bucket(&hist->by_group.items[group].linear, length_ns));
	position = map_get(&hist->cell_positions, key);
	if (UNLIKELY(!position)) {
		ARRAY_PUSH(&hist->cells, (struct hist_cell){ 0 });
		position = (uint32_t)hist->cells.count;
		map_put(&hist->cell_positions, key, position);
	}
	cell = &hist->cells.items[position - 1];
	cell->count++;
	cell->total_ns = add_saturating(cell->total_ns, length_ns);
	if (analysis->wants_holders)
		ledger_add(&hist->ledger, model_holders(hist->groups.selection->model),
			   position - 1, interval->start_ns, route);
}

static void hist_flush(struct analysis *analysis)
{
	struct hist *hist = (struct hist *)analysis;

	ledger_flush(&hist->ledger, model_holders(hist->groups.selection->model));
}

static void choose_linear_scales(struct hist *hist)
{
	const struct query *query = hist->groups.selection->query;

	for (size_t i = 0; i < hist->by_group.count; i++) {
		struct hist_group *group = &hist->by_group.items[i];
		const struct hist_group *extremes = hist->options.uniform ? &hist->overall : group;

		group->linear = linear_scale_of(
			query->min_ns != TIME_NONE ? query->min_ns : extremes->min_ns,
			query->max_ns != TIME_NONE ? query->max_ns : extremes->max_ns,
			hist->options.buckets);
	}
}

void hist_init(struct hist *hist, const struct selection *selection, unsigned by,
	       const struct hist_options *options)
{
	*hist = (struct hist){ .analysis = { .add_batch = analysis_add_each,
					     .reset = hist_reset,
					     .add = hist_add,
					     .flush = hist_flush },
			       .options = *options,
			       .measuring = !options->ratio };
	groups_init(&hist->groups, selection, by);
	if (options->ratio)
		log_scale_init(&hist->log, options->unit_ns, options->ratio);
}

bool hist_run(struct hist *hist, struct selection *selection, unsigned by,
	      const struct hist_options *options, struct error *err)
{
	hist_init(hist, selection, by, options);
	if (hist->measuring) {
		if (!selection_run(selection, &hist->analysis, err))
			return false;
		choose_linear_scales(hist);
		hist->measuring = false;
	}
	hist->analysis.wants_holders = options->blame;
	if (!selection_run(selection, &hist->analysis, err))
		return false;
	ledger_sort(&hist->ledger, selection->model);
	return true;
}

void hist_clear(struct hist *hist)
{
	forget_counts(hist);
	groups_clear(&hist->groups);
	free(hist->by_group.items);
	free(hist->cells.items);
	free(hist->log.edges.items);
}

void hist_range(const struct hist *hist, uint32_t group, uint32_t *first, uint32_t *end)
{
	const struct hist_group *own = &hist->by_group.items[group];
	const struct hist_group *extremes = hist->options.uniform ? &hist->overall : own;

	*first = hist->options.ratio ? log_scale_bucket(&hist->log, extremes->min_ns) : 0;
	*end = hist->options.ratio ? log_scale_bucket(&hist->log, extremes->max_ns) + 1 :
				     own->linear.buckets;
}

struct bucket hist_bucket(const struct hist *hist, uint32_t group, uint32_t bucket)
{
	const struct linear_scale *linear = &hist->by_group.items[group].linear;
	uint32_t position = map_get(&hist->cell_positions, (uint64_t)group << 32 | bucket);
	struct bucket result = { 0 };

	if (hist->options.ratio) {
		result.low_ns = hist->log.edges.items[bucket];
		result.high_ns = hist->log.edges.items[bucket + 1];
	} else {
		result.low_ns = linear_scale_edge(linear, bucket);
		result.high_ns = linear_scale_edge(linear, bucket + 1);
	}
	if (position) {
		result.count = hist->cells.items[position - 1].count;
		result.total_ns = hist->cells.items[position - 1].total_ns;
		result.shares = ledger_account(&hist->ledger, position - 1, &result.share_count);
	}
	return result;
}
