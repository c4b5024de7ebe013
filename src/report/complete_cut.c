/*
 * A wait needs all that happened while it lasted, or the cut would not show who held its CPU. So
 * the cut grows to hold each wait and block that reaches into it. A call may last the whole trace,
 * and needs only its two ends, so those are added alone.
 */
#include "report/events.h"

#include "base/sort.h"

struct cut_finder {
	struct analysis analysis;
	struct selection selection;
	struct time_range main;
	kind_set widening;
	ARRAY(int64_t) moments;
};

static void reset(struct analysis *analysis)
{
	struct cut_finder *finder = (struct cut_finder *)analysis;

	finder->main = (struct time_range){ finder->selection.begin_ns, finder->selection.clip_ns };
	finder->moments.count = 0;
}

static void add(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct cut_finder *finder = (struct cut_finder *)analysis;
	const struct selection *selection = &finder->selection;

	(void)route;
	if (interval->start_ns >= selection->clip_ns || interval->end_ns <= selection->begin_ns)
		return;
	if (kind_is_in(interval->kind, KINDS_OF_CALLS)) {
		if (interval->start_ns < selection->begin_ns)
			ARRAY_PUSH(&finder->moments, interval->start_ns);
		if (interval->end_ns > selection->clip_ns)
			ARRAY_PUSH(&finder->moments, interval->end_ns);
	} else if (kind_is_in(interval->kind, finder->widening)) {
		finder->main.start_ns = MIN(finder->main.start_ns, interval->start_ns);
		finder->main.end_ns = MAX(finder->main.end_ns, interval->end_ns);
	}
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
	struct cut_finder finder = {
		{ .reset = reset, .add = add, .add_open = add },
		.widening = query_names_threads(query) ? KINDS_OF_STATES :
							 KINDS_OF_WAITS | KIND_BIT(KIND_BLOCKED),
	};

	asked.kinds = KINDS_OF_STATES | KINDS_OF_CALLS;
	selection_init(&finder.selection, model, &asked);
	finder.selection.keeps_later = true;
	bool ok = selection_run(&finder.selection, &finder.analysis, err);
	list_stretches(cut, &finder);
	selection_clear(&finder.selection);
	free(finder.moments.items);
	return ok;
}
