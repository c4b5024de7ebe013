#include "why/slow_calls.h"

#include "base/sample.h"

/* Fewer calls have no usual one. */
#define CALLS_OF_A_BASELINE 3

struct namesakes {
	struct sample sample;
	ARRAY(struct interval) calls; /* at the same places as in the sample */
};

/* Samples the calls that have the names of the slow ones. */
struct sampler {
	struct analysis analysis;
	KEYED_ARRAY(struct namesakes) names;
};

static void add_to_sample(struct analysis *analysis, const struct interval *interval,
			  struct route route)
{
	struct namesakes *namesakes =
		KEYED_FIND(&((struct sampler *)analysis)->names, interval->name);

	(void)route;
	if (!namesakes)
		return;
	size_t place = sample_add(&namesakes->sample,
				  (struct sampled){ interval_length(interval), interval->end_ns });
	ARRAY_EXTEND(&namesakes->calls, namesakes->sample.count);
	if (place < SAMPLE_LIMIT)
		namesakes->calls.items[place] = *interval;
}

static bool find_usual_calls(struct slow_calls *slow, struct selection *everything,
			     struct error *err)
{
	struct sampler sampler = { { .add = add_to_sample } };

	foreach (call, &slow->calls)
		(void)KEYED_FIND_OR_ADD(&sampler.names, call->tree.call.name);
	bool ok = selection_run(everything, &sampler.analysis, err);
	foreach (call, &slow->calls) {
		const struct namesakes *namesakes =
			KEYED_FIND(&sampler.names, call->tree.call.name);

		call->calls = namesakes->sample.seen;
		call->has_usual = call->calls >= CALLS_OF_A_BASELINE;
		if (call->has_usual)
			call->usual.call =
				namesakes->calls.items[sample_quartile(&namesakes->sample, 2)];
	}
	foreach (namesakes, &sampler.names) {
		free(namesakes->sample.items);
		free(namesakes->calls.items);
	}
	KEYED_CLEAR(&sampler.names);
	return ok;
}

static void add_callee(struct analysis *analysis, const struct interval *interval,
		       struct route route)
{
	(void)route;
	foreach (call, &((struct slow_calls *)analysis)->calls) {
		call_tree_add(&call->tree, interval);
		if (call->has_usual)
			call_tree_add(&call->usual, interval);
	}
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
		ARRAY_PUSH(&slow->calls, (struct slow_call){ { entry->interval } });
	if (!slow->calls.count)
		return true;
	if ((selection->query->kinds & KINDS_OF_CALLS) && !find_usual_calls(slow, &everything, err))
		return false;
	return selection_run(&everything, &slow->history.analysis, err);
}

void slow_calls_clear(struct slow_calls *slow)
{
	foreach (call, &slow->calls) {
		call_tree_clear(&call->tree);
		call_tree_clear(&call->usual);
	}
	free(slow->calls.items);
	history_clear(&slow->history);
}
