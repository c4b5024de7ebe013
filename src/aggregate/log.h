/* Each interval, by window and then strictly by its end, handed on while the trace is read. */
#pragma once

#include "query/selection.h"

/* Returns false when it wants no more. */
typedef bool log_taker(void *owner, const struct interval *interval, int64_t window);

/* The model must be settled, as what is handed on cannot be taken back. */
bool log_run(struct selection *selection, log_taker *take, void *owner, struct error *err);
