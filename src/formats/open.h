/* From a path to an input: a file, a folder, a pipe or an archive. */
#pragma once

#include "formats/input.h"

/* "-" is standard input. Close a zeroed or half-open input too. */
bool input_open(struct input *input, const char *path, struct error *err);
