/* What why --func says of a call before its path. */
#pragma once

#include "cli/session.h"
#include "why/callees.h"

/* For people. */
void why_calls_write(const struct session *session, const struct slow_call *slow, size_t number);
/* For JSON: the members `calls` and `callees`. */
void why_calls_write_json(const struct session *session, const struct slow_calls *slow);
