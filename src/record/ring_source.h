/* A ring's events between two times, decoded from its pages, for the model to be fed. */
#pragma once

#include "event/reader.h"
#include "record/ring.h"

struct ring_source {
	struct event_source events;
	struct trace_info info;
	struct decoder *decoder;
	const struct ring *ring;
	const struct description *description;
	bool with_processes;
	int64_t from_ns;
	int64_t to_ns;
};

/* The caller has set the fields from `ring` on. */
void ring_source_init(struct ring_source *source);
void ring_source_clear(struct ring_source *source);
