/* whylate hist: the distribution of the chosen intervals. */
#pragma once

#include "session/session.h"

void hist_columns(const struct question *question, struct column *columns);
bool report_hist(struct session *session, struct error *err);
