/* The calls within one call, added up by the path of names that leads to them. */
#pragma once

#include "base/map.h"
#include "model/interval.h"

struct call_node {
	name_id name;
	uint64_t calls;
	int64_t total_ns;
	int64_t self_ns;
	KEYED_ARRAY(struct call_node) callees; /* by name */
};

/* Set `call` and zero the rest. */
struct call_tree {
	struct interval call;
	/* Callees end before their callers. Each level holds those whose caller is still open. */
	ARRAY(struct call_node) levels;
};

/* Takes any call, as it ends. */
void call_tree_add(struct call_tree *tree, const struct interval *interval);
/* The call itself, with its callees. No more may be added. */
struct call_node *call_tree_root(struct call_tree *tree);
void call_tree_clear(struct call_tree *tree);

/* NULL if `node` is, or has no such callee. */
static inline const struct call_node *call_node_find(const struct call_node *node, name_id name)
{
	return node ? KEYED_FIND(&node->callees, name) : NULL;
}
