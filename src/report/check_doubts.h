/* Why a trace cannot decide a check. */
#pragma once

#include "aggregate/checks.h"
#include "session/session.h"

/* Adds the reason why the trace in focus cannot decide any limit, if there is one. */
bool doubt_of_trace(struct session *session, struct text *reason);
/* Likewise for the limit at `place`, which its intervals keep or break as `holds` says. */
bool doubt_of_limit(const struct session *session, const struct checks *checks, size_t place,
		    bool holds, struct text *reason);
/* Tells of the longest wait whose length is not known, and puts its trace in focus. */
void doubt_of_unmeasured(struct session *session, const struct checks *checks, struct text *reason);
