/* whylate top: the longest intervals. */
#pragma once

#include "session/session.h"

void top_columns(const struct question *question, struct column *columns);
bool report_top(struct session *session, struct error *err);
