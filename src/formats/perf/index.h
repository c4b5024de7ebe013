/* The format's `scan` and `free_index`. The index is a struct perf_file. */
#pragma once

#include "formats/perf/file.h"

void *perf_scan(struct input *input, const struct input_file *main_file, struct error *err);
void perf_free_index(void *index);
