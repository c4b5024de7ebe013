/* The stretch of one thread that why --at or --path asks about. */
#pragma once

#include "session/session.h"
#include "why/delays.h"

bool stretch_find(struct session *session, const struct delays *delays, struct delay *stretch,
		  struct error *err);
