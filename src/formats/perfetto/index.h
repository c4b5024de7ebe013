/* Where a Perfetto trace's bundles of events lie, and what its other packets say. */
#pragma once

#include "event/runs.h"
#include "formats/format.h"

#define PACKET_SIZE_LIMIT ((uint64_t)256 << 20)

/* A run is a bundle. Its flags are its CPU, this, and the number of its table of symbols. */
#define RUN_AFTER_LOSS (1U << 16)
#define RUN_TABLE_SHIFT 17
#define SYMBOL_TABLE_LIMIT (UINT32_MAX >> RUN_TABLE_SHIFT)

/* Events give a kernel function as a number, and the numbering starts afresh now and then. */
struct kernel_symbols {
	ARRAY(char *) names;
	struct map positions; /* plus one, by symbol_key() */
};

static inline uint64_t symbol_key(uint32_t table, uint64_t number)
{
	return number <= UINT32_MAX ? (uint64_t)table << 32 | number : 0;
}

struct listed_thread {
	int32_t tid;
	int32_t pid;
	char *name; /* or NULL */
};

struct perfetto_index {
	struct source segments[2]; /* the file, and its compressed packets unpacked */
	struct runs runs;
	ARRAY(uint16_t) lossy_ends; /* CPUs whose last bundle tells of a loss, and has no event */
	ARRAY(struct listed_thread) threads;
	struct kernel_symbols symbols;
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
