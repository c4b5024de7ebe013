#pragma once

#include "session/session.h"

/* A line for each name or id in the filters that nothing in the trace in focus has. */
void no_match_list_names(const struct session *session, struct text *lines);
/* One line on why no interval matched, when every name did. */
void no_match_explain(const struct session *session, struct text *line);
