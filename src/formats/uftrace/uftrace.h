/* uftrace's data directories. */
#pragma once

#include "formats/format.h"

extern const struct format uftrace_format;
