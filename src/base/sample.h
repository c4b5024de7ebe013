/* A uniform sample of stretches of time, in bounded memory. Up to its limit it has them all. */
#pragma once

#include "base/map.h"

#define SAMPLE_LIMIT 4096

struct sampled {
	int64_t length_ns;
	int64_t end_ns;
	uint32_t owner;
};

/* Zeroed is empty. Release with free(sample.items). */
struct sample {
	ARRAY(struct sampled);
	uint64_t seen;
};

static inline void sample_add(struct sample *sample, struct sampled item)
{
	if (sample->seen++ < SAMPLE_LIMIT) {
		ARRAY_PUSH(sample, item);
		return;
	}
	/* The choice depends only on the count, so every run gives the same sample. */
	uint64_t place = (hash_u64(hash_u64(sample->seen)) >> 32) * sample->seen >> 32;
	if (place < SAMPLE_LIMIT)
		sample->items[place] = item;
}

/* The item at that many quarters of the way from the shortest to the longest. It must have one. */
struct sampled sample_quartile(const struct sample *sample, unsigned quarters);
