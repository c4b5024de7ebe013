#include "why/slow_calls.h"

static void add_callee(struct analysis *analysis, const struct interval *interval,
		       struct route route)
{
	(void)route;
	foreach (parent, &((struct slow_calls *)analysis)->calls) {
		const struct interval *call = &parent->call;

		/* function_graph times durations on another clock, so any overlap counts. */
		if (interval->thread != call->thread || interval->kind != call->kind ||
		    interval->call.depth != call->call.depth + 1 ||
		    interval->end_ns < call->start_ns || interval->start_ns > call->end_ns ||
		    (!call->thread && interval->cpu != call->cpu))
			continue;
		struct callee *callee = KEYED_FIND_OR_ADD(&parent->callees, interval->name);
		callee->name = interval->name;
		callee->calls++;
		callee->total_ns = add_saturating(callee->total_ns, interval_length(interval));
	}
}

static int compare_callees(const void *a, const void *b, void *names)
{
	const struct callee *left = a;
	const struct callee *right = b;

	return COMPARE(right->total_ns, left->total_ns) ?:
		       names_compare(names, left->name, right->name);
}

bool slow_calls_run(struct slow_calls *slow, struct selection *selection, size_t limit,
		    struct error *err)
{
	const struct query all = { .kinds = KINDS_OF_CALLS, ANY_LENGTH };
	SCOPED(selection) everything;
	SCOPED(top) top;

	*slow = (struct slow_calls){ 0 };
	history_init(&slow->history, selection->model);
	slow->history.analysis.add = add_callee;
	selection_init(&everything, selection->model, &all);
	top_init(&top, selection, 0, limit);
	if (!selection_run(selection, &top.analysis, err))
		return false;
	struct top_list slowest = top_of_group(&top, 0);
	foreach (entry, &slowest)
		ARRAY_PUSH(&slow->calls, (struct slow_call){ entry->interval });
	if (slow->calls.count && !selection_run(&everything, &slow->history.analysis, err))
		return false;
	foreach (call, &slow->calls)
		if (call->callees.count)
			qsort_r(call->callees.items, call->callees.count, sizeof(struct callee),
				compare_callees, model_info(selection->model)->names);
	return true;
}

void slow_calls_clear(struct slow_calls *slow)
{
	foreach (call, &slow->calls)
		KEYED_CLEAR(&call->callees);
	free(slow->calls.items);
	history_clear(&slow->history);
}
