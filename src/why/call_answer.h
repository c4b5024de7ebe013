/* What why --func says of a call before its path. */
#pragma once

#include "session/session.h"
#include "why/callees.h"

/* For people. */
void call_answer_write(const struct session *session, const struct slow_call *slow, size_t number);
/* For JSON: the members `calls` and `callees`. */
void call_answer_write_json(const struct session *session, const struct slow_calls *slow);
