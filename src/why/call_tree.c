#include "why/call_tree.h"

/* Deeper calls count only in their callers' time. This also bounds the recursion below. */
#define LEVEL_LIMIT 48

static void clear_node(struct call_node *node)
{
	foreach (callee, &node->callees)
		clear_node(callee);
	KEYED_CLEAR(&node->callees);
}

/* Leaves `from` empty. */
static void merge(struct call_node *into, struct call_node *from)
{
	into->calls += from->calls;
	into->total_ns = add_saturating(into->total_ns, from->total_ns);
	into->self_ns = add_saturating(into->self_ns, from->self_ns);
	if (!into->callees.count) {
		memcpy(&into->callees, &from->callees, sizeof(from->callees));
	} else {
		foreach (callee, &from->callees) {
			struct call_node *same = KEYED_FIND_OR_ADD(&into->callees, callee->name);

			same->name = callee->name;
			merge(same, callee);
		}
		KEYED_CLEAR(&from->callees);
	}
	*from = (struct call_node){ 0 };
}

void call_tree_add(struct call_tree *tree, const struct interval *interval)
{
	const struct interval *call = &tree->call;
	size_t level = interval->call.depth - call->call.depth;

	/* function_graph times durations on another clock, so any overlap counts. */
	if (interval->thread != call->thread || interval->kind != call->kind ||
	    interval->call.depth <= call->call.depth || level > LEVEL_LIMIT ||
	    interval->end_ns < call->start_ns || interval->start_ns > call->end_ns ||
	    (!call->thread && interval->cpu != call->cpu))
		return;
	ARRAY_EXTEND(&tree->levels, level + 1);
	struct call_node *ended = &tree->levels.items[level];
	struct call_node *same = KEYED_FIND_OR_ADD(&ended[-1].callees, interval->name);
	ended->calls = 1;
	ended->total_ns = interval_length(interval);
	ended->self_ns = interval->self_ns;
	same->name = interval->name;
	merge(same, ended);
}

struct call_node *call_tree_root(struct call_tree *tree)
{
	ARRAY_EXTEND(&tree->levels, 1);
	struct call_node *root = tree->levels.items;
	root->name = tree->call.name;
	root->calls = 1;
	root->total_ns = interval_length(&tree->call);
	root->self_ns = tree->call.self_ns;
	return root;
}

void call_tree_clear(struct call_tree *tree)
{
	foreach (level, &tree->levels)
		clear_node(level);
	free(tree->levels.items);
}
