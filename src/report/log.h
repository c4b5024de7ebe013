/* whylate log: a row for each interval. */
#pragma once

#include "session/session.h"

bool report_log(struct session *session, struct error *err);
