/* What is left when no cause matches, or the trace does not show the thread. */
#include "why/causes/clause.h"

static void describe(const struct clause *clause)
{
	clause_verb(clause, clause->part->waits ? "waited" : "is not shown by the trace");
	text_add(clause->out,
		 clause->part->waits ? ", and the trace does not show what ran instead" : "");
}

static const char *missing_events(const struct survey *survey, const struct part *part)
{
	(void)part;
	return survey->gaps.count ? "with larger buffers, so that no events are lost" : NULL;
}

const struct cause unknown_cause = {
	.name = "unknown",
	.gist = "not shown by the trace",
	.describe = describe,
	.missing_events = missing_events,
	.blames_nobody = true,
};
