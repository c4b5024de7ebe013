/* Each interval, by window and then strictly by its end, handed on while the trace is read. */
#pragma once

#include "query/selection.h"

struct log_taker {
	/* It may look at the model. Returns false when it wants no more. */
	bool (*take)(struct log_taker *taker, const struct interval *interval, int64_t window);
	/* Optional. It finishes what `take` has left in that slot, as an analysis does after a
	 * turn. */
	void (*finish)(struct log_taker *taker, size_t slot);
	size_t slot; /* for `take` */
};

/* The model must be settled, as what is handed on cannot be taken back. */
bool log_run(struct selection *selection, struct log_taker *taker, struct error *err);
