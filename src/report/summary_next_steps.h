#pragma once

#include "session/session.h"

/* The summary's last part: commands that look into this wait, which may be NULL. */
void next_steps_write(const struct session *session, const struct interval *worst);
