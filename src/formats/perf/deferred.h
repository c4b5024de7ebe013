/*
 * Where the scan has left runs unread, their mappings become known only as they are decoded. A call
 * chain must then wait for its turn to become a stack, as any CPU's earlier records may bear on it.
 */
#pragma once

#include "formats/perf/contexts.h"

/* What one run leaves for later. */
struct deferred_run {
	struct chain_list chains;
	ARRAY(struct space_change) changes;
	/* Once it is admitted, the events that still have the number of a chain for a stack: */
	struct event *next;
	const struct event *end;
};

struct deferred;

struct deferred *deferred_new(const struct perf_file *file, struct stacks *stacks,
			      struct decoder *decoder);
/* Takes over what the run holds. Its events must stay in place until they are resolved. */
void deferred_admit(struct deferred *deferred, struct deferred_run *run, struct event_list *events);
/* Gives stacks to the events before that time. Every run that starts before it must be admitted. */
void deferred_resolve(struct deferred *deferred, int64_t until_ns);
void deferred_free(struct deferred *deferred);

void deferred_run_clear(struct deferred_run *run);
