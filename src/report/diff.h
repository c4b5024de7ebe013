/* whylate diff: two traces side by side. */
#pragma once

#include "session/session.h"

bool report_diff(struct session *session, struct error *err);
