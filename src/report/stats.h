/* whylate stats: a row of statistics for each group. */
#pragma once

#include "session/session.h"

void stats_columns(const struct question *question, struct column *columns);
bool report_stats(struct session *session, struct error *err);
