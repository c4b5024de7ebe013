#pragma once

#include "base/text.h"

/* Appends the short form of a C++ or Rust symbol, or any other symbol as it is. */
void demangle(struct text *out, const char *symbol);
