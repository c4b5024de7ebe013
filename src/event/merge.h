/* Merges streams that are each in time order. Ties go to the earlier stream. */
#pragma once

#include "event/event.h"

struct stream {
	const struct event *next;
	const struct event *end;
	/* Points `next` and `end` at one event or more; false when there are none left. */
	bool (*refill)(struct stream *stream);
};

struct merge;

/*
 * The streams stay the caller's. With more than one thread they are refilled on another thread
 * than the caller's, though never on two at once.
 */
struct merge *merge_new(struct stream *const *streams, size_t count, unsigned threads);
/* As reader.next. */
size_t merge_next(struct merge *merge, const struct event **events);
void merge_free(struct merge *merge);
