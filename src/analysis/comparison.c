#include "analysis/comparison.h"

#include <math.h>

/* A change counts from one such step, and where chance would give it once in a thousand times. */
#define STEP_RATIO (5 * (int64_t)RATIO_DENOMINATOR / 4)
#define SIGNIFICANT_G 10.83
#define FEWEST_FOR_CHANGE 10
#define FEWEST_FOR_NONE 20
#define STRIKING_RATIO 2
#define TRIFLE_RATIO 10

static void comparison_add(struct view *view, const struct interval *interval, struct route route)
{
	struct comparison *comparison = (struct comparison *)view;

	comparison->stats.view.add(&comparison->stats.view, interval, route);
	comparison->fine.view.add(&comparison->fine.view, interval, route);
	comparison->hist.view.add(&comparison->hist.view, interval, route);
	if (route.count)
		comparison->blame.view.add(&comparison->blame.view, interval, route);
}

static void comparison_flush(struct view *view)
{
	struct comparison *comparison = (struct comparison *)view;

	comparison->blame.view.flush(&comparison->blame.view);
}

static double likelihood_term(double seen, double expected)
{
	return seen > 0 ? seen * log(seen / expected) : 0;
}

/* The G-test of whether `some` of `all` is a larger share than `others` of `other_all`. */
static bool is_larger_share(double some, double all, double others, double other_all)
{
	double share = (some + others) / (all + other_all);

	return some * other_all > others * all &&
	       2 * (likelihood_term(some, all * share) +
		    likelihood_term(all - some, all * (1 - share)) +
		    likelihood_term(others, other_all * share) +
		    likelihood_term(other_all - others, other_all * (1 - share))) >
		       SIGNIFICANT_G;
}

/* The greatest length that clearly more of the group pass, by a whole step, than of the other; or
 * 0. */
static int64_t excess_of(const struct hist *fine, uint32_t group, uint32_t other)
{
	double all = (double)fine->by_group.items[group].count;
	double other_all = (double)fine->by_group.items[other].count;
	double above = all;
	double others_above = other_all;
	int64_t length_ns = 0;

	for (uint32_t place = 0; above > 0; place++) {
		struct bucket bucket = hist_bucket(fine, group, place);

		above -= (double)bucket.count;
		if (is_larger_share(above, all, others_above, other_all))
			length_ns = bucket.high_ns;
		others_above -= (double)hist_bucket(fine, other, place).count;
	}
	return length_ns;
}

static bool differ_strikingly(int64_t a, int64_t b)
{
	return MAX(a, b) / STRIKING_RATIO > MIN(a, b);
}

static void judge(struct pair *pair, const struct hist *fine)
{
	const struct figures *before = &pair->figures[BEFORE];
	const struct figures *after = &pair->figures[AFTER];
	int64_t worse_ns;
	int64_t better_ns;

	pair->change_ns = TIME_NONE;
	pair->change = before->count ? CHANGE_GONE : CHANGE_NEW;
	if (!before->count || !after->count)
		return;
	pair->change_ns = after->max_ns - before->max_ns;
	for (enum percentile p = P50; p <= P99; p++)
		if (llabs(after->percentiles_ns[p] - before->percentiles_ns[p]) >
		    llabs(pair->change_ns))
			pair->change_ns = after->percentiles_ns[p] - before->percentiles_ns[p];
	worse_ns = excess_of(fine, pair->groups[AFTER], pair->groups[BEFORE]);
	better_ns = excess_of(fine, pair->groups[BEFORE], pair->groups[AFTER]);
	if ((worse_ns || better_ns) && MIN(before->count, after->count) >= FEWEST_FOR_CHANGE)
		pair->change = better_ns <= worse_ns / TRIFLE_RATIO ? CHANGE_WORSE :
			       worse_ns <= better_ns / TRIFLE_RATIO ? CHANGE_BETTER :
								      CHANGE_MIXED;
	else if (MIN(before->count, after->count) < FEWEST_FOR_NONE ||
		 differ_strikingly(before->max_ns, after->max_ns))
		pair->change = CHANGE_TOO_FEW;
	else
		pair->change = CHANGE_NONE;
}

static int compare_names(const void *a, const void *b, void *data)
{
	const struct groups *groups = data;
	struct group_key left = groups->keys.items[*(const uint32_t *)a];
	struct group_key right = groups->keys.items[*(const uint32_t *)b];

	left.trace = right.trace = 0;
	return group_keys_compare(groups, &left, &right);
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
	int order = COMPARE(left->change_ns == TIME_NONE, right->change_ns == TIME_NONE);

	order = order ? order : COMPARE(weight_of(right), weight_of(left));
	return order ? order :
		       COMPARE(MIN(left->groups[BEFORE], left->groups[AFTER]),
			       MIN(right->groups[BEFORE], right->groups[AFTER]));
}

static void pair_groups(struct comparison *comparison)
{
	struct groups *groups = &comparison->stats.groups;
	uint32_t *order = groups_in_order(groups);

	qsort_r(order, groups->keys.count, sizeof(*order), compare_names, groups);
	for (size_t i = 0; i < groups->keys.count; i++) {
		if (!i || compare_names(&order[i - 1], &order[i], groups))
			ARRAY_PUSH(&comparison->pairs, (struct pair){ { GROUP_NONE, GROUP_NONE } });
		comparison->pairs.items[comparison->pairs.count - 1]
			.groups[groups->keys.items[order[i]].trace] = order[i];
	}
	for (struct pair *pair = comparison->pairs.items;
	     pair < comparison->pairs.items + comparison->pairs.count; pair++) {
		for (size_t side = 0; side < SIDE_COUNT; side++)
			pair->figures[side] = stats_figures(&comparison->stats, &pair->groups[side],
							    pair->groups[side] != GROUP_NONE);
		judge(pair, &comparison->fine);
	}
	ARRAY_SORT(&comparison->pairs, compare_pairs);
	free(order);
}

static int compare_culprits(const void *a, const void *b, void *names)
{
	const struct culprit *left = a;
	const struct culprit *right = b;

	if (llabs(left->change_ns) != llabs(right->change_ns))
		return COMPARE(llabs(right->change_ns), llabs(left->change_ns));
	return left->kind != right->kind ? COMPARE(left->kind, right->kind) :
					   names_compare(names, left->name, right->name);
}

static int64_t per_second(int64_t held_ns, const struct member *member)
{
	return time_clamped((wide_int)held_ns * NS_PER_S / MAX(member->length_ns, 1));
}

static void pair_culprits(struct comparison *comparison, const struct selection *selection)
{
	const struct blame *blame = &comparison->blame;
	struct map positions = { 0 };

	for (size_t i = 0; i < blame->ledger.shares.count; i++) {
		const struct share *share = &blame->ledger.shares.items[i];
		uint32_t side = blame->groups.keys.items[share->account].trace;
		enum actor_kind kind = actor_kind(share->holder);
		name_id name = kind == ACTOR_THREAD ?
				       threads_at(model_threads(selection_model(selection, side)),
						  actor_id(share->holder))
					       ->comm :
				       actor_id(share->holder);
		uint32_t position = map_get(&positions, actor_of(kind, name));
		struct culprit *culprit;

		if (!position) {
			ARRAY_PUSH(&comparison->culprits, (struct culprit){ kind, name });
			map_put(&positions, actor_of(kind, name),
				position = (uint32_t)comparison->culprits.count);
		}
		culprit = &comparison->culprits.items[position - 1];
		culprit->held_ns[side] = add_saturating(culprit->held_ns[side], share->held_ns);
		culprit->change_ns =
			per_second(culprit->held_ns[AFTER], &selection->members[AFTER]) -
			per_second(culprit->held_ns[BEFORE], &selection->members[BEFORE]);
	}
	if (comparison->culprits.count)
		qsort_r(comparison->culprits.items, comparison->culprits.count,
			sizeof(struct culprit), compare_culprits,
			model_info(selection->model)->names);
	map_clear(&positions);
}

bool comparison_run(struct comparison *comparison, struct selection *selection, unsigned by,
		    struct error *err)
{
	struct hist_options whole = HIST_DEFAULTS;

	*comparison =
		(struct comparison){ { .wants_holders = selection->query->kinds & KINDS_OF_WAITS,
				       .add = comparison_add,
				       .flush = comparison_flush } };
	whole.uniform = true;
	stats_init(&comparison->stats, selection, by | BY_TRACE);
	hist_init(&comparison->fine, selection, by | BY_TRACE,
		  &(struct hist_options){ STEP_RATIO, 1 });
	hist_init(&comparison->hist, selection, BY_TRACE, &whole);
	blame_init(&comparison->blame, selection, BY_TRACE);
	if (!selection_run(selection, &comparison->view, err))
		return false;
	pair_groups(comparison);
	pair_culprits(comparison, selection);
	return true;
}

void comparison_clear(struct comparison *comparison)
{
	stats_clear(&comparison->stats);
	hist_clear(&comparison->fine);
	hist_clear(&comparison->hist);
	blame_clear(&comparison->blame);
	free(comparison->pairs.items);
	free(comparison->culprits.items);
}
