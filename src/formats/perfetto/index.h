/* Where a Perfetto trace's bundles of events lie, and what its other packets say. */
#pragma once

#include "formats/format.h"
#include "formats/perfetto/coverage.h"
#include "formats/perfetto/interned.h"
#include "formats/perfetto/metadata.h"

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
