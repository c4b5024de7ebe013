#include "aggregate/comparison.h"

static void comparison_reset(struct analysis *analysis)
{
	struct comparison *comparison = (struct comparison *)analysis;

	foreach (series, &comparison->series)
		block_hist_clear(&series->lengths);
	comparison->series.count = 0;
	comparison->stats.analysis.reset(&comparison->stats.analysis);
	comparison->hist.analysis.reset(&comparison->hist.analysis);
	comparison->blame.analysis.reset(&comparison->blame.analysis);
}

static void comparison_add(struct analysis *analysis, const struct interval *interval,
			   struct route route)
{
	struct comparison *comparison = (struct comparison *)analysis;
	uint32_t group = groups_find(&comparison->stats.groups, interval);

	ARRAY_EXTEND(&comparison->series, (size_t)group + 1);
	struct series *series = &comparison->series.items[group];
	if (!series->lengths.count)
		series->first_start_ns = interval->start_ns;
	series->last_end_ns = interval->end_ns;
	block_hist_add(&series->lengths, interval_length(interval));
	comparison->stats.analysis.add(&comparison->stats.analysis, interval, route);
	comparison->hist.analysis.add(&comparison->hist.analysis, interval, route);
	if (kind_is_in(interval->kind, KINDS_WITH_HOLDERS))
		comparison->blame.analysis.add(&comparison->blame.analysis, interval, route);
}

/* Open waits come last. The lower bound of one tells something only if it is a new maximum. */
static void comparison_add_open(struct analysis *analysis, const struct interval *interval,
				struct route route)
{
	struct comparison *comparison = (struct comparison *)analysis;
	uint32_t group = groups_find(&comparison->stats.groups, interval);
	int64_t length_ns = interval_length(interval);

	ARRAY_EXTEND(&comparison->series, (size_t)group + 1);
	ARRAY_EXTEND(&comparison->stats.tallies, (size_t)group + 1);
	struct series *series = &comparison->series.items[group];
	const struct tally *tally = &comparison->stats.tallies.items[group];
	if ((tally->count ? length_ns <= tally->max_ns : length_ns < SHORTEST_STALL_NS) ||
	    (kind_is_in(interval->kind, KINDS_OF_ROUNDS) && !interval->round.is_late))
		return;
	series->open_ns = MAX(series->open_ns, length_ns);
	block_hist_add(&series->lengths, length_ns);
	if (kind_is_in(interval->kind, KINDS_WITH_HOLDERS))
		comparison->blame.analysis.add(&comparison->blame.analysis, interval, route);
}

static void comparison_flush(struct analysis *analysis)
{
	struct comparison *comparison = (struct comparison *)analysis;

	comparison->blame.analysis.flush(&comparison->blame.analysis);
}

static int64_t largest_change(const struct figures *before, const struct figures *after)
{
	if (before->max_ns == TIME_NONE || after->max_ns == TIME_NONE)
		return TIME_NONE;
	int64_t change_ns = after->max_ns - before->max_ns;
	for (enum percentile p = 0; before->count && after->count && p < PERCENTILE_COUNT; p++)
		if (p != P999 &&
		    llabs(after->percentiles_ns[p] - before->percentiles_ns[p]) > llabs(change_ns))
			change_ns = after->percentiles_ns[p] - before->percentiles_ns[p];
	return change_ns;
}

static struct run_figures figures_of_run(const struct comparison *comparison, uint32_t group)
{
	struct figures own = stats_figures(&comparison->stats, &group, 1);

	return (struct run_figures){ { own.count ? own.percentiles_ns[P50] : TIME_NONE,
				       own.count ? own.percentiles_ns[P99] : TIME_NONE,
				       comparison->series.items[group].open_ns ?: own.max_ns } };
}

/* The groups have one name, and are in the order of their traces. */
static struct pair judge(const struct comparison *comparison, const uint32_t *groups, size_t count)
{
	const struct selection *selection = comparison->stats.groups.selection;
	struct pair pair = { *groups };
	struct series series[SIDE_COUNT] = { 0 };
	struct runs runs[SIDE_COUNT] = { 0 };
	int64_t open_ns[SIDE_COUNT] = { 0 };

	for (size_t i = 0; i < count; i++) {
		enum side side = comparison_side(
			comparison, comparison->stats.groups.keys.items[groups[i]].trace);

		series[side] = comparison->series.items[groups[i]];
		open_ns[side] = MAX(open_ns[side], series[side].open_ns);
		ARRAY_PUSH(&runs[side], selection->member_count > SIDE_COUNT ?
						figures_of_run(comparison, groups[i]) :
						(struct run_figures){ 0 });
	}
	pair.figures[BEFORE] = stats_figures(&comparison->stats, groups, runs[BEFORE].count);
	pair.figures[AFTER] =
		stats_figures(&comparison->stats, groups + runs[BEFORE].count, runs[AFTER].count);
	pair.change = selection->member_count > SIDE_COUNT ?
			      change_judge_runs(runs) :
			      change_judge(series, pair.figures,
					   !(selection->query->kinds & ~KINDS_WITH_HOLDERS));
	for (size_t side = 0; side < SIDE_COUNT; side++) {
		pair.max_is_open[side] = open_ns[side] && open_ns[side] > pair.figures[side].max_ns;
		if (pair.max_is_open[side])
			pair.figures[side].max_ns = open_ns[side];
		free(runs[side].items);
	}
	pair.change_ns = largest_change(&pair.figures[BEFORE], &pair.figures[AFTER]);
	return pair;
}

static int compare_names(const void *a, const void *b, void *data)
{
	const struct groups *groups = data;
	struct group_key left = groups->keys.items[*(const uint32_t *)a];
	struct group_key right = groups->keys.items[*(const uint32_t *)b];

	left.trace = right.trace = 0;
	return group_keys_compare(groups, &left, &right);
}

static int compare_names_and_traces(const void *a, const void *b, void *data)
{
	const struct groups *groups = data;

	return compare_names(a, b, data) ?:
					   COMPARE(groups->keys.items[*(const uint32_t *)a].trace,
						   groups->keys.items[*(const uint32_t *)b].trace);
}

static int64_t weight_of(const struct pair *pair)
{
	return pair->change_ns != TIME_NONE ?
		       llabs(pair->change_ns) :
		       MAX(pair->figures[BEFORE].max_ns, pair->figures[AFTER].max_ns);
}

static int compare_pairs(const void *a, const void *b)
{
	const struct pair *left = a;
	const struct pair *right = b;

	return COMPARE(left->change_ns == TIME_NONE, right->change_ns == TIME_NONE) ?:
		       COMPARE(weight_of(right), weight_of(left))		    ?:
		       COMPARE(left->group, right->group);
}

static void pair_groups(struct comparison *comparison)
{
	struct groups *groups = &comparison->stats.groups;
	uint32_t *order = groups_in_order(groups);
	size_t count = 0;

	/* A group may have nothing but a short open wait. */
	for (size_t i = 0; i < groups->keys.count; i++)
		if (comparison->series.items[order[i]].lengths.count)
			order[count++] = order[i];
	qsort_r(order, count, sizeof(*order), compare_names_and_traces, groups);
	for (size_t first = 0, end = 1; first < count; first = end++) {
		while (end < count && !compare_names(&order[first], &order[end], groups))
			end++;
		ARRAY_PUSH(&comparison->pairs, judge(comparison, order + first, end - first));
	}
	ARRAY_SORT(&comparison->pairs, compare_pairs);
}

static int compare_culprits(const void *a, const void *b, void *names)
{
	const struct culprit *left = a;
	const struct culprit *right = b;

	return COMPARE(llabs(right->change_ns), llabs(left->change_ns)) ?:
		       COMPARE(left->kind, right->kind)			?:
		       names_compare(names, left->name, right->name);
}

static int64_t per_second(int64_t held_ns, int64_t length_ns)
{
	return time_clamped((wide_int)held_ns * NS_PER_S / MAX(length_ns, 1));
}

static void pair_culprits(struct comparison *comparison, const struct selection *selection)
{
	const struct blame *blame = &comparison->blame;

	foreach (share, &blame->ledger.shares) {
		uint32_t trace = blame->groups.keys.items[share->account].trace;
		enum side side = comparison_side(comparison, trace);
		enum actor_kind kind = actor_kind(share->holder);
		const struct threads *threads = model_threads(selection_model(selection, trace));
		uint32_t id = actor_id(share->holder);
		name_id name = kind == ACTOR_THREAD ? threads_at(threads, id)->comm : id;
		struct culprit *culprit =
			KEYED_FIND_OR_ADD(&comparison->culprits, actor_of(kind, name));

		culprit->kind = kind;
		culprit->name = name;
		culprit->held_ns[side] = add_saturating(culprit->held_ns[side], share->held_ns);
		culprit->change_ns =
			per_second(culprit->held_ns[AFTER], comparison->lengths_ns[AFTER]) -
			per_second(culprit->held_ns[BEFORE], comparison->lengths_ns[BEFORE]);
	}
	if (comparison->culprits.count)
		qsort_r(comparison->culprits.items, comparison->culprits.count,
			sizeof(struct culprit), compare_culprits,
			model_info(selection->model)->names);
}

bool comparison_run(struct comparison *comparison, struct selection *selection, unsigned by,
		    uint32_t before_count, struct error *err)
{
	struct hist_options whole = HIST_DEFAULTS;

	*comparison = (struct comparison){ { .wants_holders =
						     selection->finds_rounds ||
						     (selection->query->kinds & KINDS_WITH_HOLDERS),
					     .reset = comparison_reset,
					     .add = comparison_add,
					     .add_open = comparison_add_open,
					     .flush = comparison_flush },
					   before_count };
	whole.uniform = true;
	stats_init(&comparison->stats, selection, by | BY_TRACE);
	hist_init(&comparison->hist, selection, BY_TRACE, &whole);
	blame_init(&comparison->blame, selection, BY_TRACE);
	if (!selection_run(selection, &comparison->analysis, err))
		return false;
	for (uint32_t trace = 0; trace < selection->member_count; trace++)
		comparison->lengths_ns[comparison_side(comparison, trace)] +=
			MAX(selection->members[trace].length_ns, 0);
	pair_groups(comparison);
	pair_culprits(comparison, selection);
	return true;
}

void comparison_clear(struct comparison *comparison)
{
	stats_clear(&comparison->stats);
	foreach (series, &comparison->series)
		block_hist_clear(&series->lengths);
	free(comparison->series.items);
	hist_clear(&comparison->hist);
	blame_clear(&comparison->blame);
	free(comparison->pairs.items);
	KEYED_CLEAR(&comparison->culprits);
}
