/* Traces as text: the kernel's, trace-cmd report's, perf script's and atrace's. */
#pragma once

#include "formats/format.h"

extern const struct format text_format;
/* What PowerShell writes when output is redirected. */
extern const struct format utf16_format;
/* Lines that end in a carriage return alone. */
extern const struct format returns_format;
/* Text that was quoted, numbered or wrapped. */
extern const struct format pasted_format;
