/* The longest intervals of each group, and for a wait who held the CPU the longest. */
#pragma once

#include "aggregate/main_holder.h"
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
	/* Once full, a heap with the shortest on top, until it is sorted. */
	ARRAY(struct top_entry);
};

struct top {
	struct analysis analysis;
	struct groups groups;
	struct holder_finder finder;
	size_t limit;
	uint64_t arrivals;
	ARRAY(struct top_list) lists; /* by group */
};

void top_init(struct top *top, const struct selection *selection, unsigned by, size_t limit);
void top_clear(struct top *top);
/* With the longest first, or empty if there is no such group. No more may be added. */
struct top_list top_of_group(struct top *top, uint32_t group);

static inline bool top_may_take(const struct top *top, uint32_t group,
				const struct interval *interval)
{
	const struct top_list *list = group < top->lists.count ? &top->lists.items[group] : NULL;

	return !list || list->count < top->limit ||
	       (list->count && interval_length(interval) > interval_length(&list->items->interval));
}
