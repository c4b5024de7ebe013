/* The priorities that each thread took on, from its first part in a chosen wait. */
#pragma once

#include "query/selection.h"

struct prio_use {
	int16_t prio;
	uint32_t times;
};

struct prio_list {
	ARRAY(struct prio_use); /* in order of appearance */
	int16_t latest;
};

struct prio_history {
	struct analysis analysis;
	const struct threads *threads;
	ARRAY(struct prio_list) by_thread;
	int64_t first_ns; /* of the events that it saw; TIME_NONE if there were none */
	int64_t last_ns;
};

void prio_history_init(struct prio_history *history, const struct selection *selection);
void prio_history_clear(struct prio_history *history);
