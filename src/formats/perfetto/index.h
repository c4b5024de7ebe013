/* Where a Perfetto trace's bundles of events lie, and what its other packets say. */
#pragma once

#include "event/runs.h"
#include "formats/format.h"

#define PACKET_SIZE_LIMIT ((uint64_t)256 << 20)

/* A run is a bundle. Its flags are its CPU, and this. */
#define RUN_AFTER_LOSS (1U << 16)

struct listed_thread {
	int32_t tid;
	int32_t pid;
	char *name; /* or NULL */
};

struct perfetto_index {
	struct source segments[2]; /* the file, and its compressed packets unpacked */
	struct runs runs;
	ARRAY(struct listed_thread) threads;
	char kernel[64];
	unsigned cpus;
	uint64_t stated_losses;
	int64_t last_ns;
	bool overwritten; /* in Perfetto's own ring buffer */
	bool cut;
};

bool perfetto_recognises(const struct input_file *file, struct span head);
void *perfetto_scan(struct input *input, const struct input_file *file, struct error *err);
void perfetto_free_index(void *index);
