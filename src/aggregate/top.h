/* The longest intervals of each group, and for a wait who held the CPU the longest. */
#pragma once

#include "aggregate/ledger.h"
#include "query/groups.h"

struct top_entry {
	struct interval interval;
	uint64_t order; /* of arrival, which settles ties */
	uint32_t trace;
	actor holder;
	int16_t holder_prio;
	int64_t held_ns; /* 0 if it is not a wait, or has no length */
};

struct top_list {
	struct top_entry *items; /* a heap with the shortest on top, until it is sorted */
	size_t count;
	size_t capacity;
};

struct top {
	struct analysis analysis;
	struct groups groups;
	size_t limit;
	uint64_t arrivals;
	ARRAY(struct top_list) lists; /* by group */
};

void top_init(struct top *top, const struct selection *selection, unsigned by, size_t limit);
void top_clear(struct top *top);
/* Puts the longest first. No more may be added. */
void top_list_sort(struct top_list *list);
/* The group's list, sorted likewise. It is empty if there is no such group. */
struct top_list top_of_group(struct top *top, uint32_t group);
