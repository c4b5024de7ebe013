#include "aggregate/stats.h"

#include <math.h>
#include <pthread.h>

/* A group with fewer values takes less room as it is. */
#define WORTH_CONDENSING 256
/* The percentiles of fewer take less time than starting a thread. */
#define WORTH_SHARING 100000

static void stats_reset(struct analysis *analysis)
{
	stats_clear((struct stats *)analysis);
}

NOINLINE static void condense_all(struct stats *stats)
{
	for (size_t i = 0; i < stats->tallies.count; i++)
		if (stats->tallies.items[i].count >= WORTH_CONDENSING)
			samples_condense(&stats->tallies.items[i].samples);
}

static void add_delays(struct delay_tally *sum, struct delay_tally more)
{
	sum->count += more.count;
	sum->total_ns = add_saturating(sum->total_ns, more.total_ns);
	sum->max_ns = MAX(sum->max_ns, more.max_ns);
}

/* What only rounds, calls, handlers and requests have. */
NOINLINE static void add_particulars(struct tally *tally, const struct interval *interval)
{
	tally->late += kind_is_in(interval->kind, KINDS_OF_ROUNDS) && interval->round.is_late;
	if (kind_is_in(interval->kind, KINDS_OF_CALLS) && !interval->call.is_recursive)
		tally->outer_ns = add_saturating(tally->outer_ns, interval_length(interval));
	if (kind_is_in(interval->kind, KINDS_OF_IRQS) && interval->delay_ns != TIME_NONE)
		add_delays(&tally->delays,
			   (struct delay_tally){ 1, interval->delay_ns, interval->delay_ns });
	if (interval->kind == KIND_REQUEST) {
		int64_t queued_ns = interval_length(interval) - interval->self_ns;

		add_delays(&tally->delays, (struct delay_tally){ 1, queued_ns, queued_ns });
	}
}

__attribute__((always_inline)) static inline uint32_t
tally_interval(struct stats *stats, const struct interval *interval)
{
	uint32_t group = groups_find(&stats->groups, interval);
	int64_t length_ns = interval_length(interval);

	ARRAY_EXTEND(&stats->tallies, (size_t)group + 1);
	struct tally *tally = &stats->tallies.items[group];
	if (UNLIKELY(length_ns > tally->max_ns) || UNLIKELY(!tally->count)) {
		tally->max_ns = length_ns;
		tally->max_at_ns = interval->end_ns;
		tally->max_trace = stats->groups.selection->trace;
	}
	if (UNLIKELY(length_ns < tally->min_ns) || UNLIKELY(!tally->count))
		tally->min_ns = length_ns;
	tally->total_ns = add_saturating(tally->total_ns, length_ns);
	tally->self_ns = add_saturating(tally->self_ns, interval->self_ns);
	tally->squares += (wide_uint)(uint64_t)length_ns * (uint64_t)length_ns;
	samples_add(&tally->samples, length_ns);
	if (!kind_is_in(interval->kind, KINDS_OF_STATES))
		add_particulars(tally, interval);
	if (UNLIKELY(++tally->count == WORTH_CONDENSING) && stats->count > EXACT_PERCENTILE_LIMIT)
		samples_condense(&tally->samples);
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
	for (size_t i = 0; i < count; i++) {
		struct tally *tally = &stats->tallies.items[groups[i]];

		samples_clear(&tally->samples);
		*tally = (struct tally){ 0 };
	}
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
		samples_clear(&stats->tallies.items[i].samples);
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

/* n * variance is the sum of squares less sum^2 / n, which is exact but for a remainder. */
static double stdev_of(const struct tally *tally)
{
	wide_uint sum_squared = (wide_uint)tally->total_ns * (wide_uint)tally->total_ns;
	wide_uint whole_part = tally->squares - sum_squared / tally->count;
	long double spread =
		(long double)whole_part - (long double)(sum_squared % tally->count) / tally->count;

	return (double)sqrtl(MAX(spread, 0) / (tally->count - 1));
}

static void add_tally(struct tally *sum, const struct tally *tally)
{
	if (!tally->count)
		return;
	if (!sum->count || tally->max_ns > sum->max_ns ||
	    (tally->max_ns == sum->max_ns && tally->max_at_ns < sum->max_at_ns)) {
		sum->max_ns = tally->max_ns;
		sum->max_at_ns = tally->max_at_ns;
		sum->max_trace = tally->max_trace;
	}
	sum->min_ns = sum->count ? MIN(sum->min_ns, tally->min_ns) : tally->min_ns;
	sum->count += tally->count;
	sum->total_ns = add_saturating(sum->total_ns, tally->total_ns);
	sum->self_ns = add_saturating(sum->self_ns, tally->self_ns);
	sum->outer_ns = add_saturating(sum->outer_ns, tally->outer_ns);
	sum->squares += tally->squares;
	sum->late += tally->late;
	add_delays(&sum->delays, tally->delays);
}

struct figures stats_figures(const struct stats *stats, const uint32_t *groups, size_t count)
{
	const struct samples *only = NULL;
	AUTO_FREE const struct samples **many =
		count > 1 ? alloc_zeroed(count, sizeof(struct samples *)) : NULL;
	const struct samples **sets = many ?: &only;
	struct figures figures = { .min_ns = TIME_NONE,
				   .avg_ns = TIME_NONE,
				   .max_ns = TIME_NONE,
				   .max_at_ns = TIME_NONE,
				   .stdev_ns = TIME_NONE,
				   .percentiles_ns = { TIME_NONE, TIME_NONE, TIME_NONE },
				   .exact = true };
	struct tally sum = { 0 };

	for (size_t i = 0; i < count; i++) {
		add_tally(&sum, &stats->tallies.items[groups[i]]);
		sets[i] = &stats->tallies.items[groups[i]].samples;
	}
	if (sum.count) {
		figures.count = sum.count;
		figures.total_ns = sum.total_ns;
		figures.self_ns = sum.self_ns;
		figures.outer_ns = sum.outer_ns;
		figures.delays = sum.delays;
		figures.late = sum.late;
		figures.min_ns = sum.min_ns;
		figures.avg_ns = (int64_t)(((uint64_t)sum.total_ns + sum.count / 2) / sum.count);
		figures.max_ns = sum.max_ns;
		figures.max_at_ns = sum.max_at_ns;
		figures.max_trace = sum.max_trace;
		figures.exact_stdev_ns = sum.count > 1 ? stdev_of(&sum) : 0;
		figures.stdev_ns =
			sum.count > 1 ? llround(MIN(figures.exact_stdev_ns, (double)TIME_LIMIT)) :
					TIME_NONE;
		figures.exact = samples_percentiles(sets, count, sum.count, USUAL_PERCENTILES,
						    figures.percentiles_ns);
		for (size_t i = 0; i < PERCENTILE_COUNT; i++)
			figures.percentiles_ns[i] =
				MIN(MAX(figures.percentiles_ns[i], sum.min_ns), sum.max_ns);
	}
	return figures;
}

struct total_job {
	const struct stats *stats;
	const uint32_t *groups;
	size_t count;
	struct figures *figures;
};

static void *work_out_total(void *argument)
{
	const struct total_job *job = argument;

	*job->figures = stats_figures(job->stats, job->groups, job->count);
	return NULL;
}

/* The total looks at every value again, so it takes as long as all the groups do. */
struct figures *stats_figures_of_each(const struct stats *stats, const uint32_t *groups,
				      size_t count, bool with_total, unsigned jobs)
{
	struct figures *figures = alloc_zeroed(count + 1, sizeof(*figures));
	struct total_job total = { stats, groups, count, &figures[count] };
	pthread_t thread;
	bool is_shared = with_total && jobs > 1 && stats->count >= WORTH_SHARING &&
			 pthread_create(&thread, NULL, work_out_total, &total) == 0;

	for (size_t i = 0; i < count; i++)
		figures[i] = stats_figures(stats, &groups[i], 1);
	if (is_shared)
		pthread_join(thread, NULL);
	else if (with_total)
		work_out_total(&total);
	return figures;
}

int64_t stats_percentile(const struct stats *stats, uint32_t group, uint32_t millionths,
			 bool *exact)
{
	const struct tally *tally = &stats->tallies.items[group];
	int64_t results[PERCENTILE_COUNT];

	*exact = samples_percentiles(&(const struct samples *){ &tally->samples }, 1, tally->count,
				     (uint32_t[]){ millionths, millionths, millionths }, results);
	return MIN(MAX(results[0], tally->min_ns), tally->max_ns);
}
