/* whylate summary: what matters in a trace, on one screen. */
#pragma once

#include "session/session.h"

bool report_summary(struct session *session, struct error *err);
