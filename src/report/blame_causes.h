/* blame --by cause. */
#pragma once

#include "session/session.h"

void blame_causes_columns(const struct question *question, struct column *columns);
bool blame_causes_run(struct session *session, struct error *err);
