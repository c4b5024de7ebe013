/* The chosen threads' time by stack, on and off the CPU. */
#pragma once

#include "query/selection.h"

struct flame_row {
	name_id comm;
	name_id folded;
	stack_id stack;		 /* one of those that have these functions */
	enum interval_kind kind; /* KIND_WOKEN for every wait */
	int64_t total_ns;
};

struct flame {
	struct analysis analysis;
	struct selection *selection;
	struct store *chosen; /* by thread, unless the query is about states */
	KEYED_ARRAY(struct flame_row) rows;
	int64_t period_ns; /* of the samples, or 0 */
};

void flame_init(struct flame *flame, struct selection *selection);
/* After the run. The rows go from the largest. False if a temporary file has failed. */
bool flame_finish(struct flame *flame, struct error *err);
void flame_clear(struct flame *flame);
/* The usual time between two samples of one thread, or 0. */
int64_t flame_period_of_samples(const struct history *history);
