/* Reads all of a trace.dat but its events. */
#pragma once

#include "formats/tracedat/file.h"

/* Clear the file whether or not this succeeds. */
bool dat_file_read(struct dat_file *file, struct source source, struct trace_info *info,
		   struct error *err);
void dat_file_clear(struct dat_file *file);
