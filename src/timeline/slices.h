/* The ways in which marked slices have nested, as a tree. A node is a slice within its parent. */
#pragma once

#include "base/names.h"
#include "timeline/store.h"

struct slice_node {
	name_id name;
	uint32_t parent; /* or 0 */
	uint32_t depth;	 /* from 1 */
};

/* Zeroed is empty. */
struct slice_tree {
	KEYED_ARRAY(struct slice_node) nodes; /* by number less one */
	ARRAY(struct segment) threads;	      /* each one's node, and the slices too deep for one */
};

/* Begins a slice, or ends one if it has no name. Gives the thread's stay at the node before. */
struct segment slice_tree_follow(struct slice_tree *tree, uint32_t thread, int64_t time_ns,
				 name_id name);
void slice_tree_clear(struct slice_tree *tree);

static inline const struct slice_node *slice_node(const struct slice_tree *tree, uint32_t node)
{
	return &tree->nodes.items[node - 1];
}
