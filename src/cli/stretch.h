/* The stretch of one thread that why --at or --path asks about. */
#pragma once

#include "cli/session.h"
#include "why/delays.h"

/* Before the trace is read: whether the options make one question. */
bool stretch_check_request(const struct request *request, struct error *err);
bool stretch_find(struct session *session, const struct delays *delays, struct delay *stretch,
		  struct error *err);
