/* Several traces that were joined into one file, read in turn. Each gets buffers of its own. */
#pragma once

#include "event/reader.h"

/* Opens the trace at `place` (1, 2, ...), which follows `offset` in the one before; or NULL. */
typedef struct reader *chain_opener(void *owner, size_t place, uint64_t offset);

/* Takes over the reader of the first. */
struct reader *chain_new(struct reader *first, chain_opener *open_next, void *owner);
