/* Bytes that stay in memory up to a limit, and then go to a temporary file. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define SPILL_PART_SIZE ((size_t)1 << 20)

/* Kept bytes that are not in the file. */
struct spill_part {
	uint64_t offset;
	struct text bytes;
};

/* Zeroed is empty. Another thread can read a finished one through a copy, which is not cleared. */
struct spill {
	int fd;
	uint64_t written;
	uint64_t size;
	ARRAY(struct spill_part) parts; /* they come after what is written */
	size_t part_limit;		/* for as long as there is no file */
	struct error failure;
};

void spill_clear(struct spill *spill);
/* Gives their offset. */
uint64_t spill_add(struct spill *spill, const void *bytes, size_t size);
/* The offset is past what is written. Eight bytes after what was added can be read too. */
const uint8_t *spill_in_memory(const struct spill *spill, uint64_t offset);
bool spill_read(struct spill *spill, uint64_t offset, void *bytes, size_t size);
