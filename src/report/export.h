/* whylate export: a trace in Perfetto's format. */
#pragma once

#include "base/replacement.h"
#include "session/session.h"

bool report_export(struct session *session, struct replacement *file, struct error *err);
