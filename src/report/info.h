/* whylate info: what a trace holds and lacks. */
#pragma once

#include "session/session.h"

bool report_info(struct session *session, struct error *err);
