/* For a summary: the handlers or power states that took the most time. */
#pragma once

#include "session/session.h"

enum largest_form { LARGEST_AS_TABLE, LARGEST_AS_SENTENCE };

/* One part of the summary. `kinds` are some of the subject's. It takes a pass of its own. */
bool largest_write(struct session *session, const struct subject *subject, kind_set kinds,
		   enum largest_form form, size_t limit, struct error *err);
