#include "event/runs.h"

static int compare_runs(const void *a, const void *b)
{
	const struct run *left = a;
	const struct run *right = b;

	return left->first_ns != right->first_ns ? COMPARE(left->first_ns, right->first_ns) :
						   COMPARE(left->order, right->order);
}

/* `ends` is a heap of each stream's last run, with the one that ends first on top. */
static void sift(struct run **ends, size_t count, size_t at)
{
	struct run *moved = ends[at];

	for (; at && ends[(at - 1) / 2]->last_ns > moved->last_ns; at = (at - 1) / 2)
		ends[at] = ends[(at - 1) / 2];
	for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && ends[child + 1]->last_ns < ends[child]->last_ns;
		if (ends[child]->last_ns >= moved->last_ns)
			break;
		ends[at] = ends[child];
	}
	ends[at] = moved;
}

bool runs_link(struct runs *runs, struct error *err)
{
	AUTO_FREE ARRAY(struct run *) ends = { 0 };

	for (uint32_t i = 0; i < runs->all.count; i++)
		runs->all.items[i].order = i;
	ARRAY_SORT(&runs->all, compare_runs);
	for (uint32_t i = 0; i < runs->all.count && ends.count <= RUN_STREAM_LIMIT; i++) {
		struct run *run = &runs->all.items[i];
		struct run *free_end = ends.count ? ends.items[0] : NULL;

		if (free_end &&
		    (free_end->last_ns < run->first_ns ||
		     (free_end->last_ns == run->first_ns && free_end->order < run->order))) {
			free_end->next = i + 1;
			ends.items[0] = run;
			sift(ends.items, ends.count, 0);
		} else {
			ARRAY_PUSH(&runs->firsts, i + 1);
			ARRAY_PUSH(&ends, run);
			sift(ends.items, ends.count, ends.count - 1);
		}
	}
	return runs->firsts.count <= RUN_STREAM_LIMIT ||
	       error_set(err, "has more than the limit of %d overlapping runs of events",
			 RUN_STREAM_LIMIT);
}

void runs_clear(struct runs *runs)
{
	free(runs->all.items);
	free(runs->firsts.items);
}
