/* Why a trace cannot decide a limit. Each gives a label, or NULL if there is no such reason. */
#pragma once

#include "aggregate/checks.h"
#include "session/session.h"

/* Why the trace in focus cannot decide any limit. */
const char *doubt_of_trace(struct session *session);
/* Likewise for the limit at `place`, which its intervals keep or break as `holds` says. */
const char *doubt_of_limit(const struct session *session, const struct checks *checks, size_t place,
			   bool holds);
/* Tells of the longest wait whose length is not known. */
const char *doubt_of_unmeasured(const struct session *session, const struct checks *checks);
