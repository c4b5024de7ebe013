/* Completions for shells, from the tables of commands and options. */
#pragma once

#include "base/text.h"

void completions_write_bash(struct text *out);
void completions_write_zsh(struct text *out);
void completions_write_fish(struct text *out);
