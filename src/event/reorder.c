#include "event/reorder.h"

struct reorder {
	struct event *ring;
	size_t mask;
	size_t head; /* both count up without wrapping */
	size_t tail;
};

void events_sort(struct event *events, size_t count)
{
	size_t left = count / 2;
	size_t right = left;
	size_t ordered = 1;

	while (ordered < count && events[ordered - 1].time_ns <= events[ordered].time_ns)
		ordered++;
	if (ordered >= count)
		return;
	events_sort(events, left);
	events_sort(events + left, count - left);
	AUTO_FREE struct event *spare = alloc_resize(NULL, left, sizeof(*spare));
	memcpy(spare, events, left * sizeof(*spare));
	for (size_t from = 0, to = 0; from < left; to++) {
		if (right < count && events[right].time_ns < spare[from].time_ns)
			events[to] = events[right++];
		else
			events[to] = spare[from++];
	}
}

struct reorder *reorder_new(void)
{
	struct reorder *reorder = NEW(struct reorder);

	reorder->mask = ((size_t)1 << 17) - 1;
	reorder->ring = alloc_resize(NULL, reorder->mask + 1, sizeof(struct event));
	return reorder;
}

void reorder_free(struct reorder *reorder)
{
	if (reorder)
		free(reorder->ring);
	free(reorder);
}

static void grow(struct reorder *reorder)
{
	size_t mask = reorder->mask * 2 + 1;
	struct event *ring = alloc_resize(NULL, mask + 1, sizeof(*ring));

	for (size_t at = reorder->head; at < reorder->tail; at++)
		ring[at & mask] = reorder->ring[at & reorder->mask];
	free(reorder->ring);
	reorder->ring = ring;
	reorder->mask = mask;
}

void reorder_add(struct reorder *reorder, const struct event *events, size_t count)
{
	size_t old = reorder->tail;

	while (reorder->tail - reorder->head + count > reorder->mask)
		grow(reorder);
	reorder->tail += count;
	/* Merge from the back for as long as the two overlap. */
	while (count && old > reorder->head &&
	       reorder->ring[(old - 1) & reorder->mask].time_ns > events[0].time_ns) {
		struct event *last = &reorder->ring[(old - 1) & reorder->mask];
		struct event *to = &reorder->ring[(old + count - 1) & reorder->mask];

		if (last->time_ns > events[count - 1].time_ns) {
			*to = *last;
			old--;
		} else {
			*to = events[--count];
		}
	}
	if (!count)
		return;
	size_t first_part = MIN(count, reorder->mask + 1 - (old & reorder->mask));
	memcpy(&reorder->ring[old & reorder->mask], events, first_part * sizeof(*events));
	memcpy(reorder->ring, events + first_part, (count - first_part) * sizeof(*events));
}

size_t reorder_take(struct reorder *reorder, bool drain, struct event **events)
{
	size_t held = reorder->tail - reorder->head;
	size_t count = drain ? held : held - MIN(held, REORDER_WINDOW);
	size_t at = reorder->head & reorder->mask;

	count = MIN(count, reorder->mask + 1 - at);
	*events = &reorder->ring[at];
	reorder->head += count;
	return count;
}
