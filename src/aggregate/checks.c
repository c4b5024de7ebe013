#include "aggregate/checks.h"

#include <math.h>

/* One for each certainty. */
static struct lengths *lengths_of(const struct checks *checks, uint32_t group, size_t place)
{
	return &checks->lengths
			.items[(group * checks->assertions->count + place) * CERTAINTY_COUNT];
}

static struct offender *offender_of(const struct checks *checks, uint32_t group,
				    enum certainty certainty)
{
	return &checks->offenders.items[(size_t)group * CERTAINTY_COUNT + certainty];
}

static struct lengths repeated(const struct assertion *assertion, int64_t length_ns, uint64_t count)
{
	bool is_allowed = assertion_allows(assertion, length_ns);

	return (struct lengths){ count,
				 is_allowed ? count : 0,
				 time_clamped((wide_int)length_ns * count),
				 length_ns,
				 length_ns,
				 is_allowed != assertion->is_upper ? length_ns : 0,
				 (double)length_ns * (double)length_ns * (double)count };
}

static inline struct lengths joined(struct lengths a, struct lengths b)
{
	if (!a.count || !b.count)
		return a.count ? a : b;
	return (struct lengths){ a.count + b.count,
				 a.allowed + b.allowed,
				 add_saturating(a.total_ns, b.total_ns),
				 MIN(a.min_ns, b.min_ns),
				 MAX(a.max_ns, b.max_ns),
				 a.least_above_ns && b.least_above_ns ?
					 MIN(a.least_above_ns, b.least_above_ns) :
					 MAX(a.least_above_ns, b.least_above_ns),
				 a.squares + b.squares };
}

struct assertion checks_assertion(const struct checks *checks, uint32_t group, size_t place)
{
	const struct assertion *assertion = &checks->assertions->items[place];

	if (!assertion->ratio || !checks->baseline_of)
		return *assertion;
	return assertion_for_baseline(
		assertion, checks->baseline_of(checks->owner, &checks->stats.groups, group, place));
}

static inline void add_length(struct checks *checks, const struct interval *interval,
			      enum certainty certainty, int64_t length_ns)
{
	const struct assertions *assertions = checks->assertions;
	uint32_t group = groups_find(&checks->stats.groups, interval);
	size_t groups = (size_t)group + 1;

	ARRAY_EXTEND(&checks->stats.tallies, groups);
	ARRAY_EXTEND(&checks->offenders, groups * CERTAINTY_COUNT);
	ARRAY_EXTEND(&checks->lengths, groups * assertions->count * CERTAINTY_COUNT);
	for (size_t i = checks->limits.count; UNLIKELY(i < groups * assertions->count); i++)
		ARRAY_PUSH(&checks->limits,
			   checks_assertion(checks, (uint32_t)(i / assertions->count),
					    i % assertions->count));
	struct offender *longest = offender_of(checks, group, certainty);
	if (!longest->is_set || length_ns > interval_length(&longest->interval))
		*longest =
			(struct offender){ *interval, checks->stats.groups.selection->trace, true };
	for (size_t i = 0; i < assertions->count; i++) {
		struct lengths *sum = &lengths_of(checks, group, i)[certainty];

		*sum = joined(*sum, repeated(&checks->limits.items[group * assertions->count + i],
					     length_ns, 1));
	}
}

static void checks_add(struct analysis *analysis, const struct interval *interval,
		       struct route route)
{
	struct checks *checks = (struct checks *)analysis;

	add_length(checks, interval, MEASURED, interval_length(interval));
	checks->stats.analysis.add(&checks->stats.analysis, interval, route);
}

static void checks_add_open(struct analysis *analysis, const struct interval *interval,
			    struct route route)
{
	(void)route;
	add_length((struct checks *)analysis, interval, STILL_OPEN, interval_length(interval));
}

static void checks_add_unmeasured(struct analysis *analysis, const struct unmeasured *unmeasured)
{
	struct checks *checks = (struct checks *)analysis;
	uint32_t trace = checks->stats.groups.selection->trace;

	if (unmeasured->is_many) {
		ARRAY_EXTEND(&checks->hidden, (size_t)trace + 1);
		if (unmeasured->longest_ns >= checks->hidden.items[trace].longest_ns)
			checks->hidden.items[trace] = *unmeasured;
		return;
	}
	if (unmeasured->longest_ns > checks->longest_unmeasured.longest_ns) {
		checks->longest_unmeasured = *unmeasured;
		checks->unmeasured_trace = trace;
	}
	add_length(checks, &unmeasured->within, UNMEASURED, unmeasured->longest_ns);
}

static void checks_reset(struct analysis *analysis)
{
	struct checks *checks = (struct checks *)analysis;

	stats_clear(&checks->stats);
	checks->limits.count = checks->lengths.count = checks->offenders.count =
		checks->hidden.count = 0;
	checks->longest_unmeasured.longest_ns = 0;
}

void checks_init(struct checks *checks, const struct selection *selection, unsigned by,
		 const struct assertions *assertions)
{
	*checks = (struct checks){ { .reset = checks_reset,
				     .add = checks_add,
				     .add_open = checks_add_open,
				     .add_unmeasured = checks_add_unmeasured },
				   assertions };
	stats_init(&checks->stats, selection, by);
}

void checks_clear(struct checks *checks)
{
	stats_clear(&checks->stats);
	free(checks->limits.items);
	free(checks->lengths.items);
	free(checks->offenders.items);
	free(checks->hidden.items);
}

static double spread_of(const struct lengths *lengths)
{
	double total = (double)lengths->total_ns;

	return MAX(lengths->squares - total * total / (double)lengths->count, 0);
}

/* Of a percentile, only a lower bound. TIME_NONE if there are too few lengths. */
static int64_t figure_of(const struct assertion *assertion, const struct lengths *lengths)
{
	switch (assertion->measure) {
	case MEASURE_COUNT:
		return (int64_t)lengths->count;
	case MEASURE_TOTAL:
		return lengths->total_ns;
	case MEASURE_STDEV:
		return lengths->count < 2 ?
			       TIME_NONE :
			       llround(sqrt(spread_of(lengths) / (double)(lengths->count - 1)));
	case MEASURE_AVG:
		return lengths->count ? lengths->total_ns / (int64_t)lengths->count : TIME_NONE;
	case MEASURE_MIN:
		return lengths->count ? lengths->min_ns : TIME_NONE;
	case MEASURE_MAX:
		return lengths->count ? lengths->max_ns : TIME_NONE;
	default:
		return lengths->count ? lengths->least_above_ns : TIME_NONE;
	}
}

/* A percentile of many intervals is only near, but the counts on each side of a limit are exact. */
static bool lengths_hold(const struct assertion *assertion, const struct lengths *lengths)
{
	uint64_t rank = nearest_rank(lengths->count, assertion->millionths);

	if (assertion->measure != MEASURE_PERCENTILE)
		return assertion_allows(assertion, figure_of(assertion, lengths));
	return assertion->is_upper ? lengths->allowed >= rank :
				     lengths->count - lengths->allowed < rank;
}

/* With the open waits as short as they can be, or for a spread, as near to the mean. */
static struct lengths least_with_open(const struct assertion *assertion, struct lengths all,
				      const struct lengths *open)
{
	if (assertion->measure != MEASURE_STDEV)
		return joined(all, *open);
	if (!all.count || open->max_ns <= all.total_ns / (int64_t)all.count)
		return all;
	all = joined(all, repeated(assertion, open->max_ns, 1));
	return joined(all, repeated(assertion, all.total_ns / (int64_t)all.count, open->count - 1));
}

/* Whether the waits of unknown length could change the result, by being long or by being short. */
static bool could_turn(const struct assertion *assertion, struct lengths known,
		       const struct lengths *unmeasured, bool holds)
{
	struct lengths extremes[] = { *unmeasured, repeated(assertion, 0, unmeasured->count) };

	/* Those that must be short may not exist, so they dilute nothing. */
	if (assertion->measure == MEASURE_PERCENTILE && assertion->is_upper) {
		extremes[0].count -= extremes[0].allowed;
		extremes[0].allowed = 0;
	}
	for (size_t i = 0; unmeasured->count && i < COUNT_OF(extremes); i++) {
		struct lengths all = joined(known, extremes[i]);

		if (figure_of(assertion, &all) != TIME_NONE &&
		    lengths_hold(assertion, &all) != holds)
			return true;
	}
	return false;
}

static struct outcome measured_outcome(const struct checks *checks, uint32_t group,
				       const struct assertion *assertion,
				       const struct lengths *measured)
{
	struct outcome outcome = { figure_of(assertion, measured), true };
	enum measure measure = assertion->measure;

	if (measured->count && measure == MEASURE_PERCENTILE)
		outcome.figure = stats_percentile(&checks->stats, group, assertion->millionths,
						  &outcome.is_exact);
	/* As stats gives them, to the nanosecond. */
	if (measured->count && (measure == MEASURE_AVG || measure == MEASURE_STDEV)) {
		struct figures figures = stats_figures(&checks->stats, &group, 1);

		outcome.figure = measure == MEASURE_AVG ? figures.avg_ns : figures.stdev_ns;
	}
	outcome.holds =
		outcome.figure == TIME_NONE ||
		(measure == MEASURE_PERCENTILE ? lengths_hold(assertion, measured) :
						 assertion_allows(assertion, outcome.figure));
	return outcome;
}

struct outcome checks_outcome(const struct checks *checks, uint32_t group, size_t place)
{
	static const struct lengths nothing[CERTAINTY_COUNT];
	const struct lengths *seen = group == NO_GROUP ? nothing : lengths_of(checks, group, place);
	const struct assertion own = checks_assertion(checks, group, place);
	const struct assertion *assertion = &own;
	struct outcome outcome = measured_outcome(checks, group, assertion, &seen[MEASURED]);

	outcome.lacks_baseline = own.ratio && own.limit == TIME_NONE;
	if (outcome.lacks_baseline)
		return outcome;
	struct lengths with_open = least_with_open(assertion, seen[MEASURED], &seen[STILL_OPEN]);
	int64_t lower_bound = figure_of(assertion, &with_open);
	enum measure measure = assertion->measure;
	bool only_grows =
		measure == MEASURE_COUNT || measure == MEASURE_TOTAL || measure == MEASURE_MAX;

	/* A lower bound can break an upper limit, or meet a lower one. */
	if (with_open.count > seen[MEASURED].count && lower_bound > outcome.figure &&
	    lengths_hold(assertion, &with_open) != assertion->is_upper)
		outcome = (struct outcome){ lower_bound, true, true, !assertion->is_upper };
	outcome.could_turn = could_turn(assertion, outcome.at_least ? with_open : seen[MEASURED],
					&seen[UNMEASURED], outcome.holds);
	outcome.is_final =
		!outcome.holds && (assertion->is_upper ? only_grows : measure == MEASURE_MIN);
	if (!outcome.holds && assertion->is_upper && measure != MEASURE_COUNT &&
	    group != NO_GROUP) {
		bool is_open = outcome.at_least && seen[STILL_OPEN].max_ns > seen[MEASURED].max_ns;
		const struct offender *longest =
			offender_of(checks, group, is_open ? STILL_OPEN : MEASURED);

		outcome.offender = longest->is_set ? longest : NULL;
	}
	return outcome;
}

const struct unmeasured *checks_hiding_gap(const struct checks *checks, uint32_t trace,
					   size_t place, bool holds)
{
	const struct assertion own = checks_assertion(checks, NO_GROUP, place);
	const struct assertion *assertion = &own;
	const struct unmeasured *gap =
		trace < checks->hidden.count ? &checks->hidden.items[trace] : NULL;
	enum measure measure = assertion->measure;

	if (!gap || !gap->is_many)
		return NULL;
	/* No number of intervals within such a limit can break it. */
	if (holds && assertion->is_upper && assertion_allows(assertion, gap->longest_ns) &&
	    measure != MEASURE_COUNT && measure != MEASURE_TOTAL)
		return NULL;
	return gap;
}
