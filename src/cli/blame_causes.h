/* blame --by cause. */
#pragma once

#include "cli/session.h"

void blame_causes_columns(const struct request *request, struct row *row);
bool blame_causes_run(struct session *session, struct error *err);
