/* For a summary: the handlers or power states that took the most time. */
#pragma once

#include "cli/session.h"

/* As a limit: a sentence on the largest alone. */
#define LARGEST_AS_LINE (NO_LIMIT - 1)

/* One part of the summary. `kinds` are some of the subject's. It takes a pass of its own. */
bool largest_write(struct session *session, const struct subject *subject, kind_set kinds,
		   size_t limit, struct error *err);
