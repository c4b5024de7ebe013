#pragma once

#include "event/reader.h"

/* A reader that gives the events of `inner`, which it owns, with cycles turned to nanoseconds. */
struct reader *cycles_to_ns(struct reader *inner, int64_t cycles_per_second);
