#include "why/slow_calls.h"

struct callee_adder {
	struct analysis analysis;
	struct slow_calls *slow;
};

static void start_history(struct analysis *analysis)
{
	history_restart(&((struct callee_adder *)analysis)->slow->history);
}

static void flush_history(struct analysis *analysis)
{
	history_add_holders(&((struct callee_adder *)analysis)->slow->history);
}

static void add_callee(struct analysis *analysis, const struct interval *interval,
		       struct route route)
{
	struct slow_calls *slow = ((struct callee_adder *)analysis)->slow;

	(void)route;
	foreach (parent, &slow->calls) {
		const struct interval *call = &parent->call;
		struct callee *callee;

		/* function_graph times durations on another clock, so any overlap counts. */
		if (interval->thread != call->thread || interval->kind != call->kind ||
		    interval->call.depth != call->call.depth + 1 ||
		    interval->end_ns < call->start_ns || interval->start_ns > call->end_ns ||
		    (!call->thread && interval->cpu != call->cpu))
			continue;
		callee = KEYED_FIND_OR_ADD(&parent->callees, interval->name);
		callee->name = interval->name;
		callee->calls++;
		callee->total_ns = add_saturating(callee->total_ns, interval_length(interval));
	}
}

static int compare_callees(const void *a, const void *b, void *names)
{
	const struct callee *left = a;
	const struct callee *right = b;

	return left->total_ns != right->total_ns ? COMPARE(right->total_ns, left->total_ns) :
						   names_compare(names, left->name, right->name);
}

static bool find_slowest(struct slow_calls *slow, struct selection *selection, size_t limit,
			 struct error *err)
{
	struct top_list slowest;
	SCOPED(top) top;
	bool ok;

	top_init(&top, selection, 0, limit);
	ok = selection_run(selection, &top.analysis, err);
	slowest = top_of_group(&top, 0);
	for (size_t i = 0; i < slowest.count; i++)
		ARRAY_PUSH(&slow->calls, (struct slow_call){ slowest.items[i].interval });
	return ok;
}

bool slow_calls_run(struct slow_calls *slow, struct selection *selection, size_t limit,
		    struct error *err)
{
	const struct query all = { .kinds = KINDS_OF_CALLS,
				   .min_ns = TIME_NONE,
				   .max_ns = TIME_NONE };
	struct callee_adder adder = { { .wants_holders = true,
					.observer = &slow->history.observer,
					.reset = start_history,
					.add = add_callee,
					.flush = flush_history },
				      slow };
	struct selection everything;
	bool ok;

	*slow = (struct slow_calls){ 0 };
	history_init(&slow->history, selection->model);
	if (!find_slowest(slow, selection, limit, err))
		return false;
	if (!slow->calls.count)
		return true;
	selection_init(&everything, selection->model, &all);
	ok = selection_run(&everything, &adder.analysis, err);
	selection_clear(&everything);
	foreach (call, &slow->calls)
		if (call->callees.count)
			qsort_r(call->callees.items, call->callees.count, sizeof(struct callee),
				compare_callees, model_info(selection->model)->names);
	return ok;
}

void slow_calls_clear(struct slow_calls *slow)
{
	for (size_t i = 0; i < slow->calls.count; i++)
		KEYED_CLEAR(&slow->calls.items[i].callees);
	free(slow->calls.items);
	history_clear(&slow->history);
}
