#pragma once

#include "base/text.h"

#define SCREEN_WIDTH 100

/* Escapes the words for a terminal, and wraps them at `width` with each line under the first's. */
void paragraph_write(struct text *out, const char *lead, const char *words, size_t width);

/* Adds words from the column `at`, breaking lines to fit `width` and indenting the later ones. */
void text_add_wrapped(struct text *out, const char *words, size_t at, size_t indent, size_t width);
