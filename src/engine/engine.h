/*
 * Reads a trace once, in slices of time that fit a core's cache. Each worker reads, decodes and
 * merges a slice, waits for its turn, gives the events to the consumer and passes the turn on.
 */
#pragma once

#include "event/reader.h"

/* Its functions are called on any of the workers' threads. */
struct consumer {
	/* Serial, and in time order. `progress` goes from 0 to 1. False stops the reading. */
	bool (*take)(struct consumer *consumer, const struct event *events, size_t count,
		     float progress);
	/*
	 * Optional. The thread that called `take` for a slice calls this next, while the following
	 * slices have their turns. `worker` is below --jobs, and tells the threads apart.
	 */
	void (*after_turn)(struct consumer *consumer, unsigned worker);
};

/* False if the trace could not be opened. */
bool engine_read(struct event_source *source, bool with_details, struct consumer *consumer,
		 struct error *err);
