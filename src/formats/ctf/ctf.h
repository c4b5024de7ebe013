/* The Common Trace Format, 1.8 and 2: LTTng's traces, and what perf data convert writes. */
#pragma once

#include "formats/format.h"

extern const struct format ctf_format;
