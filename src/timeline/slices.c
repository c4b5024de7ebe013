#include "timeline/slices.h"

/* Past either limit, a new slice counts as part of the one around it. */
#define DEPTH_LIMIT 64
#define NODE_LIMIT (1U << 20)

/* 0 past a limit. */
static uint32_t child_of(struct slice_tree *tree, uint32_t parent, name_id name)
{
	uint64_t key = (uint64_t)parent << 32 | name;
	uint32_t depth = parent ? slice_node(tree, parent)->depth + 1 : 1;
	uint32_t known = map_get(&tree->nodes.index, key);

	if (known || depth > DEPTH_LIMIT || tree->nodes.count == NODE_LIMIT)
		return known;
	*KEYED_ADD(&tree->nodes, key) = (struct slice_node){ name, parent, depth };
	return (uint32_t)tree->nodes.count;
}

struct segment slice_tree_follow(struct slice_tree *tree, uint32_t thread, int64_t time_ns,
				 name_id name)
{
	ARRAY_EXTEND(&tree->threads, (size_t)thread + 1);
	struct segment *own = &tree->threads.items[thread];
	struct segment before = { own->start_ns, time_ns, .who = own->who };
	uint32_t child = name && !own->amount ? child_of(tree, own->who, name) : 0;

	own->start_ns = time_ns;
	if (child)
		own->who = child;
	else if (name || own->amount)
		own->amount += name ? 1 : -1;
	else if (own->who)
		own->who = slice_node(tree, own->who)->parent;
	return before;
}

void slice_tree_clear(struct slice_tree *tree)
{
	KEYED_CLEAR(&tree->nodes);
	free(tree->threads.items);
}
