/* What the tracks of timeline/store.h are made of. */
#pragma once

#include "base/alloc.h"

#define SEGMENT_KIND_LIMIT 8
#define STORE_SORT_LIMIT 32
#define STORE_RUN_SEGMENTS 64

/* What the members after the times mean depends on the sort of track. */
struct segment {
	int64_t start_ns;
	int64_t end_ns;
	int64_t amount; /* not below 0 */
	uint32_t who;
	uint16_t cpu;
	uint8_t kind;
	uint8_t flags;
};

struct addition {
	struct segment segment;
	uint32_t id;
	uint32_t sort;
};

struct backlog {
	ARRAY(struct addition);
};
