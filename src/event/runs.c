#include "event/runs.h"

static int compare_orders(const void *a, const void *b)
{
	const struct run *left = a;
	const struct run *right = b;

	return COMPARE(left->order, right->order)		?:
		       COMPARE(left->first_ns, right->first_ns) ?:
		       COMPARE(left->offset, right->offset);
}

static int compare_starts(const void *a, const void *b)
{
	const struct run *left = a;
	const struct run *right = b;

	return COMPARE(left->first_ns, right->first_ns) ?: COMPARE(left->order, right->order);
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void number_and_sort(struct runs *runs)
{
	for (uint32_t i = 0; i < runs->all.count; i++)
		runs->all.items[i].order = i;
	ARRAY_SORT(&runs->all, compare_starts);
}

void runs_sort(struct runs *runs)
{
	ARRAY_SORT(&runs->all, compare_orders);
	number_and_sort(runs);
}

/* A run that ends at the very time at which another starts is still under way. */
static bool overlap_too_much(const struct runs *runs)
{
	AUTO_FREE ARRAY(int64_t) ends = { 0 };

	if (runs->all.count <= RUN_OVERLAP_LIMIT)
		return false;
	foreach (run, &runs->all)
		ARRAY_PUSH(&ends, run->last_ns);
	ARRAY_SORT(&ends, compare_times);
	for (size_t i = RUN_OVERLAP_LIMIT; i < ends.count; i++)
		if (ends.items[i - RUN_OVERLAP_LIMIT] >= runs->all.items[i].first_ns)
			return true;
	return false;
}

bool runs_settle(struct runs *runs, struct error *err)
{
	number_and_sort(runs);
	return !overlap_too_much(runs) ||
	       error_set(err, "has more than the limit of %d overlapping runs of events",
			 RUN_OVERLAP_LIMIT);
}

void runs_clear(struct runs *runs)
{
	free(runs->all.items);
}
