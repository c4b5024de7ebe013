/* Where a Perfetto trace's bundles of events lie, and what its other packets say. */
#pragma once

#include "formats/perfetto/coverage.h"

#define SEQUENCE_LIMIT 1024

struct bundle {
	struct numbering numbering;
	uint16_t cpu;
};

struct perfetto_index {
	struct source segments[2]; /* the file, and its compressed packets unpacked */
	struct runs runs;	   /* each is a bundle, and its flags are its place in `bundles` */
	ARRAY(struct bundle) bundles;
	struct interned interned;
	struct metadata metadata;
	struct losses losses;
	unsigned cpus;
	int64_t last_ns;
	bool cut;
};

bool perfetto_scan(const struct read_request *request);
void perfetto_clear_index(void *index);

struct bundle_decoder;

/* bundle.c: turns a bundle, which is a batch of one CPU's events, into ours. */
struct bundle_decoder *bundle_decoder_new(struct trace_info *info, const struct interned *interned);
void bundle_decoder_free(struct bundle_decoder *decoder);
/* Adds the events, not in time order. */
void bundle_decode(struct bundle_decoder *decoder, struct cursor bytes, struct bundle bundle,
		   struct event_list *events);
