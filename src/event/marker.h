#pragma once

#include "event/event.h"

/* Makes the event a slice's begin or end if the text is atrace's "B|PID|NAME" or "E", else no more
 * than counted. */
void marker_parse(struct event *event, struct span text, struct names *names);
