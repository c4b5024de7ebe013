/*
 * Reads a trace once, in slices of time that fit a core's cache. Each worker reads, decodes and
 * merges a slice, waits for its turn, gives the events to the consumer and passes the turn on.
 * The intervals that the consumer made of them are then analysed, beside the next slice's turn.
 */
#pragma once

#include "model/model.h"

/* Its functions are called on any of the workers' threads. */
struct consumer {
	/* Serial, and in time order. False stops the reading. */
	bool (*take)(struct consumer *consumer, const struct feed *feed);
	/* Optional, serial and in order. Gets what `take` added to a slice's batch, if anything. */
	void (*after_turn)(struct consumer *consumer, const struct interval_batch *batch);
};

/* False if the trace could not be opened. */
bool engine_read(struct event_source *source, bool with_details, struct consumer *consumer,
		 struct error *err);
