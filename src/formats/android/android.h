/* Android's wrappers around ftrace text. */
#pragma once

#include "formats/format.h"

/* atrace -z */
extern const struct format atrace_format;
extern const struct format chrome_json_format;
extern const struct format systrace_format;
