/* What goes with a verdict, as sentences that are not escaped yet. Each may add nothing. */
#pragma once

#include "base/text.h"
#include "why/diagnosis.h"

/* Queued threads, idle CPUs and priority inheritance. */
void advice_circumstances(struct text *out, const struct model *model,
			  const struct diagnosis *diagnosis);
void advice_recurrence(struct text *out, const struct recurrence *recurrence);
void advice_remedy(struct text *out, const struct diagnosis *diagnosis);
/* The events that would make the answer sharper. */
void advice_events(struct text *out, const struct model *model, const struct diagnosis *diagnosis);
