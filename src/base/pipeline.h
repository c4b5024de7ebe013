/*
 * Jobs that are claimed one at a time, worked on in parallel and consumed in the order of their
 * claims, so that the result is the same for any number of threads. The consumer takes on jobs
 * itself when it would otherwise wait.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct pipeline_plan {
	void *owner;
	/* Sets up the job in `slot`; false when there are no more. Never runs twice at once. */
	bool (*claim)(void *owner, size_t slot);
	/* Optional. `worker` is below `threads` and is not shared by two calls at once. */
	void (*work)(void *owner, size_t slot, unsigned worker);
	size_t slots;
	unsigned threads; /* the consumer among them */
};

struct pipeline;

struct pipeline *pipeline_new(const struct pipeline_plan *plan);
/* Gives the next finished slot, which stays untouched until the next call. */
bool pipeline_next(struct pipeline *pipeline, size_t *slot);
/* Waits for the jobs under way. */
void pipeline_free(struct pipeline *pipeline);
