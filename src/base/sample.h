/* A uniform sample of stretches of time, in bounded memory. Up to its limit it has them all. */
#pragma once

#include "base/map.h"

#define SAMPLE_LIMIT 4096

struct sampled {
	int64_t length_ns;
	int64_t end_ns;
	int64_t waiting_ns; /* within it, if that matters */
};

/* Zeroed is empty. Release with free(sample.items). */
struct sample {
	ARRAY(struct sampled);
	uint64_t seen;
};

/* Gives the item's place, which is SAMPLE_LIMIT or more if it was not kept. */
static inline size_t sample_add(struct sample *sample, struct sampled item)
{
	if (sample->seen++ < SAMPLE_LIMIT) {
		ARRAY_PUSH(sample, item);
		return sample->count - 1;
	}
	/* The choice depends only on the count, so every run gives the same sample. */
	uint64_t place = (hash_u64(hash_u64(sample->seen)) >> 32) * sample->seen >> 32;
	if (place < SAMPLE_LIMIT)
		sample->items[place] = item;
	return place;
}

/* The place of the item that many quarters of the way from the shortest. It must have one. */
size_t sample_quartile(const struct sample *sample, unsigned quarters);
