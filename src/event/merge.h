/* Merges streams that are each in time order. Ties go to the lower order, then to the earlier
 * stream. */
#pragma once

#include "event/event.h"

struct stream {
	const struct event *next;
	const struct event *end;
	uint32_t order; /* of the events from `next` to `end` */
	/* Points `next` and `end` at one event or more; false when there are none left. */
	bool (*refill)(struct stream *stream);
};

struct merge;

/*
 * `streams` is the caller's array of structs of `size` bytes that each start with a struct stream.
 * With more than one thread they are refilled on another thread
 * than the caller's, though never on two at once.
 */
struct merge *merge_new(void *streams, size_t count, size_t size, unsigned threads);
/* As reader.next. */
size_t merge_next(struct merge *merge, const struct event **events);
void merge_free(struct merge *merge);
