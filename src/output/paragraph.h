#pragma once

#include "base/text.h"

/* Escapes the words for a terminal, and wraps them at `width` with each line under the first's. */
void paragraph_write(struct text *out, const char *lead, const char *words, size_t width);
