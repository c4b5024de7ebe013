/* Makes an interval of each run of a handler, and of the time for which it was pending. */
#pragma once

#include "model/irq/nesting.h"

/* Call these only if the handler tracker runs. The first gives the delay, or TIME_NONE. */
int64_t handler_end_delay(struct model *model, const struct event *event,
			  const struct frame *frame);
void handler_emit(struct model *model, const struct event *event, const struct frame *frame);
