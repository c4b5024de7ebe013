#pragma once

#include "cli/session.h"

/* Adds a line that says why the filters chose nothing, with near names where there are any. */
void no_match_explain(struct session *session, struct text *line);
