/* perf.data: file and pipe mode, compressed or not, and the folders of perf record --threads. */
#pragma once

#include "formats/format.h"

extern const struct format perf_format;
