/* Merges streams that are each in time order. Ties go to the lower order, then to the earlier
 * stream. */
#pragma once

#include "event/reader.h"

struct stream {
	const struct event *next;
	const struct event *end;
	uint32_t order; /* of the events from `next` to `end` */
	/* Points `next` and `end` at one event or more; false when there are none left. */
	bool (*refill)(struct stream *stream);
};

struct merge;

/* `streams` is the caller's array of structs of `size` bytes that each start with a stream. */
struct merge *merge_new(void *streams, size_t count, size_t size);
/* The same for streams that lie anywhere, and each have an event. It gives only the events before
 * `limit_ns`. */
struct merge *merge_new_until(struct stream *const *streams, size_t count, int64_t limit_ns);
/* Takes the next events, as many as there is room for. 0 at the end. */
size_t merge_take(struct merge *merge, struct event *events, size_t room);
/* Adds a slice's worth of events. False at the end. */
bool merge_into_slice(struct merge *merge, struct trace_slice *slice);
void merge_free(struct merge *merge);

/* The end of a `refill`. */
static inline bool stream_give(struct stream *stream, const struct event *events, size_t count)
{
	stream->next = events;
	stream->end = events + count;
	return count > 0;
}
