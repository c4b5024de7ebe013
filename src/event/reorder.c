#include "event/reorder.h"

struct reorder {
	struct event *ring;
	size_t mask;
	size_t head; /* both count up without wrapping */
	size_t tail;
};

static size_t count_ordered(const struct event *events, size_t count)
{
	size_t ordered = count > 0;

	while (ordered < count && events[ordered - 1].time_ns <= events[ordered].time_ns)
		ordered++;
	return ordered;
}

/* Events are large, so their times are sorted, and each is moved once. */
struct event_key {
	int64_t time_ns;
	size_t place;
};

/* Gives the end of the keys that are in order from `start` on. */
static size_t end_of_ordered(const struct event_key *keys, size_t start, size_t count)
{
	size_t end = MIN(start + 1, count);

	while (end < count && keys[end - 1].time_ns <= keys[end].time_ns)
		end++;
	return end;
}

/* Merges each two neighbouring stretches that are in order. True if that leaves only one. */
static bool merge_stretches(struct event_key *to, const struct event_key *from, size_t count)
{
	size_t merges = 0;

	for (size_t left = 0; left < count; merges++) {
		const size_t middle = end_of_ordered(from, left, count);
		const size_t end = end_of_ordered(from, middle, count);
		size_t right = middle;

		while (left < middle && right < end) {
			bool takes_right = from[right].time_ns < from[left].time_ns;

			*to++ = from[takes_right ? right : left];
			right += takes_right;
			left += !takes_right;
		}
		to = mempcpy(to, from + left, (middle - left) * sizeof(*to));
		to = mempcpy(to, from + right, (end - right) * sizeof(*to));
		left = end;
	}
	return merges == 1;
}

void events_sort(struct event *events, size_t count)
{
	if (count_ordered(events, count) == count)
		return;
	AUTO_FREE struct event_key *keys = alloc_resize(NULL, 2 * count, sizeof(*keys));
	AUTO_FREE struct event *copy = alloc_resize(NULL, count, sizeof(*copy));
	struct event_key *sides[] = { keys, keys + count };
	size_t side = 0;

	for (size_t i = 0; i < count; i++)
		keys[i] = (struct event_key){ events[i].time_ns, i };
	while (!merge_stretches(sides[!side], sides[side], count))
		side = !side;
	memcpy(copy, events, count * sizeof(*copy));
	for (size_t i = 0; i < count; i++)
		events[i] = copy[sides[!side][i].place];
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

size_t reorder_take(struct reorder *reorder, size_t kept, struct event **events)
{
	size_t held = reorder->tail - reorder->head;
	size_t count = held - MIN(held, kept);
	size_t at = reorder->head & reorder->mask;

	count = MIN(count, reorder->mask + 1 - at);
	*events = &reorder->ring[at];
	reorder->head += count;
	return count;
}
