/*
 * A wait needs all that happened while it lasted, or the cut would not show who held its CPU or its
 * lock. So a first pass grows the cut to hold each wait that reaches into it. A call or a power
 * state may last the whole trace, and needs only its two ends, which a second pass finds.
 */
#include "report/events.h"

#include "base/sort.h"

#define KINDS_THAT_WIDEN                                               \
	(KINDS_OF_WAITS | KIND_BIT(KIND_BLOCKED) | KINDS_OF_HANDLERS | \
	 (KINDS_OF_SERVICES & ~KIND_BIT(KIND_SYSCALL)))
#define KINDS_WITH_TWO_ENDS (KINDS_OF_CALLS | KINDS_OF_POWER)

struct cut_finder {
	struct analysis analysis;
	struct selection selection;
	struct time_range main;
	ARRAY(int64_t) moments;
};

static void reset_time(struct analysis *analysis)
{
	struct cut_finder *finder = (struct cut_finder *)analysis;

	finder->main = (struct time_range){ finder->selection.begin_ns, finder->selection.clip_ns };
}

static void widen(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct cut_finder *finder = (struct cut_finder *)analysis;
	const struct selection *selection = &finder->selection;

	(void)route;
	if (interval->start_ns >= selection->clip_ns || interval->end_ns <= selection->begin_ns)
		return;
	finder->main.start_ns = MIN(finder->main.start_ns, interval->start_ns);
	finder->main.end_ns = MAX(finder->main.end_ns, interval->end_ns);
}

static void reset_ends(struct analysis *analysis)
{
	((struct cut_finder *)analysis)->moments.count = 0;
}

/* An end without its start would pair with that of an outer slice, so none may be missed. */
static void add_ends(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct cut_finder *finder = (struct cut_finder *)analysis;

	(void)route;
	if (interval->start_ns > finder->main.end_ns || interval->end_ns < finder->main.start_ns)
		return;
	if (interval->start_ns < finder->main.start_ns)
		ARRAY_PUSH(&finder->moments, interval->start_ns);
	if (interval->end_ns > finder->main.end_ns)
		ARRAY_PUSH(&finder->moments, interval->end_ns);
}

static bool run_pass(struct cut_finder *finder, struct model *model, const struct query *query,
		     struct error *err)
{
	selection_init(&finder->selection, model, query);
	finder->selection.keeps_later = true;
	bool ok = selection_run(&finder->selection, &finder->analysis, err);
	selection_clear(&finder->selection);
	return ok;
}

static void list_stretches(struct cut *cut, struct cut_finder *finder)
{
	int64_t last_ns = TIME_NONE;

	cut->main = finder->main;
	ARRAY_PUSH(&finder->moments, cut->main.start_ns);
	sort_times(finder->moments.items, finder->moments.count);
	foreach (moment, &finder->moments) {
		if (*moment == last_ns ||
		    (*moment > cut->main.start_ns && *moment <= cut->main.end_ns))
			continue;
		last_ns = *moment;
		ARRAY_PUSH(&cut->stretches, last_ns == cut->main.start_ns ?
						    cut->main :
						    (struct time_range){ last_ns, last_ns });
	}
}

bool cut_find(struct cut *cut, struct model *model, const struct query *query, struct error *err)
{
	struct query asked = *query;
	struct cut_finder finder = { { .reset = reset_time, .add = widen, .add_open = widen } };

	asked.kinds = KINDS_THAT_WIDEN |
		      (query_names_threads(query) ? KINDS_OF_STATES | KIND_BIT(KIND_SYSCALL) : 0);
	bool ok = run_pass(&finder, model, &asked, err);
	asked.kinds = KINDS_WITH_TWO_ENDS;
	asked.begin = asked.end = (struct moment){ 0 };
	finder.analysis = (struct analysis){ .reset = reset_ends, .add = add_ends };
	if (ok && (survey_kinds(model_survey(model)) & asked.kinds))
		ok = run_pass(&finder, model, &asked, err);
	list_stretches(cut, &finder);
	free(finder.moments.items);
	return ok;
}
