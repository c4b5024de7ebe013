/*
 * Version 7 writes the index of a buffer after its data, so a file that was cut has lost it. This
 * finds the sections and each CPU's data again by walking the file.
 */
#pragma once

#include "formats/tracedat/options.h"

/* `offset` is that of the first section. */
void dat_salvage(struct dat_file *file, struct dat_options *options, uint64_t offset);
