#include "report/summary_parts.h"

static void digest_reset(struct analysis *analysis)
{
	struct digest *digest = (struct digest *)analysis;

	digest_clear(digest);
	if (analysis->observer)
		digest->delays.analysis.reset(&digest->delays.analysis);
}

static void digest_flush(struct analysis *analysis)
{
	history_add_holders(&((struct digest *)analysis)->delays.history);
}

static void digest_add(struct analysis *analysis, const struct interval *interval,
		       struct route route)
{
	struct digest *digest = (struct digest *)analysis;
	struct top *worst =
		interval->kind == KIND_PREEMPTED ? &digest->preemptions : &digest->wake_ups;

	digest->stats.analysis.add(&digest->stats.analysis, interval, route);
	if (!(KIND_BIT(interval->kind) & KINDS_OF_WAITS))
		return;
	worst->analysis.add(&worst->analysis, interval, route);
	if (analysis->observer)
		digest->delays.analysis.add(&digest->delays.analysis, interval, route);
	if (digest->windows.groups.by)
		digest->windows.analysis.add(&digest->windows.analysis, interval, route);
}

static void digest_add_open(struct analysis *analysis, const struct interval *interval,
			    struct route route)
{
	struct digest *digest = (struct digest *)analysis;

	digest->open.analysis.add(&digest->open.analysis, interval, route);
	if (analysis->observer)
		digest->delays.analysis.add_open(&digest->delays.analysis, interval, route);
}

void digest_init(struct digest *digest, struct selection *selection, size_t limit, bool with_delays)
{
	digest->analysis =
		(struct analysis){ .wants_holders = true,
				   .reset = digest_reset,
				   .add = digest_add,
				   .add_open = digest_add_open,
				   .flush = digest_flush,
				   .observer = with_delays ? &digest->delays.analysis : NULL };
	delays_init(&digest->delays, selection, selection->query, SIZE_MAX);
	digest->delays.one_per_thread = true;
	stats_init(&digest->stats, selection, BY_THREAD | BY_KIND);
	stats_init(&digest->windows, selection, BY_WINDOW);
	top_init(&digest->wake_ups, selection, 0, limit);
	top_init(&digest->preemptions, selection, 0, limit);
	top_init(&digest->open, selection, 0, limit);
}

void digest_clear(struct digest *digest)
{
	stats_clear(&digest->stats);
	stats_clear(&digest->windows);
	top_clear(&digest->wake_ups);
	top_clear(&digest->preemptions);
	top_clear(&digest->open);
	delays_clear(&digest->delays);
}

struct figures digest_figures(const struct digest *digest, kind_set kinds)
{
	const struct groups *groups = &digest->stats.groups;
	ARRAY(uint32_t) chosen = { 0 };
	struct figures figures;

	for (uint32_t group = 0; group < groups->keys.count; group++)
		if (KIND_BIT(groups->keys.items[group].kind) & kinds)
			ARRAY_PUSH(&chosen, group);
	figures = stats_figures(&digest->stats, chosen.items, chosen.count);
	free(chosen.items);
	return figures;
}

static int compare_thread_waits(const void *a, const void *b)
{
	const struct thread_waits *left = a;
	const struct thread_waits *right = b;
	int order = COMPARE(MAX(right->worst_wake_up_ns, right->worst_preemption_ns),
			    MAX(left->worst_wake_up_ns, left->worst_preemption_ns));

	return order ? order : COMPARE(left->thread, right->thread);
}

struct thread_waits_list digest_thread_waits(const struct digest *digest)
{
	const struct groups *groups = &digest->stats.groups;
	uint32_t *order = groups_in_order(groups);
	struct thread_waits_list all = { 0 };

	for (size_t i = 0; i < groups->keys.count; i++) {
		const struct group_key *key = &groups->keys.items[order[i]];
		const struct tally *tally = &digest->stats.tallies.items[order[i]];
		struct thread_waits *last;

		if (!(KIND_BIT(key->kind) & KINDS_OF_WAITS))
			continue;
		if (!all.count || all.items[all.count - 1].thread != key->thread)
			ARRAY_PUSH(&all, (struct thread_waits){ key->thread, 0, 0, TIME_NONE,
								TIME_NONE, 0 });
		last = &all.items[all.count - 1];
		last->total_ns = add_saturating(last->total_ns, tally->total_ns);
		if (key->kind == KIND_PREEMPTED) {
			last->preemptions = tally->count;
			last->worst_preemption_ns = tally->max_ns;
		} else {
			last->wake_ups += tally->count;
			last->worst_wake_up_ns = MAX(last->worst_wake_up_ns, tally->max_ns);
		}
	}
	free(order);
	ARRAY_SORT(&all, compare_thread_waits);
	return all;
}
