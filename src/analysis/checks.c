#include "analysis/checks.h"

static uint32_t find_group(struct checks *checks, const struct interval *interval)
{
	size_t group = groups_find(&checks->stats.groups, interval);

	ARRAY_EXTEND(&checks->stats.tallies, group + 1);
	ARRAY_EXTEND(&checks->allowed, (group + 1) * checks->assertions->count);
	ARRAY_EXTEND(&checks->longest, group + 1);
	ARRAY_EXTEND(&checks->open, group + 1);
	return (uint32_t)group;
}

static void keep_longer(const struct checks *checks, struct offender *offender,
			const struct interval *interval)
{
	if (!offender->is_set || interval_length(interval) > interval_length(&offender->interval))
		*offender =
			(struct offender){ *interval, checks->stats.groups.selection->trace, true };
}

static void checks_add(struct view *view, const struct interval *interval, struct route route)
{
	struct checks *checks = (struct checks *)view;
	const struct assertions *assertions = checks->assertions;
	uint32_t group = find_group(checks, interval);

	checks->stats.view.add(&checks->stats.view, interval, route);
	keep_longer(checks, &checks->longest.items[group], interval);
	for (size_t i = 0; i < assertions->count; i++)
		checks->allowed.items[group * assertions->count + i] +=
			assertion_allows(&assertions->items[i], interval_length(interval));
}

/* One that breaks no limit makes no group, which would have nothing to be judged by. */
static void checks_add_open(struct view *view, const struct interval *interval, struct route route)
{
	struct checks *checks = (struct checks *)view;

	(void)route;
	for (size_t i = 0; i < checks->assertions->count; i++) {
		const struct assertion *assertion = &checks->assertions->items[i];

		if (assertion->measure == MEASURE_MAX && assertion->is_upper &&
		    !assertion_allows(assertion, interval_length(interval))) {
			uint32_t group = find_group(checks, interval);

			keep_longer(checks, &checks->open.items[group], interval);
		}
	}
}

static void checks_reset(struct view *view)
{
	struct checks *checks = (struct checks *)view;

	stats_clear(&checks->stats);
	checks->allowed.count = checks->longest.count = checks->open.count = 0;
}

void checks_init(struct checks *checks, const struct selection *selection, unsigned by,
		 const struct assertions *assertions)
{
	*checks = (struct checks){
		{ .reset = checks_reset, .add = checks_add, .add_open = checks_add_open },
		assertions
	};
	stats_init(&checks->stats, selection, by);
}

void checks_clear(struct checks *checks)
{
	stats_clear(&checks->stats);
	free(checks->allowed.items);
	free(checks->longest.items);
	free(checks->open.items);
}

/* A percentile of many intervals is only near, but a count of those on each side of the limit is
 * not. */
static bool percentile_holds(const struct assertion *assertion, uint64_t count, uint64_t allowed)
{
	uint64_t rank = nearest_rank(count, assertion->millionths);

	return assertion->is_upper ? allowed >= rank : count - allowed < rank;
}

struct outcome checks_outcome(const struct checks *checks, uint32_t group, size_t place)
{
	const struct assertion *assertion = &checks->assertions->items[place];
	const struct offender *open = &checks->open.items[group];
	struct figures all = stats_figures(&checks->stats, &group, 1);
	const int64_t figures[] = { (int64_t)all.count, all.total_ns, all.min_ns, all.avg_ns,
				    all.max_ns,		all.stdev_ns, TIME_NONE };
	enum measure measure = assertion->measure;
	struct outcome outcome = { all.count ? figures[measure] : TIME_NONE, true };
	bool only_grows =
		measure == MEASURE_COUNT || measure == MEASURE_TOTAL || measure == MEASURE_MAX;

	if (measure == MEASURE_MAX && open->is_set &&
	    interval_length(&open->interval) > outcome.figure) {
		outcome.figure = interval_length(&open->interval);
		outcome.at_least = true;
	}
	outcome.holds = assertion_allows(assertion, outcome.figure);
	if (measure == MEASURE_PERCENTILE && all.count) {
		outcome.figure = stats_percentile(&checks->stats, group, assertion->millionths,
						  &outcome.is_exact);
		outcome.holds = percentile_holds(
			assertion, all.count,
			checks->allowed.items[group * checks->assertions->count + place]);
	}
	outcome.is_final =
		!outcome.holds && (assertion->is_upper ? only_grows : measure == MEASURE_MIN);
	if (!outcome.holds && assertion->is_upper && measure != MEASURE_COUNT &&
	    outcome.figure != TIME_NONE)
		outcome.offender = outcome.at_least ? open : &checks->longest.items[group];
	return outcome;
}
