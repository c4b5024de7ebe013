/* The file that -o names. */
#pragma once

#include "base/replacement.h"
#include "cli/run.h"

/* "-" is standard output. It replaces no trace, and is no more readable than the input. */
bool output_file_open(struct run *run, struct replacement *file, struct error *err);
