/* Help, the manual page and completions, from the tables of commands and options. */
#pragma once

#include "cli/commands.h"

/* For one command, or with NULL for the whole program. */
void help_write(struct output *out, const struct command *command);
/* In roff. */
void manual_write(struct text *out);
void completions_write_bash(struct text *out);
void completions_write_zsh(struct text *out);
void completions_write_fish(struct text *out);
