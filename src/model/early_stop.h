/*
 * Decides where a pass may stop if its analysis needs nothing after some time.
 *
 * Later events can change what is known of earlier ones: a gap shows only with the event after it,
 * and missing.c infers spans that reach back to a CPU's last switch or to the start of an open
 * wait. So the pass goes on until every CPU has switched since that time, and every wait from
 * before it has ended. A trace that has shown any sign of missing events is read whole.
 */
#pragma once

#include "model/state.h"

/* After each batch. */
void early_stop_consider(struct model *model);
/* How many of the events come before the stop. */
size_t early_stop_cut(const struct early_stop *stop, const struct event *events, size_t count);
