/* A tournament tree picks each event in log2(streams) steps that need no branch. */
#include "event/merge.h"

#define SLICE_EVENTS 8192
#define LONG_STREAK 32

/* Time, order and stream, so that one comparison also settles ties. */
typedef wide_uint rank;

#define RANK_FINISHED (~(rank)0)

struct merge {
	struct stream **streams;
	size_t stream_count;
	size_t leaves;
	rank *tree; /* node n has the lesser of 2n and 2n + 1 */
	/* By stream, the time of the event after its next. Each choice waits for this one load. */
	int64_t *upcoming_ns;
	rank limit;
	bool started;
};

static rank rank_of(struct merge *merge, size_t index)
{
	struct stream *stream = merge->streams[index];

	if (stream->next == stream->end && !stream->refill(stream))
		return RANK_FINISHED;
	if (stream->end - stream->next > 1)
		merge->upcoming_ns[index] = stream->next[1].time_ns;
	return (rank)(uint64_t)stream->next->time_ns << 64 |
	       ((uint64_t)stream->order << 32 | index);
}

static void start(struct merge *merge)
{
	for (size_t i = 0; i < merge->leaves; i++)
		merge->tree[merge->leaves + i] =
			i < merge->stream_count ? rank_of(merge, i) : RANK_FINISHED;
	for (size_t node = merge->leaves - 1; node > 0; node--)
		merge->tree[node] = MIN(merge->tree[2 * node], merge->tree[2 * node + 1]);
	merge->started = true;
}

/* A program's calls come in long runs from one stream. It leaves the stream its next event. */
static size_t copy_run(const struct merge *merge, size_t index, struct event *to, size_t room)
{
	struct stream *stream = merge->streams[index];
	rank second = merge->limit;
	size_t count = 0;

	for (size_t node = merge->leaves + index; node > 1; node /= 2)
		second = MIN(second, merge->tree[node ^ 1]);
	room = MIN(room, (size_t)(stream->end - stream->next) - 1);
	while (count < room && (uint64_t)stream->next[count + 1].time_ns < (uint64_t)(second >> 64))
		count++;
	memcpy(to, stream->next, count * sizeof(*to));
	stream->next += count;
	return count;
}

size_t merge_take(struct merge *merge, struct event *events, size_t room)
{
	struct stream *const *streams = merge->streams;
	const size_t leaves = merge->leaves;
	int64_t *upcoming_ns = merge->upcoming_ns;
	rank *tree = merge->tree;
	const rank limit = merge->limit;
	size_t previous = 0;
	size_t streak = 0;
	size_t count = 0;
	rank best;

	if (!merge->started)
		start(merge);
	for (best = tree[1]; count < room && best < limit;) {
		size_t index = (uint32_t)best;
		struct stream *stream = streams[index];

		streak = (streak + 1) * (index == previous);
		previous = index;
		if (UNLIKELY(streak > LONG_STREAK))
			count += copy_run(merge, index, &events[count], room - count - 1);
		events[count++] = *stream->next++;
		if (UNLIKELY(streak > LONG_STREAK || stream->end - stream->next <= 1)) {
			best = rank_of(merge, index);
		} else {
			best = (rank)(uint64_t)upcoming_ns[index] << 64 | (uint64_t)best;
			upcoming_ns[index] = stream->next[1].time_ns;
		}
		for (size_t node = leaves + index; node > 1; node /= 2) {
			tree[node] = best;
			best = MIN(best, tree[node ^ 1]);
		}
	}
	tree[1] = best;
	return count;
}

static struct merge *merge_with_room(size_t count, rank limit)
{
	struct merge *merge = NEW(struct merge);

	merge->limit = limit;
	merge->streams = alloc_zeroed(count, sizeof(struct stream *));
	merge->upcoming_ns = alloc_zeroed(count, sizeof(int64_t));
	merge->stream_count = count;
	for (merge->leaves = 1; merge->leaves < count;)
		merge->leaves *= 2;
	merge->tree = alloc_zeroed(2 * merge->leaves, sizeof(rank));
	return merge;
}

struct merge *merge_new(void *streams, size_t count, size_t size)
{
	struct merge *merge = merge_with_room(count, RANK_FINISHED);

	for (size_t i = 0; i < count; i++)
		merge->streams[i] = (struct stream *)((char *)streams + i * size);
	return merge;
}

struct merge *merge_new_until(struct stream *const *streams, size_t count, int64_t limit_ns)
{
	size_t due = 0;

	/* A stream that has nothing before the limit would only make the tree deeper. */
	for (size_t i = 0; i < count; i++)
		due += streams[i]->next->time_ns < limit_ns;
	struct merge *merge = merge_with_room(due, (rank)(uint64_t)limit_ns << 64);
	due = 0;
	for (size_t i = 0; i < count; i++)
		if (streams[i]->next->time_ns < limit_ns)
			merge->streams[due++] = streams[i];
	return merge;
}

bool merge_into_slice(struct merge *merge, struct trace_slice *slice)
{
	struct event_list *events = &slice->events;
	size_t room = SLICE_EVENTS - events->count % SLICE_EVENTS;

	ARRAY_RESERVE(events, events->count + room);
	size_t count = merge_take(merge, events->items + events->count, room);
	events->count += count;
	return count > 0;
}

void merge_free(struct merge *merge)
{
	if (!merge)
		return;
	free(merge->streams);
	free(merge->upcoming_ns);
	free(merge->tree);
	free(merge);
}
