#include "aggregate/stats.h"

/* A group with fewer values takes less room as it is. */
#define WORTH_CONDENSING 256

static void stats_reset(struct analysis *analysis)
{
	stats_clear((struct stats *)analysis);
}

NOINLINE static void condense_all(struct stats *stats)
{
	for (size_t i = 0; i < stats->tallies.count; i++)
		if (stats->tallies.items[i].count >= WORTH_CONDENSING)
			samples_condense(&stats->tallies.items[i].extras->samples);
}

void tally_add_plain_values(struct samples *samples, const struct tally *tally)
{
	if (tally->count)
		samples_add(samples, tally->min_ns);
	if (tally->count > 1)
		samples_add(samples, tally->max_ns);
}

NOINLINE static void add_extras(struct tally *tally)
{
	wide_uint squares = tally_squares(tally);

	tally->extras = NEW(struct tally_extras);
	tally->extras->squares = squares;
	tally_add_plain_values(&tally->extras->samples, tally);
}

static void tally_clear(struct tally *tally)
{
	if (tally->extras)
		samples_clear(&tally->extras->samples);
	free(tally->extras);
	*tally = (struct tally){ 0 };
}

static inline bool has_particulars(const struct interval *interval)
{
	return !kind_is_in(interval->kind, KINDS_OF_STATES) &&
	       (!kind_is_in(interval->kind, KINDS_OF_CALLS) || interval->call.is_recursive);
}

/* What only rounds, recursive calls, handlers and requests have. */
NOINLINE static void add_particulars(struct tally_extras *tally, const struct interval *interval)
{
	tally->late += kind_is_in(interval->kind, KINDS_OF_ROUNDS) && interval->round.is_late;
	if (kind_is_in(interval->kind, KINDS_OF_CALLS))
		tally->recursive_ns =
			add_saturating(tally->recursive_ns, interval_length(interval));
	if (kind_is_in(interval->kind, KINDS_OF_IRQS) && interval->delay_ns != TIME_NONE)
		delay_tally_add(&tally->delays,
				(struct delay_tally){ 1, interval->delay_ns, interval->delay_ns });
	if (interval->kind == KIND_REQUEST) {
		int64_t queued_ns = interval_length(interval) - interval->self_ns;

		delay_tally_add(&tally->delays, (struct delay_tally){ 1, queued_ns, queued_ns });
	}
}

__attribute__((always_inline)) static inline uint32_t
tally_interval(struct stats *stats, const struct interval *interval)
{
	uint32_t group = groups_find(&stats->groups, interval);
	int64_t length_ns = interval_length(interval);

	ARRAY_EXTEND(&stats->tallies, (size_t)group + 1);
	struct tally *tally = &stats->tallies.items[group];
	if (UNLIKELY(!tally->extras) &&
	    (tally->count == 2 || has_particulars(interval) || stats->groups.selection->trace))
		add_extras(tally);
	struct tally_extras *extras = tally->extras;
	if (UNLIKELY(length_ns > tally->max_ns) || UNLIKELY(!tally->count)) {
		tally->max_ns = length_ns;
		tally->max_at_ns = interval->end_ns;
		if (extras)
			extras->max_trace = stats->groups.selection->trace;
	}
	if (UNLIKELY(length_ns < tally->min_ns) || UNLIKELY(!tally->count))
		tally->min_ns = length_ns;
	tally->total_ns = add_saturating(tally->total_ns, length_ns);
	tally->self_ns = add_saturating(tally->self_ns, interval->self_ns);
	tally->count++;
	if (UNLIKELY(!extras))
		return group;
	extras->squares += square_of(length_ns);
	samples_add(&extras->samples, length_ns);
	if (has_particulars(interval))
		add_particulars(extras, interval);
	if (UNLIKELY(tally->count == WORTH_CONDENSING) && stats->count > EXACT_PERCENTILE_LIMIT)
		samples_condense(&extras->samples);
	return group;
}

static void count_intervals(struct stats *stats, size_t count)
{
	if (stats->count <= EXACT_PERCENTILE_LIMIT && stats->count + count > EXACT_PERCENTILE_LIMIT)
		condense_all(stats);
	stats->count += count;
}

uint32_t stats_take(struct stats *stats, const struct interval *interval)
{
	count_intervals(stats, 1);
	return tally_interval(stats, interval);
}

void stats_empty(struct stats *stats, const uint32_t *groups, size_t count)
{
	for (size_t i = 0; i < count; i++)
		tally_clear(&stats->tallies.items[groups[i]]);
	stats->count = 0;
}

static void stats_add(struct analysis *analysis, const struct interval *interval,
		      struct route route)
{
	(void)route;
	stats_take((struct stats *)analysis, interval);
}

static void stats_add_batch(struct analysis *analysis, const struct interval_batch *batch)
{
	const struct interval *end = batch->items + batch->count;

	count_intervals((struct stats *)analysis, batch->count);
	for (const struct interval *interval = batch->items; interval < end; interval++)
		tally_interval((struct stats *)analysis, interval);
}

void stats_init(struct stats *stats, const struct selection *selection, unsigned by)
{
	*stats = (struct stats){
		.analysis = { .add_batch = stats_add_batch, .reset = stats_reset, .add = stats_add }
	};
	groups_init(&stats->groups, selection, by);
}

void stats_clear(struct stats *stats)
{
	for (size_t i = 0; i < stats->tallies.count; i++)
		tally_clear(&stats->tallies.items[i]);
	free(stats->tallies.items);
	memset(&stats->tallies, 0, sizeof(stats->tallies));
	stats->count = 0;
	groups_clear(&stats->groups);
}

static void add_idle_threads(struct groups *groups, struct selection *selection)
{
	const struct threads *threads = model_threads(selection->model);
	AUTO_FREE bool *has_group = alloc_zeroed(threads->limit, sizeof(bool));

	foreach (key, &groups->keys)
		if (key->trace == selection->trace)
			has_group[key->thread] = true;
	foreach_thread (thread, threads) {
		struct interval none = { .end_ns = selection->first_window_ns,
					 .thread = thread->id,
					 .comm = thread->comm,
					 .prio = PRIO_NONE,
					 .cpu = CPU_NONE,
					 .kind = KIND_COUNT };

		if (!has_group[thread->id] && selection_has_thread(selection, thread))
			groups_find(groups, &none);
	}
}

void stats_add_idle_threads(struct stats *stats, struct selection *selection)
{
	for (uint32_t trace = 0; trace < selection->member_count; trace++) {
		selection->trace = trace;
		selection->model = selection->members[trace].model;
		selection->first_window_ns = selection->members[trace].first_window_ns;
		add_idle_threads(&stats->groups, selection);
	}
	ARRAY_EXTEND(&stats->tallies, stats->groups.keys.count);
}
