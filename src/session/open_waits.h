/* The chosen waits that are still open when a trace ends. No figure includes them. */
#pragma once

#include "session/session.h"

/* A line about those of the trace in focus, if it has any. */
void open_waits_describe(const struct session *session, struct text *line);
/* Those of all traces, as a JSON array. */
void open_waits_write_json(const struct session *session, struct text *out);
