#pragma once

#include "base/text.h"

/* Sentences are wrapped at 100 columns, or at the width of a narrower terminal. 0 is no terminal.
 */
void screen_set_width(size_t columns);
size_t screen_width(void);

/* Cuts a text into its lines. Gives the next one, starting from NULL; or NULL after the last. */
const char *text_next_line(struct text *text, const char *line);

/* Escapes the words for a terminal, and wraps them to the screen, each line under the first's. */
__attribute__((format(printf, 3, 4))) void paragraph_printf(struct text *out, const char *lead,
							    const char *format, ...);

/* Adds words from the column `at`, breaking lines to fit `width` and indenting the later ones. */
void text_add_wrapped(struct text *out, const char *words, size_t at, size_t indent, size_t width);
