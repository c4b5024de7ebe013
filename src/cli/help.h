/* Help and the manual page, from the tables of commands and options. */
#pragma once

#include "cli/commands.h"

/* For one command, or with NULL for the whole program. */
void help_write(struct output *out, const struct command *command);
/* In roff. */
void manual_write(struct text *out);

/* Adds words from the column `at`, breaking lines to fit `width` and indenting the later ones. */
void text_add_wrapped(struct text *out, const char *words, size_t at, size_t indent, size_t width);
