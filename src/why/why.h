/* whylate why: finds what the question points to, explains it, and writes the answers. */
#pragma once

#include "session/session.h"

/* `check` and the flight recorder call it too, with a question from why/interval_question.h. */
bool why_report(struct session *session, struct error *err);
