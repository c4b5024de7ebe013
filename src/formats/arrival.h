/* The rest of a packed text, which a thread of its own spools while the start is read. */
#pragma once

#include "formats/input.h"

struct arrival_source {
	/* False at the end, or once the error or the input's damage is set. */
	bool (*spool_some)(struct arrival_source *source, struct input *input, struct error *err);
	void (*free)(struct arrival_source *source);
	uint64_t packed_size; /* in all */
};

/* It takes over the source, unless no thread can be started. Nothing else may be spooled then. */
bool arrival_start(struct input *input, struct arrival_source *source);
/*
 * Lets the file grow to `size` or more, or else to its end, and waits for that. Gives the share of
 * it that has arrived.
 */
float arrival_await(struct arrival *arrival, struct source *file, uint64_t size);
/* Once the file has stopped short of a size: sets the input's damage and its failure. */
void arrival_conclude(struct input *input);
/* Stops the thread. */
void arrival_free(struct arrival *arrival);
