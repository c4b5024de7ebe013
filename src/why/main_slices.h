/* Which marked slices a diagnosis's main cause fell in, and the phases of a launch. */
#pragma once

#include "why/diagnosis.h"

/* Sets the diagnosis's `slices`. */
void slices_find(struct diagnosis *diagnosis, const struct history *history);

struct launch_phase {
	name_id name; /* of a slice, or NAME_NONE for the time outside any */
	int64_t total_ns;
	const struct cause *cause; /* the largest */
	int64_t cause_ns;
	int64_t by_cause_ns[CAUSE_COUNT];
};

struct phases {
	KEYED_ARRAY(struct launch_phase); /* from the longest, and then no longer by key */
	int64_t binder_ns;		  /* in the thread's own transactions, over all phases */
};

void phases_find(struct phases *phases, const struct history *history, const struct delay *launch);
void phases_clear(struct phases *phases);
