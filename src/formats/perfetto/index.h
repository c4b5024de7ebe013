/* Where a Perfetto trace's bundles of events lie, and what its other packets say. */
#pragma once

#include "formats/perfetto/coverage.h"
#include "formats/perfetto/samples.h"
#include "formats/perfetto/track_events.h"

#define SEQUENCE_LIMIT 1024

struct bundle {
	struct numbering numbering;
	uint16_t cpu;
	bool has_compact;
};

/*
 * The segment of a bundle's run is a descriptor, and its flags are its place in `bundles`. Any
 * other run is a part of one of the index's lists, from the item at its offset.
 */
enum { RUN_OF_BUNDLE, RUN_OF_LOSSES, RUN_OF_SAMPLES, RUN_OF_MARKERS, RUN_OF_FRAMES };

/* What an item of a list adds to its run's size. */
#define LISTED_SIZE 64

struct perfetto_index {
	struct runs runs;
	ARRAY(struct bundle) bundles;
	struct interned interned;
	struct metadata metadata;
	struct losses losses;
	struct sample_list samples;
	struct marker_list markers; /* from track events */
	struct event_list frames;   /* FrameTimeline's */
	name_id passed_over;
	unsigned cpus;
	int64_t last_ns;
	bool cut;
};

bool perfetto_scan(const struct read_request *request);
void perfetto_clear_index(void *index);

/* The detail may be NULL. */
static inline void add_with_detail(struct event_list *events, struct event event,
				   struct detail *detail)
{
	ARRAY_RESERVE(events, events->count + 2);
	events->items[events->count] = event;
	if (detail)
		event_prepend_detail(&events->items[events->count++], detail);
	events->count++;
}

/* bundle.c: turns a bundle, which is a batch of one CPU's events, into ours. */
struct bundle_decoder *bundle_decoder_new(struct trace_info *info, const struct interned *interned);
/* Adds its count of unread records to the trace's. It may be NULL. */
void bundle_decoder_close(struct bundle_decoder *decoder);
/* Adds the events, not in time order. */
void bundle_decode(struct bundle_decoder *decoder, struct cursor bytes, struct bundle bundle,
		   struct event_list *events);
