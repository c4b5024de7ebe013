/* Each interval, strictly by its end, handed on while the trace is read. */
#pragma once

#include "analysis/selection.h"

/*
 * `take` returns false when it wants no more. The model must be settled, as what is handed on
 * cannot be taken back.
 */
bool log_run(struct selection *selection, bool (*take)(void *owner, const struct interval *),
	     void *owner, struct error *err);
