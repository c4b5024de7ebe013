/* The flags of lttng-sched. Several share a name with ours, and differ in their units. */
#pragma once

#include "cli/options.h"

/* Ends with a NULL name. */
extern const struct option lttng_options[];
