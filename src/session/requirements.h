/* Whether the traces hold what the question needs. The errors say what to record instead. */
#pragma once

#include "session/session.h"

/* Runs the analysis, and then session_check(). */
bool session_analyse(struct session *session, struct analysis *analysis, struct error *err);
/* After a run: whether each trace has what the question needs. */
bool session_check(struct session *session, struct error *err);
/* Whether it tells when things happened, and not just how long they took. */
bool session_check_times(const struct session *session, struct error *err);
/* Whether a question about the subject would get an answer from the trace in focus. */
bool session_can_show(const struct session *session, const struct subject *subject);
/* Whether the trace tells who held a CPU. */
bool session_check_holders(struct session *session, struct error *err);
