/* whylate blame: who held the CPU during the chosen waits. */
#pragma once

#include "session/session.h"

void blame_columns(const struct question *question, struct column *columns);
bool report_blame(struct session *session, struct error *err);
